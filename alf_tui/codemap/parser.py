"""The near end of a parser's process. In the engine's own, parsing would lag the screen."""

import marshal
import os
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from alf_tui.codemap.facts import MapError, Parsed
from alf_tui.codemap.languages import LANGUAGES

_MAIN = "import sys; sys.path += sys.argv[1:]; from alf_tui.codemap.child import main; main()"


class Parser:
    """For one thread. Its process starts with the first file."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def parse(self, language: str, source: bytes) -> Parsed:
        order = marshal.dumps((language, source))
        for _ in range(2):  # the first death may have come from outside
            process = self._process = self._process or _start()
            assert process.stdin and process.stdout and process.stderr
            with suppress(BrokenPipeError, EOFError):
                process.stdin.write(len(order).to_bytes(4) + order)
                process.stdin.flush()
                return Parsed(*marshal.loads(process.stdout.read(int.from_bytes(process.stdout.read(4)))))
            said, code = process.stderr.read().decode(errors="replace").strip(), process.wait()
            self.close()
            if code >= 0:
                raise MapError(f"its parser does not run: {said.splitlines()[-1] if said else code}")
        return Parsed("unparsable")

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(BrokenPipeError), process:
                process.kill()


def _start() -> subprocess.Popen[bytes]:
    # The folders that hold these very packages, however they were installed.
    specs = map(find_spec, ("tree_sitter", *(language.wheel for language in LANGUAGES.values()), "alf_tui"))
    folders = dict.fromkeys(str(Path(spec.origin).parents[1]) for spec in specs if spec and spec.origin)
    return subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _MAIN, *folders],
        cwd="/",
        env={name: value for name, value in os.environ.items() if name == "LD_LIBRARY_PATH"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,  # Ctrl-C is not a crash
    )
