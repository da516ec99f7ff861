from dataclasses import replace

from alf_tui.store import history, jobs
from alf_tui.store.history import Entry
from screens.spans import Timeline


def outline(timeline):
    return [
        (span.depth, span.text, span.start, span.end, span.cost_usd) for span in timeline.spans(calls=True)
    ]


def test_time_spent_parked_is_left_out():
    moves = [(0, "step"), (10, "outcome"), (10, "park"), (9000, "signal"), (9001, "step"), (9006, "wait")]
    timeline = Timeline()
    timeline.feed([Entry(n, "t/1", at, kind, "build", kind, None) for n, (at, kind) in enumerate(moves)], [])
    assert [timeline.worked(at) for at in (-1, 4, 5000, 9003, 99999)] == [0, 4, 10, 12, 15]
    assert not timeline.going


def test_events_fed_one_by_one_nest_as_if_fed_at_once(stage):
    events, records = history.events(stage.store, "export/4"), jobs.of_run(stage.store, "export/4")
    whole, piecemeal = Timeline(), Timeline()
    whole.feed(events, records)
    for event in events:
        begun = [job for job in records if job.started <= event.at]
        piecemeal.feed([event], [replace(job, ended=None) if job.ended > event.at else job for job in begun])
    assert outline(piecemeal) == outline(whole)
    assert [(span.text, span.cost_usd) for span in whole.spans(calls=False)[:2]] == [
        ("build → done", 1.82),
        ("claude in Developer", 1.82),
    ]


def test_a_job_that_began_between_two_reads_still_lands_in_its_step(stage):
    events, records = history.events(stage.store, "export/4"), jobs.of_run(stage.store, "export/4")
    whole, raced = Timeline(), Timeline()
    whole.feed(events, records)
    raced.feed(events, records[:1])
    raced.feed(history.events(stage.store, "export/4", raced.seen), records)
    assert outline(raced) == outline(whole)
