"""A parser's process: one file in, its facts out, until its input ends."""

import marshal
import resource
import signal
import sys
from contextlib import suppress

from alf_tui.codemap.extract import extract, grammar
from alf_tui.codemap.facts import Parsed

_CPU_SECONDS = 5  # for one file; the largest that is let in takes under one
_MEMORY = 2 << 30


def main() -> None:
    for limit, most in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_AS, _MEMORY)):
        with suppress(ValueError, OSError):  # it is lower already, or this system has none
            resource.setrlimit(limit, (most, most))
    while size := int.from_bytes(sys.stdin.buffer.read(4)):
        language, source = marshal.loads(sys.stdin.buffer.read(size))
        grammar(language)  # a grammar that does not load is no fault of the file's
        signal.setitimer(signal.ITIMER_PROF, _CPU_SECONDS)  # its signal ends the process, even inside C
        try:
            parsed = extract(language, source)
        except Exception:
            parsed = Parsed("unparsable")
        signal.setitimer(signal.ITIMER_PROF, 0)
        reply = marshal.dumps(tuple(parsed))
        sys.stdout.buffer.write(len(reply).to_bytes(4) + reply)
        sys.stdout.buffer.flush()
