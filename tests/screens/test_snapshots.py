"""Appearance. After a change that is meant, run this file with --snapshot-update and read the difference."""

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from screens import preferences
from screens import seats as seats_screen
from tests.screens.driving import LARGE, SMALL, watching
from tests.screens.scene import Stage

WAYS = {
    "board": [],
    "board-live": ["j", "j", "j"],
    "board-stack": ["G", "k"],
    "ticket": ["enter"],
    "plan": ["j", "enter"],
    "log": ["j", "j", "j", "enter"],
    "trace": ["t"],
    "draft": ["G", "k", "enter"],
    "diff": ["G", "k", "enter", "right"],
    "seats": ["2"],
    "help": ["?"],
    "quit": ["q"],
}
sizes = pytest.mark.parametrize("size", [SMALL, LARGE], ids=["80x24", "160x48"])


class Text(SingleFileSnapshotExtension):
    file_extension = "txt"
    _write_mode = WriteMode.TEXT


def pictured(person):
    return "".join(f"{line.rstrip()}\n" for line in person.lines)


@sizes
@pytest.mark.parametrize("name", WAYS)
async def test_screen(stage, snapshot, monkeypatch, name, size):
    monkeypatch.setattr(preferences, "keys_file", lambda: preferences.Path("~/.config/alf-tui/keys.yaml"))
    sample = seats_screen.Sample(True, 0, 0, 212_000_000, 0.37)
    monkeypatch.setattr(seats_screen.SeatsScreen, "_sample", lambda self, job: sample)
    async with watching(stage, size) as person:
        await person.press(*WAYS[name])
        await person.sees("37%" if name == "seats" else "╭")
        await person.pilot.pause()
        assert pictured(person) == snapshot.use_extension(Text)


@pytest.mark.parametrize("name", ["board", "ticket", "plan", "quit"])
async def test_phone(stage, snapshot, name):
    async with watching(stage, (50, 46)) as person:
        await person.press(*WAYS[name])
        await person.sees("commands")
        await person.pilot.pause()
        assert pictured(person) == snapshot.use_extension(Text)


@sizes
async def test_empty_board(tmp_path, snapshot, size):
    async with watching(Stage(tmp_path), size) as person:
        assert pictured(person) == snapshot.use_extension(Text)
