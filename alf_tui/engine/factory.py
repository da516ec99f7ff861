"""What all steps share: the repository, the configuration, the seats and the store."""

import shutil
import threading
import time
from collections.abc import Callable
from functools import lru_cache

from alf_tui.branches.trunk import Trunk
from alf_tui.codemap.atlas import CACHE, Atlas
from alf_tui.config.load import load
from alf_tui.engine.catalogue import Catalogue
from alf_tui.engine.ledger import Ledger
from alf_tui.engine.services import Services
from alf_tui.engine.targets import Targets
from alf_tui.errors import UsageError
from alf_tui.forges.choose import forge_name, open_forge, open_inbox
from alf_tui.forges.inbox import Inbox
from alf_tui.gates import diff
from alf_tui.project import Project
from alf_tui.store.database import Store
from alf_tui.store.facts import Facts
from seats.guard.install import install
from seats.repository import Repository
from seats.sandbox.choose import NoSandbox, choose
from seats.seat import Seat

MAX_PATCH_MB = 20
_FREE_BYTES = 16 << 20


def open_seat(repository: Repository, project: Project, name: str) -> Seat:
    """Only a Developer seat holds work of its own, so what is left in another is never saved."""
    return Seat(repository, project.state, name, writes=name.startswith("Developer"))


class Factory:
    """Safe to use from several threads. Making one raises UsageError for what the person must mend."""

    def __init__(self, project: Project) -> None:
        self.project, self.started = project, time.time()
        self.repository = Repository(project.checkout, project.git_dir)
        self._stamp = self._config_stamp()
        self.store = Store(project)
        self._inbox: Inbox | None = None
        self._configure()
        self.ledger = Ledger(self.store)
        self.targets = Targets(self.store, lambda: self.forge)
        self.services = Services(self.store)
        self.guard = install(project.state / "guard")
        self.leave = threading.Event()  # the engine is going, and its jobs stay
        self.atlas = Atlas(self.repository, project.state / CACHE, self.leave)
        self.exclusive = threading.Lock()
        self.signed_out: dict[str, str] = {}  # why each of these agents is passed over
        self.on_cost: Callable[[], None] = lambda: None
        self.tends_all = False
        self.fires = False  # whether triggers do
        self.workflows = Catalogue()
        self.config_fault: str | None = None
        self.changes = lru_cache(maxsize=6)(self._changes)
        self._seats: dict[str, Seat] = {}

    @property
    def inbox(self) -> Inbox:
        if self._inbox is None:
            self._inbox = open_inbox(self.project, self.config, self.forge)
        return self._inbox

    def tended(self) -> set[str] | None:
        """The targets whose drafts are swept: those that are started or worked by a task. None is all."""
        if self.tends_all:
            return None
        drafted = filter(None, map(self.ledger.get, list(self.ledger.open_drafts)))
        return {name for name, _ in self.targets.started.values()} | {
            run.target for run in drafted if run.chain
        }

    def facts(self, kind: str) -> Facts:
        return Facts(self.store, kind)

    def seat(self, name: str) -> Seat:
        if name not in self._seats:
            self._seats.setdefault(name, open_seat(self.repository, self.project, name))
        return self._seats[name]

    def refresh(self) -> None:
        """Take up an edited configuration. A broken one, or none on this branch, leaves the last in force."""
        stamp = self._config_stamp()
        if stamp not in (None, self._stamp):
            self._stamp, self.config_fault = stamp, None
            try:
                self._configure()
            except UsageError as error:
                self.config_fault = f"{error} The line goes on as it was configured before."

    def disk_full(self) -> bool:
        return any(
            shutil.disk_usage(at).free < _FREE_BYTES for at in (self.project.state, self.project.git_dir)
        )

    def _configure(self) -> None:
        config = load(self.project)
        trunk = Trunk(
            self.repository, config.base, hosted=forge_name(self.repository, config.forge) != "local"
        )
        forge = open_forge(self.repository, config, trunk, self.store)
        try:
            self.config, self.trunk, self.forge, self.sandbox = config, trunk, forge, choose(config.sandbox)
            self._inbox = None
        except NoSandbox as error:
            raise UsageError(str(error)) from None

    def _config_stamp(self) -> int | None:
        try:
            return self.project.config_file.stat().st_ctime_ns
        except OSError:
            try:
                self.project.has("config.yaml")
            except UsageError:
                return -1  # out of reach, which is broken and not absent
            return None

    def _changes(self, old: str, new: str) -> list[diff.FileChange] | None:
        """None if the patch is too large to read."""
        patch = self.repository.patch(old, new, MAX_PATCH_MB << 20)
        return None if patch is None else diff.parse(patch)
