"""A store as a release left it, kept as text under tests/fixtures/stores/VERSION.

On a release's commit, `python -m tests.store.release` makes that release's, by real runs. A fixture is
never made again or edited. It has no seats, and of each job only what `alf-tui log` prints.
"""

import json
import os
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from tests.support import planning
from tests.support.factory import TARGET, Factory, finding, found
from tests.support.machine import bare_environment
from tests.support.tasks import verdict

STORES = Path(__file__).parents[1] / "fixtures/stores"
_STATE = ("artefacts/**/*", "jobs/*/transcript.log")
_LOOSE = "refs/loose/"  # holds the commits that only a reflog did, on their way through a stream


def live(factory):
    """Leave runs of many kinds in many states."""
    alf, script = factory.alf, factory.script
    factory.configure(verify={"flags": ["MODE"]})
    script("developer", "any", {"say": {"cost_usd": 0.25}})
    for number, blockers in {1: (), 2: (1,), 3: (2,), 4: (), 5: (4,), 6: (), 7: (), 8: ()}.items():
        factory.ticket(number, *blockers, what="TBD" if number == 6 else None)
    script("developer", 2, {}, {"write": {"t2.txt": "2, mended\n"}})
    script("reviewer", 2, found(finding("important", file="t2.txt", quote="2")), {})
    script("developer", 4, {}, {"write": {"t4.txt": "4, and still wrong\n"}})
    script("reviewer", 4, found(finding(file="t4.txt", quote="4")))
    script("developer", 7, {"say": {"status": "stop", "stop": "out_of_scope", "summary": "It needs an API."}})
    factory.run(expect=3)
    factory.git("merge", "-q", "--no-ff", "-m", "Merge the first", factory.rows()["1"].card.branch)
    alf("cancel", "work/8")
    factory.run(expect=3)

    ticket = (factory.repo / TARGET / "01-ticket.md").read_text().replace("done", "open")
    factory.write({".scratch/shelf/issues/11-ticket.md": ticket.replace("File 1", "Étagère")})
    factory.run(expect=3, target=".scratch/shelf/issues")
    passed = {"cells": [{"journey": 1, "result": "PASS", "saw": "It is there.", "evidence": ["out"]}]}
    script("verifier", "any", {"shell": 'cat t11.txt >"$ALF_EVIDENCE/out"', "say": passed})
    alf("verify", ".scratch/shelf/issues")

    factory.write({"plan.md": "# Plan\n\n" + ticket.replace("# File 1", "## Task 21: A planned file")})
    factory.run(expect=3, target="plan.md")
    script("planner", "any", planning.triage(), planning.question(), planning.SETTLED, planning.spec())
    alf("plan", "Let members export their loans", expect=3)
    alf("answer", _key(factory, "request/"), "CSV.")
    alf("run", expect=3)

    for _ in range(2):
        alf("intake", "--source", "feedback", "--title", "The header is off", "--fingerprint", "header")
    script("explorer", "any", verdict())
    alf("task", "explore", 1, expect=3)
    alf("unpark", "work/7", "--note", "The API may change.")  # with no engine running, so it stays pending


def _key(factory, start):
    [key] = [key for key in factory.board().by_key if key.startswith(start)]
    return key


def answers(factory):
    """What the commands that read the store say."""
    rows = json.loads(factory.alf("board", "--json").stdout)["rows"]
    stats = json.loads(factory.alf("stats", "--json").stdout)
    del stats["days"], stats["waiting_seconds"]  # these depend on when it is asked
    said = {
        command: {row["key"]: factory.alf(command, row["key"]).stdout.splitlines() for row in rows}
        for command in ("show", "log")
    }
    return {"board": {row["key"]: row for row in rows}, "stats": stats, **said}


def _places(factory):
    return {"@STATE@": str(factory.project.state), "@CHECKOUT@": str(factory.project.checkout)}


def keep(factory, folder):
    said, state = answers(factory), factory.project.state
    with closing(sqlite3.connect(factory.project.database)) as db:
        dump = [*db.iterdump(), f"PRAGMA user_version = {db.execute('PRAGMA user_version').fetchone()[0]};"]
    for line in factory.git("cat-file", "--batch-all-objects", "--batch-check").splitlines():
        if (words := line.split())[1] == "commit":
            factory.git("update-ref", _LOOSE + words[0], words[0])
    own = factory.git("ls-files", "--others", "--exclude=/.alf").splitlines()
    paths = [*(factory.repo / path for path in own), *(path for each in _STATE for path in state.glob(each))]
    files = {str(path): path.read_text() for path in sorted(paths) if path.is_file()}
    texts = {
        "store.sql": "\n".join(dump),
        "repository.txt": factory.git("fast-export", "--all"),
        "files.json": json.dumps(files, indent=1, ensure_ascii=False),
        "answers.json": json.dumps(said, indent=1, ensure_ascii=False),
    }
    folder.mkdir(parents=True)
    for name, text in texts.items():
        for mark, place in _places(factory).items():
            text = text.replace(place, mark)
        assert str(factory.stage.parent) not in text, f"{name} has a path of this machine"
        (folder / name).write_text(text + "\n")


def restore(factory, folder):
    """Put it in place of a new factory's own, with nothing migrated. Returns the recorded answers."""

    def read(name):
        text = (folder / name).read_text()
        for mark, place in _places(factory).items():
            text = text.replace(mark, place)
        return text

    def git(*args, stream):
        subprocess.run(["git", *args], cwd=factory.repo, input=stream, text=True, check=True)

    git("fast-import", "--quiet", "--force", stream=read("repository.txt"))
    loose = factory.git("for-each-ref", "--format=delete %(refname)", _LOOSE)
    git("update-ref", "--stdin", stream=loose + "\n")
    factory.git("reset", "-q", "--hard")
    factory.write(json.loads(read("files.json")))
    with closing(sqlite3.connect(factory.project.database)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        db.executescript(read("store.sql"))
    return json.loads(read("answers.json"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.clear()
        os.environ |= bare_environment(Path(scratch, "home")) | {"TZ": "UTC"}
        Path(scratch, "home").mkdir()
        made = Factory(Path(scratch).resolve())
        live(made)
        keep(made, STORES / version("alf-tui"))
