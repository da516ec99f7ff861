"""Lines out of bytes that a job controls, in bounded memory."""

import os
import stat
from collections.abc import Iterator

CHUNK = 1 << 16


class Lines:
    """Splits a stream into lines, and keeps about the first `limit` bytes of each."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._open = bytearray()

    def feed(self, chunk: bytes) -> list[str]:
        """The lines that `chunk` completes. An empty chunk is the stream's end."""
        if not chunk and self._open:
            chunk = b"\n"
        whole, newline, rest = chunk.rpartition(b"\n")
        lines = []
        if newline:
            lines = (self._open + whole).decode(errors="replace").split("\n")
            self._open.clear()
        self._open += rest[: self._limit - len(self._open)]
        return lines


class Tail:
    """Follows a file that the job can write, and so could swap for a link, a FIFO or a device."""

    def __init__(self, path: str, line_limit: int = CHUNK) -> None:
        self._path = path
        self._offset = 0
        self._lines = Lines(line_limit)

    def read(self, limit: int) -> Iterator[str]:
        """The lines added since the last call, out of at most about `limit` bytes."""
        try:
            file = os.open(self._path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY)
        except OSError:
            return
        try:
            status = os.fstat(file)
            if not stat.S_ISREG(status.st_mode) or status.st_nlink > 1:
                return
            if status.st_size < self._offset:
                self._offset = 0
            end = self._offset + limit
            while self._offset < end and (chunk := os.pread(file, CHUNK, self._offset)):
                self._offset += len(chunk)
                yield from self._lines.feed(chunk)
        finally:
            os.close(file)
