"""Watching work and reading drafts, by key presses, against the real engine."""

import json
import subprocess

from alf_tui.store import jobs
from seats.jobs.folder import Folder
from seats.jobs.log import Log
from seats.jobs.spec import Event
from tests.screens.driving import running, watching
from tests.screens.scene import Stage
from tests.support.factory import finding, found


async def test_a_live_row_opens_its_log_which_follows_into_the_review(factory):
    factory.ticket(1)
    factory.script(
        "developer", 1, {"shell": "echo $(seq 2000 2380) the needle; seq 1000 1300", "until": "built"}
    )
    factory.script("reviewer", 1, {"until": "read"})
    async with running(factory) as person:
        await person.sees_row("builder ▸ waiting for built", "idle")
        await person.sees_row("LANE", "File 1", "Developer")
        await person.press("enter")
        await person.sees("1300", "waiting for built", "following")
        assert "the needle" not in person.text

        await person.press("/", *"NEEDLE", "enter")
        await person.sees("the needle")
        assert "following" not in person.text
        await person.press("/", *"haystack", "enter")
        await person.sees("haystack is not in this log")

        await person.press("escape", "f")
        factory.release("built")
        await person.sees("waiting for read")
        await person.press("[", "[", "v")
        await person.sees("waiting for built", '{"status": "done"', "· raw")


async def test_seats_show_what_is_alive_and_what_it_uses(factory):
    factory.ticket(1)
    factory.script("developer", 1, {"until": "built"})
    async with running(factory) as person:
        await person.press("2")
        await person.sees_row("Developer", "builder", "● alive", "File 1", "%", " MB")
        await person.sees("waiting for built")
        await person.press("enter")
        await person.sees("following")
        factory.release("built")
        await person.press("escape")
        await person.sees_row("Reviewer", "judge", "○ free")


async def test_the_trace_grows_as_the_run_goes(factory):
    factory.ticket(1)
    factory.script("developer", 1, {"until": "built", "say": {"cost_usd": 1.25}})
    async with running(factory) as person:
        await person.sees_row("LANE", "File 1")
        await person.press("t")
        await person.sees_row("builder in Developer", "▇")
        assert "judge" not in person.text
        factory.release("built")
        await person.sees_row("builder in Developer", "$1.25")
        await person.sees("◇ test", "judge in Reviewer", "d Draft")
        await person.press("g")
        await person.clicks("builder in Developer")
        await person.sees("open its log")
        await person.press("enter")
        await person.sees("waiting for built")


async def test_read_a_draft_copy_its_merge_and_see_it_merged(factory):
    factory.ticket(1)
    factory.script("developer", 1, {"write": {"a.py": "def one():\n    return 1\n", "t1.txt": "0\n1\n2\n"}})
    factory.script("reviewer", 1, found(finding("important", line=2, fix_lines=90)))
    async with running(factory) as person:
        await person.sees_row("DONE", "File 1")
        await person.press("enter")
        await person.sees("Built ticket 1.", "2 files")
        await person.press("right")
        await person.sees("1 + def one():")
        assert len({part.style.color for part in person.segments if part.text.strip() in ("def", "one")}) == 2
        await person.press("n")
        await person.sees("Finding 1 of 1")
        below = next(y for y, line in enumerate(person.lines) if "important fault" in line)
        assert "2 + 1" in person.lines[below - 1]

        await person.press("c", "escape")
        assert "a.py" not in factory.files("main")
        subprocess.run(person.app.clipboard, shell=True, cwd=factory.repo, check=True)
        assert "a.py" in factory.files("main")
        await person.sees_row("MERGED", "File 1")


async def test_a_draft_is_sent_back_with_a_note(factory):
    factory.ticket(1)
    factory.script("developer", 1, {}, {"write": {"t1.txt": "reworked\n"}})
    async with running(factory) as person:
        await person.sees_row("DONE", "File 1")
        await person.decides("d", "right", "b", *"Spell it out", "enter")
        await person.sees("1 + reworked")
    assert "Spell it out" in factory.calls("developer", 1)[-1]["prompt"]


async def test_a_draft_is_built_afresh(factory):
    factory.ticket(1)
    factory.script("developer", 1, {}, {"write": {"other.txt": "new\n"}})
    async with running(factory) as person:
        await person.sees_row("DONE", "File 1")
        await person.decides("d", "B", *"Start over", "enter")
        await person.sees("A other.txt", "1 file ")


async def test_a_draft_is_restacked(factory):
    factory.ticket(1)
    async with running(factory) as person:
        await person.sees_row("DONE", "File 1")
        factory.commit({"later.txt": "x\n"})
        await person.decides("K")
        await person.until(lambda: "later.txt" in factory.files(factory.branches()[0]))


async def test_a_tool_call_in_the_trace_opens_its_log_at_that_call(tmp_path):
    stage = Stage(tmp_path)
    stage.put("t/1", "Title", "DONE")
    job = stage.job("t/1", "build", "Developer", "builder", 60, took=30)
    folder = Folder(stage.project.job(job))
    log = Log(folder)
    for turn in range(4):  # the same call each time, of several lines and too long for its event
        log.note(("tool", "Bash cat <<END\n\n" + "word " * 100 + "\nEND"))
        log.note(("result", f"answer {turn}."))
        log.output(["filler"] * 80)
    log.flush()
    events = [Event(**json.loads(line)) for line in folder.events.read_text().splitlines()]
    jobs.progress(stage.store, *jobs.of_run(stage.store, "t/1"), events, 0)
    async with watching(stage) as person:
        await person.press("t")
        await person.sees("Bash cat")
        await person.press("G", "k", "k", "enter")
        await person.sees("Bash cat <<END", "answer 1.")
        await person.press("escape", "j", "enter")  # the trace kept its place
        await person.sees("Bash cat <<END", "answer 2.")
        await person.press("t", "escape")
        await person.sees("2 Seats")


async def test_a_ready_ticket_says_that_its_target_is_not_started(tmp_path):
    stage = Stage(tmp_path)
    stage.put("other/1", "Title", None, state="received")
    stage.say()
    async with watching(stage) as person:
        await person.sees("built once you start its target, other")
        stage.say(targets=["other"])
        await person.sees("a free lane")
        assert "start its target" not in person.text


async def test_a_ticket_that_a_task_queued_needs_no_start(tmp_path):
    stage = Stage(tmp_path)
    stage.put("other/1", "Title", None, state="received")
    stage.change("other/1", data={"chain": ["implement"]})
    stage.say()
    async with watching(stage) as person:
        await person.sees("a free lane")
        assert "start its target" not in person.text
