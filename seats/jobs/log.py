"""What a supervisor writes down while its job runs: the raw output, the transcript and the events."""

import json
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from seats.jobs.folder import Folder
from seats.jobs.reader import Note
from seats.jobs.spec import Event
from seats.text import one_line, printable

EVENT_CHARS = 300
LINE_CHARS = 2000
NOTE_LINES = 400
RESULT_LINES = 40
TRANSCRIPT_BYTES = 256 << 20


class Log:
    """A failed write raises nothing, since the job has yet to be ended. It adds the file to `failed`."""

    def __init__(self, folder: Folder) -> None:
        self.failed: set[Path] = set()
        self.raw_bytes = 0
        self._folder = folder
        self._files: dict[Path, BinaryIO] = {}
        self._lines: list[str] = []
        self._events: list[str] = []
        self._transcript_bytes = 0
        self.append(folder.raw, b"")
        self.append(folder.transcript, b"")

    def raw(self, chunk: bytes) -> None:
        self.raw_bytes += len(chunk)
        self.append(self._folder.raw, chunk)

    def output(self, lines: list[str]) -> None:
        if self._transcript_bytes < TRANSCRIPT_BYTES:
            self._lines += [f"output\t{_cut(line)}\n" for line in lines]

    def note(self, note: Note) -> None:
        kind, text = note
        if kind == "output":
            self.output([text])
            return
        text = text.rstrip()
        if not text:
            return
        self.event(Event(time.time(), kind, one_line(text, EVENT_CHARS)))
        limit = RESULT_LINES if kind == "result" else NOTE_LINES
        lines = text.split("\n", limit)
        if len(lines) > limit:
            more = lines[limit].count("\n") + 1
            lines[limit] = f"… [{more:,} more lines]"
        self._lines += [f"{kind}\t{_cut(line)}\n" for line in lines]

    def event(self, event: Event) -> None:
        self._events.append(json.dumps(vars(event)) + "\n")

    def flush(self) -> None:
        if self._lines and self._transcript_bytes < TRANSCRIPT_BYTES:
            text = printable("".join(self._lines)).encode()
            self._transcript_bytes += len(text)
            if self._transcript_bytes >= TRANSCRIPT_BYTES:
                text += (
                    f"notice\tThe transcript ends here. The rest is in {self._folder.raw.name}.\n".encode()
                )
            self.append(self._folder.transcript, text)
        if self._events:
            self.append(self._folder.events, "".join(self._events).encode())
        self._lines.clear()
        self._events.clear()

    def append(self, path: Path, data: bytes) -> None:
        if path in self.failed:  # it may end in half a line, which more would turn into a wrong one
            return
        try:
            if path not in self._files:
                self._files[path] = path.open("ab")
            self._files[path].write(data)
            self._files[path].flush()
        except OSError:
            self.failed.add(path)


def place_of(transcript: Path, calls: Sequence[str]) -> int | None:
    """Where the last of a job's first tool calls begins. Each is given as its event has it."""
    place = passed = 0
    with suppress(FileNotFoundError), transcript.open("rb") as lines:
        for line in lines:
            if line.startswith(b"tool\t"):  # which every further line of a call does too
                begins = one_line(line[5:].decode(errors="replace"), EVENT_CHARS).removesuffix("…")
                passed += bool(begins) and calls[passed].startswith(begins)
                if passed == len(calls):
                    return place
            place += len(line)
    return None


def _cut(line: str) -> str:
    return line if len(line) <= LINE_CHARS else line[:LINE_CHARS] + "… [cut]"
