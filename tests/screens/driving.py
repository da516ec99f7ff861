"""Using the app as a person does: press keys, and read what is on the screen."""

import asyncio
import threading
import time
from contextlib import asynccontextmanager

from textual import events
from textual._context import visible_screen_stack
from textual.keys import _character_to_key

from alf_tui.app import AlfApp
from alf_tui.engine.options import Options
from alf_tui.parts import Parts
from tests.support.factory import TARGET

SMALL, LARGE = (80, 24), (160, 48)


class StillEngine:
    """For tests that write the store themselves."""

    def __init__(self):
        self.stopped = threading.Event()
        self.workers = None

    def run(self):
        self.stopped.wait()

    def stop(self, workers):
        self.workers = workers
        self.stopped.set()


class Still(Parts):
    def engine(self, options):
        self.made = StillEngine()
        return self.made


def strips(app):
    """The screen, with what shows round a dialog."""
    token = visible_screen_stack.set(app._background_screens)
    try:
        return app.screen._compositor.render_strips()
    finally:
        visible_screen_stack.reset(token)


class Person:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def lines(self):
        return [strip.text for strip in strips(self.app)]

    @property
    def segments(self):
        return [segment for strip in strips(self.app) for segment in strip]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def selected(self):
        return next((line for line in self.lines if line.startswith("│▌")), "")

    async def press(self, *keys):
        """All at once, as from someone who types ahead."""
        for key in keys:
            single = len(key) == 1
            self.app.post_message(
                events.Key(_character_to_key(key) if single else key, key if single else None)
            )
        await self.settle()

    async def clicks(self, text, times=1):
        await self.sees(text)
        y, line = next((y, line) for y, line in enumerate(self.lines) if text in line)
        await self.pilot.click(offset=(line.index(text), y), times=times)
        await self.settle()

    async def settle(self):
        for _ in range(2):
            done = asyncio.Event()
            if self.app.is_running and not self.app._exit and self.app.call_later(done.set):
                await self.until(lambda: done.is_set() or self.app._exit)  # noqa: B023
            if not self.app._exit:
                await self.pilot.pause(0)

    async def until(self, holds, seconds=60):
        deadline = time.monotonic() + seconds
        while not holds():
            assert time.monotonic() < deadline, f"It never happened. The screen shows:\n{self.text}"
            await asyncio.sleep(0.01)

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.text for text in texts))

    async def sees_row(self, *texts):
        await self.until(lambda: any(all(text in line for text in texts) for line in self.lines))

    async def decides(self, *keys):
        """Press, having had the time to read the row."""
        self.app.look()
        await self.until(lambda: self.app.view.steady)
        await self.press(*keys)

    async def goes_to(self, title):
        await self.press("/", *title, "enter", "escape")
        assert title in self.selected


@asynccontextmanager
async def using(project, size=LARGE, parts=None, **options):
    app = AlfApp(project, Options(**options), parts)
    async with app.run_test(size=size) as pilot:
        person = Person(app, pilot)
        await person.settle()
        yield person


def running(factory, target=TARGET, size=LARGE):
    """The app with its real engine."""
    return using(factory.project, size, target=target and str(factory.repo / target))


def watching(stage, size=LARGE):
    return using(stage.project, size, Still(stage.project))
