"""From the configuration and `origin` to a forge. The hosted ones are imported only when chosen."""

from alf_tui.branches.trunk import Trunk
from alf_tui.config.schema import Config
from alf_tui.errors import UsageError
from alf_tui.forges.folder_inbox import FOLDER, FolderInbox
from alf_tui.forges.forge import Forge
from alf_tui.forges.inbox import Inbox
from alf_tui.forges.local import LocalForge
from alf_tui.forges.origin import origin_of
from alf_tui.forges.registry import HOSTS, host_class
from alf_tui.project import CONFIG, Project
from alf_tui.store.database import Store
from alf_tui.store.facts import Facts
from seats.repository import Repository
lazy from alf_tui.forges.hosted.forge import HostedForge
lazy from alf_tui.forges.hosted.host import Host
lazy from alf_tui.forges.hosted.inbox import IssueInbox


def forge_name(repository: Repository, configured: str | None) -> str:
    if configured or not (origin := origin_of(repository)):
        return configured or "local"
    return next((name for name in HOSTS if host_class(name).serves(origin)), "local")


def open_forge(repository: Repository, config: Config, trunk: Trunk, store: Store) -> Forge:
    if not (host := open_host(repository, config, store)):
        return LocalForge(repository, trunk, store)
    return HostedForge(host, repository, trunk.name)


def open_inbox(project: Project, config: Config, forge: Forge) -> Inbox:
    store = Store(project)
    if config.intake.tickets or not forge.hosted:
        return FolderInbox(store, config.intake.tickets or FOLDER)
    assert isinstance(forge, HostedForge)
    return IssueInbox(store, forge.host)


def open_host(repository: Repository, config: Config, store: Store | None = None) -> Host | None:
    """None for the local forge."""
    if (name := forge_name(repository, config.forge)) == "local":
        return None
    if not (origin := origin_of(repository)):
        raise UsageError(
            f"`forge: {name}` needs a remote `origin` with an address like https://HOST/OWNER/NAME. "
            f"Add one, or set `forge: local` in {CONFIG}."
        )
    return host_class(name)(origin, config.poll, config.bots, Facts(store, "vouched") if store else None)
