"""What must not grow with the board or with a run's history."""

import subprocess
import sys

import pytest
from textual.events import Key

from alf_tui.store import history, jobs, runs
from alf_tui.store.board import BoardReader
from alf_tui.store.runs import Note
from screens import trace
from screens.board import BoardScreen
from seats.jobs.spec import Event
from tests.screens.driving import SMALL, watching
from tests.screens.scene import Stage
from tests.support.factory import TARGET

HEAVY = {"pydantic", "git", "yaml", "jinja2", "httpx", "psutil", "alf_tui.engine.engine", "widgets.markdown"}


def crowded(folder, rows):
    """A third are parked. Each has some events."""
    stage = Stage(folder)
    made = [stage.run(f"t/{n}", f"Title {n}.", "DONE" if n % 3 else "PARK") for n in range(rows)]
    runs.save(stage.store, made, [Note(run.key, "gate", "check", "passed") for run in made * 3])
    return stage


class Meter:
    """Counts a store's queries, and the rows that they return."""

    def __init__(self, store):
        self.queries, self.rows, self._query = [], 0, store.query
        store.query = self

    def __call__(self, sql, *values):
        found = self._query(sql, *values)
        if sql != "PRAGMA data_version":  # which is how it knows that nothing has changed
            self.queries.append(sql)
            self.rows += len(found)
        return found

    def of(self, work):
        self.queries, self.rows = [], 0
        work()
        return len(self.queries), self.rows


async def costs(stage, monkeypatch):
    drawn, line = set(), BoardScreen._line
    monkeypatch.setattr(BoardScreen, "_line", lambda self, *at: drawn.add(at[0]) or line(self, *at))
    async with watching(stage, SMALL) as person:
        await person.sees("need you")
        app, meter = person.app, Meter(person.app.client.store)
        app.look()
        # Nothing is awaited from here on, so the app's own timer cannot add to a count.
        found = {"idle": meter.of(app.look), "key": meter.of(lambda: app.view.press("j", "j"))}
        stage.put("t/3", "Changed", "PARK")
        found["change"] = meter.of(app.look)
        assert app.client.board.find("3").title == "Changed"
        return found | {"drawn": len(drawn)}


async def test_a_key_and_a_repaint_cost_the_same_on_a_long_board(tmp_path, monkeypatch):
    short = await costs(crowded(tmp_path / "short", 60), monkeypatch)
    assert short == await costs(crowded(tmp_path / "long", 600), monkeypatch)
    assert short["idle"] == (0, 0) and short["key"][0] == 1 and short["change"][0] <= 8
    assert 0 < short["drawn"] < SMALL[1]


def test_the_first_paint_and_one_row_are_read_without_the_rest(tmp_path):
    def reads(rows):
        store = crowded(tmp_path / str(rows), rows).store
        meter = Meter(store)
        return meter.of(BoardReader(store).glimpse), meter.of(lambda: BoardReader.of(store, "7").read())

    assert reads(330) == reads(900)


@pytest.mark.parametrize("keys", [["G"], ["/", *"title 299", "enter"]])
async def test_a_key_typed_ahead_acts_on_the_whole_board(tmp_path, keys):
    stage = crowded(tmp_path, 300)
    async with watching(stage, SMALL) as person:
        client = person.app.client
        client.board = BoardReader(stage.store).glimpse()
        person.app.view.look()
        assert not client.board.whole
        for key in keys:
            await person.app.on_event(Key(key, key if len(key) == 1 else None))
        assert person.app.view.row.key == "t/299"


async def test_a_long_trace_reads_its_latest_tool_calls_and_the_rest_on_request(tmp_path, monkeypatch):
    monkeypatch.setattr(trace, "_EVENTS", 10)
    stage = crowded(tmp_path, 1)
    named = {"step": "build", "visit": 1, "name": "build", "kind": "agent", "seat": "Developer", "fresh": 1}
    job = jobs.record(stage.store, run="t/0", **named)
    jobs.progress(stage.store, job, [Event(job.started, "tool", f"call {n}.") for n in range(30)], 0)
    jobs.end(stage.store, job, job.started, "ok", None)
    async with watching(stage) as person:
        await person.press("t")
        await person.sees("passed", "call 20.", "call 29.", "shows earlier tool calls")
        assert "call 19." not in person.text
        await person.press("[")
        await person.sees("passed", "call 0.", "call 29.")
        assert "shows earlier" not in person.text


def test_a_runs_own_events_are_found_without_reading_its_agents(tmp_path):
    store = Stage(tmp_path).store
    meter = Meter(store)
    meter.of(lambda: (history.told(store, "t/1"), history.latest(store, "t/1", "end", 1)))
    for sql in list(meter.queries):
        assert "events_told" in store.query(f"EXPLAIN QUERY PLAN {sql}", "t/1", 1)[0]["detail"]


def imported(code, *words, cwd=None):
    code = f"import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr)); {code}"
    done = subprocess.run([sys.executable, "-c", code, *words], cwd=cwd, capture_output=True, check=True)
    return set(done.stderr.decode().split())


def test_nothing_heavy_is_imported_before_the_first_paint():
    loaded = imported("import alf_tui.cli.app, alf_tui.app")
    assert "screens.board" in loaded
    assert not loaded & {*HEAVY, "seats.jobs.job", "screens.log"}


@pytest.mark.parametrize(
    ("words", "spared"),
    [("board", "alf_tui.tickets"), (f"ready {TARGET}", "rich"), ("--help", "alf_tui.store")],
)
def test_a_quick_command_imports_nothing_heavy(factory, words, spared):
    factory.ticket(1)
    assert not factory.rows()  # so the store is made already
    loaded = imported("import alf_tui.cli; alf_tui.cli.main()", *words.split(), cwd=factory.repo)
    assert "click" in loaded and not loaded & {*HEAVY, "textual", spared}
