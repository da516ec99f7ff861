"""Makes docs/board.svg, and the key reference at the end of docs/keys.md. `make screenshot` runs this."""

import asyncio
import os
import tempfile
import time
from pathlib import Path

from screens import catalogue, words
from screens.actions import actions_of, shown
from screens.triage import DECIDE, READ, Triage
from screens.view import ANYWHERE, MOVE
from tests.screens import picture, scene
from tests.screens.driving import watching
from tests.support.machine import ROOT, bare_environment

BOARD, KEYS = ROOT / "docs/board.svg", ROOT / "docs/keys.md"
MARK = "<!-- The rest is made by `make screenshot`, from the screens' own declarations. -->\n"


async def screenshot(stage):
    async with watching(stage, (132, 31)) as person:
        await person.pilot.pause()
        return picture.svg(person.app)


def table(actions):
    rows = [
        f"| {' '.join(f'`{shown(key)}`' for key in each.keys)} | {each.label} | {each.does} | `{each.name}` |"
        for each in actions
    ]
    return "\n".join(
        ["| key | command | what it does | name in keys.yaml |", "| --- | --- | --- | --- |", *rows]
    )


def keys():
    shared = actions_of(Triage).values()
    parts = ["## Keys that screens share"]
    for group in (DECIDE, READ, MOVE, ANYWHERE):
        parts += [f"### {group}", table([each for each in shared if each.group == group])]
    parts.append("## Screens")
    for name in catalogue.NAMES:
        screen = catalogue.screen_class(name)
        own = [each for each in actions_of(screen).values() if each not in shared]
        parts += [f"### {name.capitalize()}", screen.__doc__, *[table(own)] * bool(own)]
    return KEYS.read_text().partition(MARK)[0] + MARK + "".join(f"\n{part}\n" for part in parts)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.clear()
        os.environ |= bare_environment(folder)
        words.now, time.localtime = lambda: scene.NOW, time.gmtime
        BOARD.write_text(asyncio.run(screenshot(scene.afternoon(Path(folder)))))
    KEYS.write_text(keys())
