"""Made-up projects of any size, for screen.py and wide.py."""

import json
import os
import random
import signal
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from alf_tui.store import jobs, runs
from alf_tui.store.runs import Card, Note, Reason, Run, Status
from seats.jobs.job import Job
from tests.support.factory import Factory
from tests.support.machine import bare_environment

LOG_LINE = b"output\t" + b"a line of an agent's output ".ljust(120, b".") + b"\n"  # 128 bytes
_NOUNS = "account loan member item fee form page report email date order cache token query user file"
_VERBS = "get list send renew count export check parse save load build move show find"


@contextmanager
def home() -> Iterator[Path]:
    """A temporary folder, which meanwhile is HOME in an otherwise empty environment."""
    # Unwind when terminated: a Textual app that outlives its pseudo-terminal spins for good.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        tempfile.TemporaryDirectory() as folder,
        patch.dict(os.environ, bare_environment(folder) | {"COLORTERM": "truecolor"}, clear=True),
    ):
        yield Path(folder)


@contextmanager
def project(folder: Path) -> Iterator[Factory]:
    made = Factory(Path(tempfile.mkdtemp(dir=folder)))
    try:
        yield made
    finally:
        made.end_jobs()


def board(made: Factory, rows: int) -> None:
    """`many/0` and on: a tenth are parked, and the rest are drafts in stacks of three."""
    saved = []
    for number in range(rows):
        parked = number < max(rows // 10, 2)
        evidence = f"Check {number} fails.\n" + "tests/test_export.py:41: AssertionError\n" * 30
        card = Card(
            *(f"Export step {number}", "PARK" if parked else "DONE", "draft", "you read it"),
            branch=f"alf/many/{number}",
            base="main",
            sha="3bf66cd",
        )
        run = Run(
            *(f"many/{number}", "stored", "many", "wait"),
            {"text": "Of the size that a ticket, its report and its review have. " * 100},
            Status.PARKED if parked else Status.WAITING,
            reason=Reason("gate", evidence) if parked else None,
            accepts=["unpark", "approve", "answer", "cancel"] if parked else ["reject", "restack", "cancel"],
            blockers=[f"many/{number - 1}"] if number % 3 else [],
            card=card,
        )
        saved.append(run)
    notes = [Note(run.key, "gate", "check", f"test {n} of {run.key}") for run in saved for n in range(12)]
    runs.save(made.store, saved, notes)


def agent_call(made: Factory, key: str, *, events: int = 0, lines: int) -> Path:
    """One that has ended. Half of its events are tool calls, and half their results. Returns its log."""
    named = {"step": "build", "visit": 1, "name": "build", "kind": "agent", "seat": "Developer", "fresh": 1}
    runs.save(made.store, [], [Note(key, "step", "build", "building")])
    record = jobs.record(made.store, run=key, agent="builder", **named)
    made.store.query(
        "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT ?)"
        " INSERT INTO events (run, at, kind, step, text, job) SELECT ?, ? + i * 1e-6,"
        " iif(i % 2, 'result', 'tool'), 'build', 'Bash pytest -q tests/test_export.py -k ' || i, ? FROM n",
        *(events, key, record.started, record.id),
    )
    jobs.end(made.store, record, record.started + 1, "ok", 1.5)
    runs.save(made.store, [], [Note(key, "outcome", "build", "done")])
    job = Job(made.project.job(record.id))
    job.folder.mkdir(parents=True)
    blocks, rest = divmod(lines, 8192)
    with job.transcript.open("wb") as file:
        file.write(b"output\ta needle in the first line\n")
        file.writelines([*[LOG_LINE * 8192] * blocks, LOG_LINE * rest, b"output\tthe very end\n"])
    return job.transcript


def artefacts(made: Factory, key: str, files: dict[str, str]) -> None:
    made.project.artefacts(key).mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (made.project.artefacts(key) / name).write_text(text)


def diff(lines: int) -> str:
    """Of one new Python file."""
    added = "".join(f"+total_{number} = price({number}, 'net') + 1  # a line\n" for number in range(lines))
    return f"diff --git a/sums.py b/sums.py\nnew file mode 100644\n@@ -0,0 +1,{lines} @@\n{added}"


def blockers(number: int) -> list[int]:
    """Tickets stand in stacks of twenty."""
    return [number - 1] if number % 20 != 1 else []


def plan(tickets: int) -> str:
    return "# The export\n" + "".join(
        f"\n## Task {number}: File {number}\n\n**What to build:** Write file {number}.\n\n**Blocked by:** "
        f"{', '.join(f'Task {each}' for each in blockers(number)) or 'None'}\n\n- [ ] It is there\n"
        for number in range(1, tickets + 1)
    )


def proposal(tickets: int) -> str:
    """That plan, as a run shows it for approval."""
    nodes = [
        {"id": str(n), "title": f"File {n}", "blocked_by": [*map(str, blockers(n))], "done": False}
        for n in range(1, tickets + 1)
    ]
    nodes = [node | {"problems": []} for node in nodes]
    return json.dumps({"title": "The export", "text": plan(tickets), "tickets": nodes})


def code(files: int) -> dict[str, str]:
    """Each file imports another, and defines a class and eight functions from a small stock of words."""
    pick, nouns, verbs, found = random.Random(1), _NOUNS.split(), _VERBS.split(), {}
    for number in range(files):
        other = pick.randrange(number + 1) // 10
        text = f"from d{other // 100}.f{other} import entry{other}\n\n\ndef entry{number}():\n    return 1\n"
        text += f"\n\nclass {pick.choice(nouns).title()}{number}:\n"
        for _ in range(7):
            name = f"{pick.choice(verbs)}_{pick.choice(nouns)}"
            text += f"    def {name}(self, given):\n        return entry{other}() + given.{name}()\n\n"
        found[f"d{number // 100}/f{number}.py"] = text
    return found
