"""Holding off idle sleep."""

import shutil
import subprocess
import threading
from contextlib import suppress

_INHIBITORS = (
    ("systemd-inhibit", "--what=idle", "--who=alf-tui", "--why=Jobs are running"),
    ("caffeinate", "-i"),
)


class Awake:
    """Keeps the machine awake from `hold` to `release`, or to this process's end. Both may be repeated."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holder: subprocess.Popen[bytes] | None = None

    def hold(self) -> None:
        with self._lock, suppress(OSError):
            inhibitor = None if self._holder else next((i for i in _INHIBITORS if shutil.which(i[0])), None)
            if inhibitor:
                # `cat` ends when its stdin closes, which it does however this process dies.
                self._holder = subprocess.Popen(
                    [*inhibitor, "cat"],
                    cwd="/",
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    start_new_session=True,
                )

    def release(self) -> None:
        with self._lock:
            holder, self._holder = self._holder, None
        if holder:
            threading.Thread(target=holder.communicate, daemon=True).start()  # closes stdin, and reaps
