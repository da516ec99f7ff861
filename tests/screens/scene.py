"""A line in the middle of its day, written straight into a store: for snapshots and the screenshot."""

import json
import os
from dataclasses import replace

import psutil

from alf_tui.project import Project
from alf_tui.store import line, runs
from alf_tui.store.database import Store
from alf_tui.store.runs import Card, Reason, Run, Status
from seats.jobs import processes
from seats.jobs.folder import Folder

NOW = 1_790_889_240.0
TICKET = """\
# Currency rounding

## What to build

Round every amount to the currency's minor unit with **banker's rounding**, once, when a row is written.

## Acceptance criteria

- [ ] `0.125 EUR` is written as `0.12`
- [ ] Yen have no decimals

## Blocked by

- 2
"""
PLAN = """\
# Scheduled exports

Customers choose a schedule, and get their export by mail. Nothing is sent twice.

**Risk:** medium

| task | touches |
| --- | --- |
| 1 | `export/schedule.py`, a migration |
| 2, 3 | `export/jobs.py` |

## Task 1: Store a schedule

- [ ] A schedule is daily or weekly
- [ ] It survives a restart

## Task 2: Run what is due

```python
def due(now: datetime) -> list[Schedule]: ...
```
"""
BODY = """\
# Export job

> **Reach:** it changes an outward contract: `GET /exports` gains a `state` field.

Runs an export in the background, and records its state so that a restart does not repeat it.

## Criteria

- [x] An export runs once, however often it is asked for
- [x] A failed export says why

## Checks

| check | result |
| --- | --- |
| test | passed in 41s |

Built by claude, reviewed by codex. Cost $2.31.
"""
DIFF = '''\
diff --git a/export/jobs.py b/export/jobs.py
index 1111111..2222222 100644
--- a/export/jobs.py
+++ b/export/jobs.py
@@ -10,7 +10,13 @@ from export.schema import Export


-def run(export):
-    write(export.rows())
+def run(export: Export) -> None:
+    """Safe to repeat: a finished export is left alone."""
+    if export.state == "done":
+        return
+    for attempt in range(3):
+        write(export.rows(), encoding="utf-8")
+    export.state = "done"  # only after the file is whole
+    export.save()


 def cancel(export):
diff --git a/tests/test_jobs.py b/tests/test_jobs.py
new file mode 100644
index 0000000..3333333
--- /dev/null
+++ b/tests/test_jobs.py
@@ -0,0 +1,4 @@
+def test_an_export_runs_once(export, files):
+    run(export)
+    run(export)
+    assert len(files) == 1
'''
TRANSCRIPT = [
    ("message", "I will start with a failing test for the header row."),
    ("tool", "Read export/schema.py"),
    ("result", "class Export(Model):"),
    ("tool", "Edit tests/test_columns.py"),
    ("tool", "Bash git commit -am wip"),
    ("refusal", "git commit is refused: the line commits your work"),
    ("message", "The test fails as it should. Now the registry itself."),
    ("tool", "Bash pytest -q tests/test_columns.py"),
]


SPEC = {
    "kind": "spec",
    "title": "Scheduled exports",
    "text": "Customers get their export by mail.\n\n## Criteria\n\n1. A schedule is daily or weekly",
    "risk": "high",
    "tickets": [],
}
REVISED = {
    "flags": ["Tickets 2 and 3 are unordered, and both touch export/jobs.py"],
    "opinion": "By codex (openai). Mostly sound.\n\n- **Reuse:** `shop/mail.py` already retries.",
    "changes": "@@ -3,2 +3,2 @@\n ## Task 1\n-A schedule is daily\n+A schedule is daily or weekly",
}


def finding(severity, claim, file, line, call):
    return {"severity": severity, "claim": claim, "file": file, "line": line, "call": call, "round": 1}


def task(id, title, *blocked_by, problems=()):
    return {"id": id, "title": title, "blocked_by": blocked_by, "done": False, "problems": problems}


class Stage:
    """A store that a test writes as an engine would."""

    def __init__(self, folder):
        checkout = folder / "shop"
        self.project = Project(checkout, checkout / ".git", folder / "state")
        self.project.config_file.parent.mkdir(parents=True)
        self.project.config_file.write_text("")
        self.store = Store(self.project)
        self.runs = {}
        self.pid = os.getpid()

    def say(self, **said):
        """The line as run by this very process."""
        born = psutil.Process().create_time()
        line.write(self.store, line.Line(**{"pid": self.pid, "born": born, "targets": ["export"], **said}))

    def run(self, key, title, flag, says="", next="", card=None, **given):
        status = {"PARK": Status.PARKED, "MERGED": Status.ENDED, "SKIP": Status.ENDED}.get(
            flag, Status.WAITING
        )
        status = Status.ACTIVE if flag in ("LANE", "SWEEP", None) else status
        status = given.pop("status", status)
        accepts = {"PARK": ["unpark", "cancel", "adopt"], "DONE": ["reject", "restack", "cancel"]}
        given = {"accepts": accepts.get(flag, ["cancel"] * (status != Status.ENDED)), **given}
        version = self.runs[key].version + 1 if key in self.runs else 0
        card = Card(title, flag, says, next, **card or {})
        self.runs[key] = Run(key, "w", key.partition("/")[0], "s", {}, status, version, card=card, **given)
        return self.runs[key]

    def put(self, *args, **given):
        runs.save(self.store, [self.run(*args, **given)])

    def change(self, key, **changes):
        self.runs[key] = replace(self.runs[key], version=self.runs[key].version + 1, **changes)
        runs.save(self.store, [self.runs[key]])

    def artefact(self, key, name, content):
        self.project.artefacts(key).mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else json.dumps(content)
        (self.project.artefacts(key) / name).write_text(text)

    def event(self, key, ago, kind, step, text, job=None):
        self.store.insert("events", run=key, at=NOW - ago, kind=kind, step=step, text=text, job=job)

    def job(self, key, step, seat, agent, ago, took=None, cost=None, notes=(), outcome="ok"):
        """One with no `took` is live, with this very process as its supervisor."""
        self.event(key, ago + 0.2, "step", step, step)
        job = self.store.insert(
            "jobs",
            run=key,
            step=step,
            visit=int(ago),
            name=agent or "test",
            seat=seat,
            agent=agent,
            kind="agent" if agent else "check",
            fresh=1,
            started=NOW - ago,
            cost_usd=cost,
            ended=took and NOW - ago + took,
            outcome=took and outcome,
            doing=notes[-1][1] if notes else "",
        )
        folder = Folder(self.project.job(job))
        folder.take(processes.identify(os.getpid()))
        folder.transcript.write_text("".join(f"{kind}\t{text}\n" for kind, text in notes))
        folder.raw.write_text(
            "".join(json.dumps({"type": kind, "text": text}) + "\n" for kind, text in notes)
        )
        os.utime(folder.raw, (NOW - 4, NOW - 4))
        for place, (kind, text) in enumerate(notes, 1):
            self.event(key, ago - (took or ago) * place / (len(notes) + 1), kind, step, text, job)
        return job


def drafted(number, slug, base, sha):
    return {
        "branch": f"alf/export/{number}-{slug}",
        "base": base,
        "sha": sha,
        "source": f"tickets/{number}.md",
    }


def afternoon(folder):
    stage = Stage(folder)
    put = stage.put
    stage.say(budget=8, drafted=3, agents=["claude", "codex"], sandbox="bubblewrap")
    put("export/1", "Export settings", "MERGED", "merged", card={"sha": "c04d2e1"}, settled=True)
    schema, job = drafted(2, "schema", "main", "77e01ab"), drafted(3, "job", "alf/export/2-schema", "3bf66cd")
    put("export/2", "Export schema", "DONE", "drafted", "you read it", schema, settled=True)
    put("export/3", "Export job", "DONE", "drafted", "you read it", job, blockers=["export/2"], settled=True)
    evidence = (
        "A Critical finding survives round two.\n"
        "export/money.py:41  round(amount, 2) rounds a float, so 2.675 is written as 2.67.\n"
        "The fix in round one changed the test, and left the call as it was."
    )
    parked = drafted(4, "rounding", "alf/export/2-schema", "a19f003")
    reason = Reason("critical_survived", evidence)
    put(
        "export/4",
        "Currency rounding",
        "PARK",
        "round 2: Critical survives",
        "needs you",
        parked,
        reason=reason,
    )
    put(
        "export/5",
        "CSV writer",
        "LANE",
        "review round 1",
        "judge findings",
        {"sha": "9d41c7e"},
        seat="Reviewer",
        lane=1,
    )
    put("export/6", "Column registry", "LANE", "building", "checks", seat="Developer-2", lane=2)
    put("export/7", "Retry policy", None, blockers=["export/6"])
    put("export/8", "Download page", None)
    asks = {"question": "Approve this plan of 5 tickets?", "source": "plan.md"}
    put(
        "export/plan",
        "Scheduled exports",
        "ASK",
        "plan to approve",
        "needs you",
        asks,
        accepts=["approve", "reject", "cancel"],
    )

    tasks = [
        task("1", "Store a schedule"),
        task("2", "Run what is due", "1"),
        task("3", "Mail the file", "1"),
        task("4", "Never send twice", "2", "3"),
        task("5", "Schedule page", "1", problems=["A criterion still says TBD."]),
    ]
    plan = {"title": "Scheduled exports", "text": PLAN, "risk": "medium", "tickets": tasks}
    stage.artefact("export/plan", "plan.json", plan)
    stage.artefact("export/4", "ticket.md", TICKET)
    stage.artefact(
        "export/4",
        "findings.json",
        [finding("critical", "A float is rounded.", "export/money.py", 41, "open")],
    )
    for key, card in (("export/2", schema), ("export/3", job)):
        stage.artefact(key, "draft.md", BODY)
        stage.artefact(key, "draft.diff", DIFF)
        stage.artefact(key, "merge.txt", f"git merge --ff-only {card['branch']}\n")
    found = [
        finding(
            "important",
            "The file is written three times, even when the first write works.",
            "export/jobs.py",
            16,
            "listed",
        ),
        finding("critical", "The state was saved before the file was whole.", "export/jobs.py", 18, "fixed"),
    ]
    stage.artefact("export/3", "findings.json", found)

    for key, cost in (("export/1", 1.12), ("export/2", 1.64), ("export/3", 2.31)):
        stage.job(key, "build", "Developer", "claude", 5000, 300, cost)
    rounding = [
        ("tool", "Read export/money.py"),
        ("tool", "Edit export/money.py"),
        ("tool", "Bash pytest -q"),
    ]
    ago = 1500
    for step, seat, agent, took, cost, outcome in [
        ("build", "Developer", "claude", 310, 1.82, "done"),
        ("check", "Reviewer", None, 41, None, "green"),
        ("review", "Reviewer", "codex", 150, 0.61, "findings"),
        ("fix", "Developer", "claude", 120, 0.74, "done"),
        ("review", "Reviewer", "codex", 65, 0.22, "findings"),
    ]:
        stage.job(
            "export/4",
            step,
            seat,
            agent,
            ago,
            took,
            cost,
            rounding[: {"claude": 3, "codex": 1, None: 0}[agent]],
        )
        if step == "check":
            stage.event("export/4", ago - took, "gate", step, "diff limits hold: 3 files, 84 lines")
        stage.event("export/4", ago - took - 0.5, "outcome", step, outcome)
        ago -= took + 1
    stage.event("export/4", ago, "park", "review", "A Critical finding survives round two.")
    stage.job("export/5", "build", "Developer", "claude", 700, 420, 1.93)
    stage.job(
        "export/5",
        "review",
        "Reviewer",
        "codex",
        74,
        cost=0.18,
        notes=[("tool", "Bash rg -n 'csv.writer' export/")],
    )
    stage.job("export/6", "build", "Developer-2", "claude", 252, cost=0.83, notes=TRANSCRIPT)
    return stage
