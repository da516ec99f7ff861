"""A person's text file: read again only when it may have changed, and rewritten in one step."""

import os
import stat
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from alf_tui.errors import UsageError
from alf_tui.tickets.markdown import LINE_END
from alf_tui.tickets.notes import without_notes
from seats import files

BOM = "\ufeff"
_CLOCK_STEP_NS = 2_000_000_000  # the coarsest file times in use


class TextFile:
    def __init__(self, path: str, limit_mb: int) -> None:
        self.path = path
        self.text = ""  # with its own line ends, and no BOM
        self.fault = ""  # why it cannot be read, as a sentence that says what to do
        self._limit_mb = limit_mb
        self._bom = ""
        self._stamp: tuple[int, ...] | None = None

    def refresh(self) -> None:
        try:
            status = os.stat(self.path)
            stamp = (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)
            if stamp == self._stamp:
                return
            # A second save in the same tick of the clock leaves the same times, so fresh ones prove nothing.
            self._stamp = stamp if abs(time.time_ns() - status.st_ctime_ns) > _CLOCK_STEP_NS else None
            text, self.fault = self._load(status)
        except OSError as error:
            self._stamp = None
            text, self.fault = "", f"Make the file readable ({error.strerror})."
        self._bom = BOM if text.startswith(BOM) else ""
        if (text := text.removeprefix(BOM)) != self.text:
            self.text = text

    def _load(self, status: os.stat_result) -> tuple[str, str]:
        if not stat.S_ISREG(status.st_mode):
            return "", "Put an ordinary file in its place."
        if status.st_size > self._limit_mb * 1024 * 1024:
            return "", f"Shorten or split the file, which is over the limit of {self._limit_mb} MB."
        with open(self.path, "rb") as file, suppress(UnicodeDecodeError):
            if "\0" not in (text := file.read().decode()):
                return text, ""
        return "", "Save the file as UTF-8 text."

    def edit(self, change: Callable[[], str]) -> None:
        """Write what `change` makes of the current text, starting again if the person saves meanwhile."""
        for _ in range(5):
            self.refresh()
            before = self.text
            if self.fault or (after := change()) == before:
                return
            try:
                if self._replace(before, after):
                    return
            except OSError as error:
                raise UsageError(f"Cannot write to {self.path}: {error.strerror}.") from error
        raise UsageError(f"Cannot write to {self.path}: something else keeps changing it.")

    def rewrite(self, old: str, new: str) -> None:
        """Replace a ticket's text, if it is still there, in the file's own line ends."""

        def change() -> str:
            first = LINE_END.search(self.text)
            text, was, now = LINE_END.sub("\n", without_notes(self.text)), old.strip(), new.strip()
            if was not in text:
                return self.text
            return text.replace(was, now, 1).replace("\n", first[0] if first else "\n")

        self.edit(change)

    def _replace(self, before: str, after: str) -> bool:
        real = Path(os.path.realpath(self.path))
        with files.staged(real.parent) as temporary:
            with temporary.open("xb") as file:
                os.fchmod(file.fileno(), stat.S_IMODE(real.stat().st_mode))
                file.write((self._bom + after).encode())
                file.flush()
                os.fsync(file.fileno())
            self.refresh()
            if self.fault or self.text != before:
                return False
            temporary.replace(real)
            return True
