"""A month of tickets, written straight into a store: for pictures of the stats, and for timing them."""

import json
import random
from dataclasses import replace
from unittest.mock import patch

from alf_tui.store import runs
from alf_tui.store.runs import Card, Note, Reason, Run, Status

PARKS = ["critical_survived", "out_of_scope", "not_ready", "cap", "base_moved"]
USD = {"build": 1.6, "fix": 0.5, "review": 0.4}
SECONDS = {"build": 420, "fix": 150, "commit": 4, "check": 60, "review": 130}


def month(store, tickets, now, *, tool_calls=2):
    """Each agent call makes `tool_calls` calls, and each of those has a result."""
    chance = random.Random(7)
    for number in range(tickets):
        began = now - 86400 * (1 + 28 * (1 - number / tickets) ** 1.3)
        _Ticket(store, f"past/{number}", began, chance, tool_calls).live()


class _Ticket:
    def __init__(self, store, key, at, chance, tool_calls):
        self.store, self.at, self.chance, self.tool_calls = store, at, chance, tool_calls
        text = "Of the size that a ticket, its report and its review have. " * 100
        data = {"ticket": {"id": key[5:], "title": "Export", "source": "", "text": text, "essence": ""}}
        self.run = Run(key, "ticket", "past", "gate", data, card=Card(f"Export step {key[5:]}"))
        self.builder, self.judge = chance.choice([("opus", "codex"), ("opus", "codex"), ("codex", "opus")])
        self.notes, self.visit = [], 0

    def live(self):
        chance = self.chance
        self.save()
        self.step("build", "done")
        self.step("commit", "passed")
        while chance.random() < 0.3:
            self.step("check", "failed", "Attempt 1: The check test fails")
            self.step("fix", "done")
        self.step("check", "review")
        if chance.random() < 0.35:
            self.step(
                "review", "findings", "Round 1, Critical, sent to be fixed: An empty export has no header."
            )
            self.step("fix", "done")
            self.step("check", "review")
        self.step("review", "clean")
        if chance.random() < 0.12:
            code = chance.choice(PARKS)
            self.notes.append(Note(self.run.key, "park", "build", f"{code}: It stopped here"))
            self.save(Status.PARKED, Reason(code, "It stopped here"), flag="PARK")
            self.at += chance.uniform(600, 20_000)
            self.save()
        self.save(Status.WAITING, flag="DONE", pr="1")
        self.at += chance.uniform(600, 40_000)
        self.save(Status.ENDED, flag="MERGED" if chance.random() < 0.85 else "SKIP")

    def step(self, step, outcome, decision=None):
        store, key, began = self.store, self.run.key, self.at
        self.at += SECONDS[step] * self.chance.uniform(0.4, 1.6)
        self.visit += 1
        job = {
            "run": key,
            "step": step,
            "visit": self.visit,
            "name": step,
            "seat": "Developer",
            "fresh": False,
        }
        if step in USD:
            job |= {"agent": self.builder, "role": "developer", "fresh": step == "build"}
            if step == "review":
                first = not any(note.step == "review" for note in self.notes)
                job |= {"agent": self.judge, "role": "reviewer", "fresh": first}
            unknown = job["agent"] == "codex" and self.chance.random() < 0.02
            job["cost_usd"] = None if unknown else USD[step] * self.chance.uniform(0.4, 1.6)
        kind = "agent" if step in USD else "check"
        number = store.insert("jobs", **job, kind=kind, started=began, ended=self.at, outcome="ok")
        store.query(
            "INSERT INTO events (run, at, kind, step, text, job)"
            " SELECT ?, ?, value, ?, ?, ? FROM json_each(?)",
            *(key, began, step, "Bash pytest -q tests/test_export.py -k header --maxfail 1", number),
            json.dumps(["tool", "result"] * self.tool_calls * (step in USD)),
        )
        said = [("step", step), *[("decision", decision)] * bool(decision), ("outcome", outcome)]
        self.notes += [Note(key, kind, step, text) for kind, text in said]

    def save(self, status=Status.ACTIVE, reason=None, flag=None, **card):
        run, shown = self.run, replace(self.run.card, flag=flag, **card)
        self.run = replace(run, status=status, reason=reason, version=run.version + 1, card=shown)
        with patch.object(runs.time, "time", lambda: self.at):
            runs.save(self.store, [self.run], self.notes)
        self.notes = []
