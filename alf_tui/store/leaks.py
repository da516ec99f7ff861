"""Tracing rework and parks to the stage that leaked them: the one that should have prevented or caught it."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import NamedTuple

from alf_tui.store import line
from alf_tui.store.database import Store
from alf_tui.store.facts import Facts
from seats.text import one_line

CALLS = 4  # a ticket, above which a retro is suggested
WINDOW = 20  # the latest tickets, of which that is the average
_SUGGESTION = "A retro is due"

# By kind, step and code: the stage, and what happened. The first that fits counts, and "" fits anything.
_TRACES = (
    ("rework", "", "undone", "simplify", "a simplification had to be undone"),
    ("rework", "commit", "", "build", "a hook or a gate refused the diff"),
    ("rework", "check", "", "build", "a check failed"),
    ("rework", "review", "", "build", "the review found faults"),
    ("rework", "security", "", "review", "Security found what the review had passed"),
    ("rework", "qa", "", "checks", "QA failed what the checks had passed"),
    ("rework", "rework", "", "review", "faults were found in the draft"),
    ("rework", "wait", "reject", "review", "you sent a draft back"),
    ("rework", "", "reject", "plan", "you sent a plan back"),
    ("rework", "", "", "build", "{step} sent it back"),
    ("correction", "", "", "agent", "a report had to be corrected"),
    ("park", "", "not_ready", "ticket", "parked: it was not ready"),
    ("park", "", "out_of_scope", "ticket", "parked: it needed more than it asked for"),
    ("park", "", "ticket_changed", "ticket", "parked: it was edited under the work"),
    ("park", "", "workflow_changed", "setup", "parked: its workflow changed under it"),
    ("park", "", "approach_wrong", "plan", "parked: the approach was wrong"),
    ("park", "", "base_moved", "plan", "parked: it clashed with other work"),
    ("park", "", "unrelated_failure", "checks", "parked: a check failed without the change"),
    ("park", "wait", "critical_survived", "review", "parked: a thread on the draft came back"),
    ("park", "security", "critical_survived", "review", "parked: a security finding survived"),
    ("park", "", "critical_survived", "build", "parked: a Critical finding survived"),
    ("park", "commit", "gate", "build", "parked: the diff never passed its gates"),
    ("park", "check", "gate", "build", "parked: the checks never passed"),
    ("park", "qa", "gate", "checks", "parked: it never passed QA"),
    ("park", "", "cannot_start", "setup", "parked: a step could not start"),
    ("park", "", "", "agent", "parked: {code}"),
    ("leak", "", "", "{code}", "the Verifier found a fault"),
)


class Cause(NamedTuple):
    """Setbacks that are alike."""

    kind: str  # rework, correction, park or leak
    step: str
    code: str
    agent: str | None
    times: int

    def trace(self) -> tuple[str, str]:
        """The stage that leaked them, and what happened."""
        stage, what = next(
            (stage, what)
            for kind, step, code, stage, what in _TRACES
            if kind == self.kind and step in ("", self.step) and code in ("", self.code)
        )
        return one_line(stage.format(code=self.code), 20), what.format(step=self.step, code=self.code)


class Case(NamedTuple):
    run: str
    text: str


@dataclass(frozen=True)
class Symptom:
    what: str
    times: int
    causes: Sequence[Cause]
    cases: Sequence[Case] = ()  # the latest


@dataclass(frozen=True)
class Leak:
    stage: str
    times: int
    symptoms: Sequence[Symptom]


def causes(store: Store, keys: Sequence[str] | None = None) -> list[Cause]:
    """Of these runs, or of all."""
    among, values = _among(keys)
    sql = f"SELECT kind, step, code, agent, count(*) FROM setbacks WHERE {among} GROUP BY 1, 2, 3, 4"
    return [Cause(*row) for row in store.query(sql, *values)]


def by_stage(found: Iterable[Cause]) -> list[Leak]:
    """The worst first."""
    stages: dict[str, dict[str, list[Cause]]] = {}
    for cause in found:
        stage, what = cause.trace()
        stages.setdefault(stage, {}).setdefault(what, []).append(cause)
    leaks = []
    for stage, alike in stages.items():
        symptoms = [Symptom(what, sum(each.times for each in some), some) for what, some in alike.items()]
        symptoms.sort(key=lambda symptom: (-symptom.times, symptom.what))
        leaks.append(Leak(stage, sum(symptom.times for symptom in symptoms), symptoms))
    return sorted(leaks, key=lambda leak: (-leak.times, leak.stage))


def trace(store: Store, keys: Sequence[str] | None = None, most: int = 3) -> list[Leak]:
    """The leaks of these runs, or of all, with the latest cases of each symptom."""
    among, values = _among(keys)
    sql = f"""
        SELECT event FROM setbacks WHERE kind = ? AND step = ? AND code = ? AND agent IS ? AND {among}
        ORDER BY event DESC LIMIT {most}
    """

    def shown(symptom: Symptom) -> Symptom:
        events = [row[0] for cause in symptom.causes for row in store.query(sql, *cause[:4], *values)]
        return replace(symptom, cases=[_case(store, event) for event in sorted(events, reverse=True)[:most]])

    return [
        replace(leak, symptoms=[shown(symptom) for symptom in leak.symptoms])
        for leak in by_stage(causes(store, keys))
    ]


def _case(store: Store, event: int) -> Case:
    run, kind, text = store.query("SELECT run, kind, text FROM events WHERE id = ?", event)[0]
    if kind != "outcome":
        return Case(run, text.partition(":")[2].strip() or text)
    # An outcome is one word. What its step had to say was stored with it, just before it.
    before = store.query(
        "SELECT * FROM events WHERE run = ? AND id < ? ORDER BY id DESC LIMIT 200", run, event
    )
    notes = takewhile(lambda row: row["job"] is None and row["kind"] != "step", before)
    said = [row["text"] for row in notes][::-1]
    acted_on = [each for each in said if "sent to be fixed" in each]
    return Case(run, one_line(" ".join(acted_on or said) or text, 600))


def _among(keys: Sequence[str] | None) -> tuple[str, list[str]]:
    return ("TRUE", []) if keys is None else ("run IN (SELECT value FROM json_each(?))", [json.dumps(keys)])


def suggestion(store: Store) -> str | None:
    """For the board. It reads a few rows, however long the history."""
    sql = """
        SELECT count(*), avg(calls), total(setbacks)
        FROM (SELECT * FROM tickets WHERE id > ? ORDER BY id DESC LIMIT ?)
    """
    number, calls, setbacks = store.query(sql, Facts(store, "retro").get("seen") or 0, WINDOW)[0]
    # Risky tickets take more than four calls when all goes well, and then there is nothing to trace.
    if not setbacks or calls <= CALLS:
        return None
    took = f"the last {number} tickets took {calls:.3g} agent calls each"
    took = took if number > 1 else f"the last ticket took {calls:g} agent calls"
    return f"{_SUGGESTION}: {took}. See `alf-tui retro`, or the stats."


def held(store: Store) -> None:
    """A retro has been held, so only tickets that begin from now on can suggest the next."""
    with store.transaction():
        Facts(store, "retro").set("seen", store.query("SELECT max(id) FROM tickets")[0][0])
        said = line.read(store)  # with no engine running, nothing else would take the notice down
        notices = [notice for notice in said.notices if not notice.startswith(_SUGGESTION)]
        line.write(store, replace(said, notices=notices))


def why_not_propose(store: Store) -> str | None:
    if not store.query("SELECT 1 FROM setbacks LIMIT 1"):
        return "nothing has been reworked or parked, so there is nothing to learn from"
    # The plus has SQLite go by the key, and not through every ticket.
    sql = "SELECT key FROM runs WHERE key GLOB 'retro/*' AND +workflow = 'ticket' AND status != 'ended'"
    return next((f"{row[0]} is still open: merge or cancel it first" for row in store.query(sql)), None)


def troubled(store: Store) -> list[str]:
    """The keys of the runs that were set back last, the latest first."""
    sql = "SELECT run FROM setbacks GROUP BY run ORDER BY max(event) DESC LIMIT ?"
    return [row[0] for row in store.query(sql, WINDOW)]
