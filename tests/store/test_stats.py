"""What the scripted agents of a whole run cannot show: resumed conversations, days and every trace."""

import time
from dataclasses import replace
from datetime import UTC, date, datetime

import pytest

from alf_tui.store import jobs, leaks, runs, stats
from alf_tui.store.board import BoardReader
from alf_tui.store.runs import Card, Note, Run, Status
from tests.support import past

RUN = Run("work/1", "ticket", "work", "build", {})


@pytest.fixture
def store(factory):
    runs.save(factory.store, [RUN])
    return factory.store


def call(store, visit, **more):
    job = {"run": RUN.key, "step": "build", "name": "developer", "seat": "Developer", "role": "developer"}
    store.insert(
        "jobs", **job, kind="agent", agent="opus", visit=visit, **{"fresh": True, "started": 0} | more
    )


def test_a_resumed_conversation_is_a_call_and_no_start(store):
    call(store, 1, ended=60, outcome="timeout", cost_usd=1)
    call(store, 2, fresh=False, ended=30, outcome="stopped", cost_usd=0)
    call(store, 3, fresh=False)  # still at work, so its cost is not yet due
    got = stats.read(store.project, time.time())
    [agent] = got.agents
    assert (got.starts_per_ticket, got.calls, got.cost) == (1, {3: 1}, (1, 0))
    assert (agent.calls, agent.starts, agent.failed, agent.seconds) == (3, 1, 1, 90)
    jobs.end(store, jobs.unended(store)[0], 5, "ok", None)
    assert stats.read(store.project, time.time()).cost == (1, 1)


def test_a_day_is_the_persons_own(store, monkeypatch):
    midnight = datetime(2026, 3, 9, 18, 15, tzinfo=UTC).timestamp()  # in Nepal
    monkeypatch.setattr(time, "localtime", lambda at: time.gmtime(at + 5.75 * 3600))
    for visit, (started, usd) in enumerate([(midnight - 1, 1), (midnight, 2), (midnight - 40 * 86400, 4)]):
        call(store, visit, started=started, ended=started + 5, cost_usd=usd)
    got = stats.read(store.project, midnight + 60)
    assert {day.date: day.cost.usd for day in got.days if day.cost.usd} == {
        date(2026, 3, 9): 1,
        date(2026, 3, 10): 2,
    }
    assert got.cost.usd == 7


def test_a_question_waits_from_the_runs_first_moment(store):
    asking = Run("plan/1", "approval", "", "ask", {}, Status.WAITING, card=Card(flag="ASK"))
    runs.save(store, [asking])
    since = runs.load(store)["plan/1"].updated
    assert stats.read(store.project, since + 90).waiting == {
        "parked": 0,
        "asked": pytest.approx(90),
        "drafts": 0,
    }
    runs.save(store, [replace(asking, version=1, status=Status.ENDED, card=Card(flag="DONE"))])
    until = runs.load(store)["plan/1"].updated
    assert sum(stats.read(store.project, since + 900).waiting.values()) == pytest.approx(until - since)


def test_many_calls_with_no_setback_suggest_no_retro(store):
    for visit in range(5):
        call(store, visit)
    assert leaks.suggestion(store) is None
    runs.save(store, [], [Note(RUN.key, "outcome", "qa", "failed")])
    assert "5 agent calls" in leaks.suggestion(store)


@pytest.mark.parametrize(
    ("events", "stages"),
    [
        ([("outcome", "qa", "failed")], ["checks"]),
        ([("outcome", "qa", "failed"), ("park", "qa", "gate: It fails")], ["checks"]),
        ([("outcome", "security", "findings")], ["review"]),
        ([("outcome", "security", "findings"), ("park", "security", "critical_survived: x")], ["review"]),
        ([("outcome", "check", "undone")], ["simplify"]),
        ([("outcome", "rework", "fix"), ("outcome", "base", "fix")], ["review"]),
        ([("outcome", "recheck", "failed"), ("park", "recheck", "base_moved: x")], ["plan"]),
        ([("park", "review", "gate: It changed the seat")], ["agent"]),
        ([("leak", "judge", "Security: a: b")], ["security"]),
        ([("outcome", "review", "clean"), ("tool", "build", "failed"), ("signal", "wait", "rejected")], []),
    ],
)
def test_each_setback_is_traced_once(store, events, stages):
    runs.save(store, [], [Note(RUN.key, *event) for event in events])
    assert [leak.stage for leak in leaks.trace(store) for _ in range(leak.times)] == stages
    assert leaks.trace(store, ["work/2"]) == []


def test_the_stats_index_leaves_the_board_reading_only_each_runs_own_jobs(store):
    def instructions():
        counted = []
        store._db.set_progress_handler(lambda: counted.append(1), 100)
        BoardReader(store).read()
        store._db.set_progress_handler(None, 0)
        return len(counted)

    past.month(store, 40, time.time())
    before = instructions()
    for visit in range(2000):
        call(store, visit, ended=1, cost_usd=1)
    assert instructions() - before < 2000 * 30 / 100  # read once or twice, and not once for each run
