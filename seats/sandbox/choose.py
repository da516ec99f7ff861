"""Which sandbox this machine gets."""

import sys
from collections.abc import Callable

from seats.sandbox.bubblewrap import Bubblewrap
from seats.sandbox.landlock import Landlock
from seats.sandbox.sandbox import Off, Sandbox
from seats.sandbox.seatbelt import Seatbelt

__all__ = ["NoSandbox", "Sandbox", "choose"]

_KINDS: dict[str, Callable[[], Sandbox]] = {
    "bubblewrap": Bubblewrap,
    "landlock": Landlock,
    "seatbelt": Seatbelt,
    "off": Off,
}
_AUTO = ("seatbelt",) if sys.platform == "darwin" else ("bubblewrap", "landlock")


class NoSandbox(Exception):
    pass


def choose(wanted: str) -> Sandbox:
    """The first that really works. Finding out starts a process, so keep the answer."""
    if wanted != "auto" and wanted not in _KINDS:
        raise NoSandbox(
            f"There is no sandbox called {wanted!r}. Set `sandbox:` to auto, {', '.join(_KINDS)}."
        )
    obstacles = []
    for name in _AUTO if wanted == "auto" else (wanted,):
        sandbox = _KINDS[name]()
        if not (obstacle := sandbox.obstacle()):
            return sandbox
        obstacles.append(obstacle)
    raise NoSandbox(
        f"No sandbox is available: {'; '.join(obstacles)}. "
        "To run agents with all your own rights instead, set `sandbox: off` in .alf/config.yaml."
    )
