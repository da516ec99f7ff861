import random
from dataclasses import replace
from unittest.mock import ANY

import pytest

from alf_tui.errors import UsageError
from alf_tui.store import commands, history, jobs, runs
from alf_tui.store.board import BoardReader
from alf_tui.store.database import Store
from seats.jobs.folder import Folder
from seats.jobs.spec import Event
from tests.screens.scene import Stage, afternoon


def flags(board):
    return [(row.id, row.flag) for row in board.rows]


def test_what_needs_the_person_is_first(tmp_path):
    board = BoardReader(afternoon(tmp_path).store).read()
    assert [flag for _, flag in flags(board)] == [
        "PARK",
        "ASK",
        "LANE",
        "LANE",
        "READY",
        "WAIT",
        "DONE",
        "DONE",
        "MERGED",
    ]
    assert board.gauges() == "lanes 2/2 · guardian 0/1 · drafted 3/8 · $11.40"


def test_stacks_are_in_the_order_to_merge_them(tmp_path):
    stage = Stage(tmp_path)
    for key, blockers in {"4": "23", "9": "", "3": "1", "2": "1", "1": ""}.items():
        stage.put(f"t/{key}", key, "DONE", blockers=[f"t/{each}" for each in blockers])
    board = BoardReader(stage.store).read()
    assert [(row.id, row.depth) for row in board.rows] == [("9", 0), ("1", 0), ("3", 1), ("2", 1), ("4", 2)]
    assert [row.id for row in board.beneath(board.find("4"))] == ["1", "2", "3"]
    stage.put("t/1", "1", "MERGED")
    stage.put("t/2", "2", "LANE", blockers=["t/1"])
    board = BoardReader(stage.store).read()
    assert [row.id for row in board.beneath(board.find("4"))] == ["2", "3"]


def test_a_worker_that_dies_shows_with_no_write(tmp_path):
    stage = afternoon(tmp_path)
    reader = BoardReader(Store(stage.project))
    before = reader.read()
    assert reader.read() is before
    Folder(stage.project.job(before.find("6").job.id)).claim.write_text("")
    assert ("6", "CHECK") in flags(reader.read())


def test_reading_again_gives_what_a_fresh_reader_gives(tmp_path):
    stage, chance = afternoon(tmp_path), random.Random(4)
    reader = BoardReader(Store(stage.project))
    for turn in range(150):
        roll, job = chance.random(), chance.choice(jobs.unended(stage.store))
        if roll < 0.4:
            events = [Event(0, "tool", f"call {turn}"), Event(0, "cost", "", turn / 100)]
            jobs.progress(stage.store, job, events, turn)
        elif roll < 0.5:
            stage.say(paused=chance.choice([None, "by you"]), pid=chance.choice([None, stage.pid, stage.pid]))
        else:
            flag, number = chance.choice(["PARK", "DONE", "LANE", None, "MERGED"]), chance.randrange(1, 12)
            given = {"seat": "Developer" if flag == "LANE" else None, "settled": flag in ("DONE", "MERGED")}
            runs.save(
                stage.store,
                [stage.run(f"export/{number}", "t", flag, blockers=[f"export/{number - 1}"], **given)],
            )
        assert reader.read() == BoardReader(stage.store).read()


def test_an_artefact_keeps_its_carriage_returns(tmp_path):
    stage = Stage(tmp_path)
    stage.artefact("t/1", "draft.diff", "+one\r-two\r\n")
    assert history.artefact(stage.store, "t/1", "draft.diff") == "+one\r-two\r\n"
    assert history.artefact(stage.store, "t/1", "draft.md") is None


def test_an_unknown_cost_is_not_shown_as_nothing(tmp_path):
    stage = Stage(tmp_path)
    stage.put("t/1", "t", "DONE")
    stage.job("t/1", "build", "Developer", "mine", 10, took=5)
    assert BoardReader(stage.store).read().gauges().endswith("$?")


def test_the_money_counts_runs_that_are_off_the_board_once(tmp_path):
    stage = Stage(tmp_path)
    reader = BoardReader(Store(stage.project))
    stage.job("request/a", "plan", "Planner", "claude", 10, took=5, cost=1.25)
    for flag in ("ASK", None, "PARK", None):
        stage.put("request/a", "t", flag, status=runs.Status.ENDED)
        assert len(reader.read().rows) == bool(flag) and reader.read().gauges().endswith(" $1.25")
    stage.job("sweep/a", "sweep", "Guardian", "mine", 10, took=5)
    stage.put("sweep/a", "t", None, status=runs.Status.ENDED)
    assert reader.read().gauges().endswith(" $1.25+?")


def test_a_blocker_with_no_row_is_said_to_be_elsewhere_until_it_has_one(tmp_path):
    stage = Stage(tmp_path)
    reader = BoardReader(Store(stage.project))
    stage.put("t/2", "t", None, blockers=["t/1", "api #12"])
    assert reader.read().find("2").says == "blocked by 1 (not on this board), api #12 (not on this board)"
    stage.put("t/1", "t", "PARK")
    assert reader.read().find("2").says == "blocked by 1, api #12 (not on this board)"


def test_a_part_of_the_board_reads_as_it_does_in_the_whole(tmp_path):
    stage, chance = afternoon(tmp_path), random.Random(5)
    flags = [chance.choice(["PARK", "ASK", "DONE", "DONE", None, "MERGED"]) for _ in range(150)]
    made = [
        stage.run(f"t/{n}", "t", flag, blockers=[f"t/{chance.randrange(160)}"], settled=flag == "MERGED")
        for n, flag in enumerate(flags, 10)
    ]
    runs.save(stage.store, made)
    whole, top = BoardReader(stage.store).read(), BoardReader(stage.store).glimpse()
    assert whole.whole and not top.whole
    assert (
        top.rows == [row for row in whole.rows if row.needs_person or row.seat] == whole.rows[: len(top.rows)]
    )
    for row in whole.rows:
        for name in (row.key, f"#0{row.id}"):
            assert BoardReader.of(stage.store, name).read().find(name) == replace(row, depth=ANY)
    stage.put("other/12", "t", "DONE")
    with pytest.raises(UsageError, match="other/12 or t/12"):
        BoardReader.of(stage.store, "12").read().find("12")


def test_a_command_that_waits_for_an_engine_is_shown_until_one_runs(tmp_path):
    stage = Stage(tmp_path)
    stage.put("t/1", "t", "PARK")
    stage.say(pid=None)
    reader = BoardReader(Store(stage.project))
    commands.command(stage.store, reader.read().find("1"), "unpark")
    assert reader.read().warnings() == ["waiting for the line to run: unpark t/1"]
    stage.say(pid=stage.pid)
    assert reader.read().warnings() == []
