"""A growing file of any size, read a line at a time from any place. It is never indexed or held in memory."""

import os
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path

BLOCK = 4096  # a line that fills a whole block is broken at the block's end
_SEARCH_BYTES = 1 << 18  # small enough that a search never keeps the screen waiting
_CONTINUATION = re.compile(rb"[\x80-\xbf]{0,3}")


class LogFile:
    """A place is the offset at which a line begins. A file that is not there is empty."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.end = 0
        self._block = lru_cache(64)(self._read_block)
        self.look()

    def look(self) -> bool:
        """Catch up with the file, and say whether it has changed."""
        try:
            size = self.path.stat().st_size
        except OSError:
            size = 0
        if size == self.end:
            return False
        self.end = size
        self._block.cache_clear()
        return True

    def after(self, place: int) -> int:
        limit = min(-(-place // BLOCK) * BLOCK + BLOCK, self.end)
        newline = self._bytes(place, limit).find(b"\n")
        return limit if newline < 0 else place + newline + 1

    def before(self, place: int) -> int:
        """Where the line begins that holds the byte before `place`."""
        block = (place - 1) // BLOCK * BLOCK
        start = max(block - BLOCK, 0)
        newline = self._bytes(start, place - 1).rfind(b"\n")
        return block if newline < 0 else start + newline + 1

    def text(self, place: int) -> str:
        """A character that a break cuts through belongs to the line before the break."""
        end = self.after(place)
        return self._bytes(self._whole(place), self._whole(end)).decode(errors="replace").rstrip("\r\n")

    def find(self, words: str, place: int, *, back: bool, wanted: Callable[[], bool]) -> Iterator[int]:
        """Each line that holds the words in any case: from `place` on, or before it going back."""
        # The chunks are lowered, which takes care of ASCII; other letters are spelled in both cases.
        cases = ({char.lower(), char.lower() if char.isascii() else char.upper()} for char in words)
        pattern = re.compile("".join(f"(?:{'|'.join(map(re.escape, case))})" for case in cases).encode())
        low, high = (0, place) if back else (place, self.end)
        starts = range(low, high, _SEARCH_BYTES)
        for start in reversed(starts) if back else starts:
            if not wanted():
                return
            chunk = self._read(start, _SEARCH_BYTES + 4 * len(words)).lower()
            if words.isascii() and words.lower().encode() not in chunk:  # far quicker than the pattern
                continue
            limit = min(_SEARCH_BYTES, high - start)
            hits = [start + hit.start() for hit in pattern.finditer(chunk) if hit.start() < limit]
            for hit in reversed(hits) if back else hits:
                yield self.before(hit + 1)

    def _whole(self, place: int) -> int:
        if place % BLOCK or not place or self._bytes(place - 1, place) == b"\n":
            return place
        rest = _CONTINUATION.match(self._bytes(place, place + 3))
        return place + (rest.end() if rest else 0)

    def _bytes(self, start: int, end: int) -> bytes:
        first = start // BLOCK
        data = b"".join([self._block(number) for number in range(first, (end - 1) // BLOCK + 1)])
        return data[start - first * BLOCK : min(end, self.end) - first * BLOCK]

    def _read_block(self, number: int) -> bytes:
        return self._read(number * BLOCK, BLOCK)

    def _read(self, start: int, size: int) -> bytes:
        try:
            with self.path.open("rb", buffering=0) as file:
                return os.pread(file.fileno(), size, start)
        except OSError:
            return b""
