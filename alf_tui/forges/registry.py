"""Every hosted forge, by the name that a configuration's `forge` gives it. Each loads when asked for."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Literal

lazy from alf_tui.forges.hosted.host import Host

# With no `forge` configured, they are asked in this order whether `origin` is theirs.
HOSTS = {
    "github": "github:GitHub",
    "gitea": "gitea:Gitea",
}

if TYPE_CHECKING:
    ForgeName = str
else:
    ForgeName = Literal["local", *HOSTS]


def host_class(name: str) -> type[Host]:
    found: type[Host] = resolve_name(f"alf_tui.forges.hosted.{HOSTS[name]}")
    return found
