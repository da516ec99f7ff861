"""Starting, pausing and leaving the line, by key presses, against the real engine."""

import subprocess

import pytest

from alf_tui.store import jobs
from seats.jobs.job import Job
from tests.screens.driving import SMALL, running
from tests.support.factory import TARGET


def alive(factory):
    return [job for job in jobs.unended(factory.store) if Job(factory.project.job(job.id)).alive()]


async def test_pick_a_target_see_what_is_refused_and_start_it(factory):
    factory.ticket(1)
    factory.ticket(2, what="TBD")
    async with running(factory, None, SMALL) as person:
        await person.sees("Nothing is on the line yet", "● running")
        await person.press("s")
        await person.sees(TARGET)
        await person.press(*"nowhere", "enter")
        await person.until(lambda: "Reading…" not in person.text and "nowhere" in person.text)
        await person.press("enter")
        await person.sees("Start it: it has not been read")
        await person.press("escape", "s")
        await person.sees(TARGET)
        await person.press("enter")
        await person.sees("1 ticket ready · 1 refused", "✗", "TBD")
        assert factory.rows() == {}
        await person.press("enter")
        await person.sees_row("DONE", "File 1")
        await person.sees_row("PARK", "File 2")


async def test_pause_and_resume(factory):
    factory.ticket(1)
    factory.ticket(2, 1)
    factory.script("developer", 1, {"until": "built"})
    async with running(factory) as person:
        await person.sees_row("LANE", "File 1")
        await person.press("p")
        await person.sees("‖ paused")
        factory.release("built")
        await person.sees_row("READY", "File 2", "paused")
        assert factory.calls("developer", 2) == []
        await person.press("p")
        await person.sees_row("DONE", "File 2")


@pytest.mark.parametrize(("key", "left"), [("l", 1), ("s", 0)])
async def test_quitting_with_a_live_lane_asks(factory, key, left):
    factory.ticket(1)
    factory.script("developer", 1, {"until": "built"})
    async with running(factory) as person:
        await person.sees("builder ▸")
        factory.reached("built")
        await person.press("q")
        await person.sees("Quit with 1 live worker?")
        await person.press(key)
        await person.until(lambda: person.app.return_code == 0)
    assert len(alive(factory)) == left
    factory.release("built")
    async with running(factory) as person:
        await person.sees_row("DONE", "File 1")
    assert len(factory.calls("developer", 1)) == 2 - left


async def test_a_second_app_attaches_and_takes_the_engine_over(factory):
    factory.ticket(1)
    factory.script("developer", 1, {"until": "built"})
    second = factory.ticket(2)
    with factory.running(target=f"{TARGET}/01-ticket.md") as first:
        factory.reached("built")
        async with running(factory, second) as person:
            await person.sees("● attached")
            await person.sees_row("DONE", "File 2")
            first.kill()
            await person.sees("● running")
            factory.release("built")
            await person.sees_row("DONE", "File 1")
    assert len(factory.calls("developer", 1)) == 1


async def test_an_attached_app_quits_at_once_and_the_line_goes_on(factory):
    factory.ticket(1)
    factory.script("developer", 1, {"until": "built"})
    with factory.running():
        factory.reached("built")
        async with running(factory, None) as person:
            await person.sees("● attached")
            await person.press("q")
            await person.until(lambda: person.app.return_code == 0)
        factory.release("built")
        factory.wait_for(1, "DONE")


async def test_a_failed_engine_is_shown_and_can_be_started_again(factory, monkeypatch):
    def fail(self):
        raise RuntimeError("[/x] broke")

    factory.ticket(1)
    with monkeypatch.context() as broken:
        broken.setattr("alf_tui.engine.engine.Engine._dispatch", fail)
        async with running(factory) as person:
            await person.sees("The engine failed. RuntimeError: [/x] broke", "■ stopped")
            await person.press("q")
            await person.until(lambda: person.app.return_code == 1)
        assert "in fail" in (factory.project.state / "failure.log").read_text()
        async with running(factory) as person:
            await person.sees("The engine failed")
            broken.undo()
            await person.press("ctrl+r")
            await person.sees_row("DONE", "File 1")
            assert "failed" not in person.text


async def test_a_target_started_from_the_screen_goes_on_after_a_restart(factory, monkeypatch):
    factory.ticket(1)
    async with running(factory, None) as person:
        await person.sees("● running")
        await person.press("p", "s", *TARGET, "enter")
        await person.sees("1 ticket ready")
        await person.press("enter")
        await person.sees_row("READY", "File 1", "paused")
        with monkeypatch.context() as broken:
            broken.setattr("alf_tui.engine.engine.Engine._dispatch", lambda self: 1 / 0)
            await person.sees("ZeroDivisionError")
        await person.press("ctrl+r")
        await person.sees_row("DONE", "File 1")


async def test_a_bad_configuration_is_mended_without_leaving(factory, program):
    factory.ticket(1)
    factory.configure(lanse=2)
    program("EDITOR", 'sed s/lanse/lanes/ "$1" > "$0.new"\ncat "$0.new" > "$1"')
    async with running(factory) as person:
        await person.sees("lanse", "■ stopped")
        await person.press("C")
        await person.sees_row("DONE", "File 1")


async def test_the_first_start_shows_what_it_found_and_writes_only_when_confirmed(
    factory, monkeypatch, tmp_path
):
    factory.project.config_file.unlink()
    factory.commit({"Makefile": "test:\n\ttrue\n"})
    tools = tmp_path / "bin"
    tools.mkdir()
    for name in ("git", "sh"):
        (tools / name).symlink_to(subprocess.getoutput(f"command -v {name}"))
    monkeypatch.setenv("PATH", str(tools))
    async with running(factory, None, SMALL) as person:
        await person.sees("First start", "No coding agent is installed", "make test", "local")
        await person.press("enter")
        await person.sees("mend what is in red first")
        (tools / "claude").write_text("#!/bin/sh\necho '{\"loggedIn\": true}'\n")
        (tools / "claude").chmod(0o755)
        await person.press("r")
        await person.sees_row("developer", "claude")
        assert not factory.project.config_file.exists()
        await person.press("enter")
        await person.sees("Nothing is on the line yet", "● running")
    assert "make test" in factory.project.config_file.read_text()


async def test_a_parked_rows_saved_work_is_read_as_a_diff(factory):
    factory.ticket(1)
    factory.script(
        "developer",
        1,
        {"write": {"half.txt": "half done\n"}, "say": {"status": "approach_wrong", "summary": "No."}},
    )
    async with running(factory) as person:
        await person.sees_row("PARK", "File 1")
        await person.sees("read the diff")
        await person.press("d")
        await person.sees_row("+ half done")
