import subprocess
import sys

from seats import files

_KILLED = """
import os, sys
from pathlib import Path
from seats import files
with files.staged(Path(sys.argv[1])) as fresh:
    fresh.write_text("half")
    os._exit(0)
"""


def test_a_write_clears_away_what_a_killed_one_left(tmp_path):
    subprocess.run([sys.executable, "-c", _KILLED, tmp_path], check=True)
    assert len(list(tmp_path.iterdir())) == 1
    files.write(tmp_path / "a.md", "whole")
    assert [path.name for path in tmp_path.iterdir()] == ["a.md"]
