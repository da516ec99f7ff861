"""The stats screen. After a change that is meant, run this with --snapshot-update and read the difference."""

import threading
import time

import pytest

from alf_tui.store import runs, stats
from alf_tui.store.runs import Note
from screens import words
from tests.screens import scene
from tests.screens.driving import LARGE, SMALL, running, watching
from tests.screens.test_snapshots import Text, pictured
from tests.support import past


@pytest.fixture
def month(tmp_path, monkeypatch):
    monkeypatch.setattr(words, "now", lambda: scene.NOW)
    monkeypatch.setattr(time, "localtime", time.gmtime)
    stage = scene.Stage(tmp_path)
    past.month(stage.store, 60, scene.NOW)
    return stage


@pytest.mark.parametrize("size", [SMALL, LARGE], ids=["80x24", "160x48"])
async def test_appearance(month, snapshot, size):
    async with watching(month, size) as person:
        await person.press("3")
        await person.sees("a merged ticket")
        # The header and the footer are pictured with the other screens.
        assert pictured(person).partition("\n")[2].rpartition("╯")[0] == snapshot.use_extension(Text)
        await person.press("G")
        await person.sees("FIRST TIME", "CORRECTED")


async def test_keys_work_while_it_counts(month, monkeypatch):
    read, release = stats.read, threading.Event()
    monkeypatch.setattr(stats, "read", lambda *given: release.wait(60) and read(*given))
    async with watching(month) as person:
        try:
            await person.press("3", "3")
            await person.sees("Counting…")
            await person.press("escape")
            await person.sees("Export step")
        finally:
            release.set()


async def test_it_follows_the_store_and_a_leak_stays_text(month):
    async with watching(month) as person:
        await person.press("3")
        await person.sees("Leaks by stage")
        runs.save(month.store, [], [Note("verify/1", "leak", "judge", "QA: [bold]Off\x1b[2J fails: {0}")])
        month.say(drafted=1)
        await person.sees_row("│ qa ")
        await person.press("enter")
        await person.sees("a check failed")
        await person.press("G")
        await person.sees("the Verifier found a fault", "verify/1 [bold]Off\\x1b[2J fails: {0}")


async def test_a_key_has_an_agent_propose_changes(factory):
    factory.ticket(1).write_text("# Vague\n")
    factory.script("retro", "any", {"write": {".alf/prompts/also-plan.md": "Give criteria.\n"}})
    async with running(factory) as person:
        await person.sees_row("PARK", "Vague")
        await person.press("3")
        await person.sees_row("ticket", "not_ready")
        await person.press("I")
        await person.sees("Have an agent act on the retro?")
        await person.decides("y")
        await person.press("1")
        await person.sees_row("DONE", "Retro")
        await person.press("3", "I")
        await person.sees("is still open")
