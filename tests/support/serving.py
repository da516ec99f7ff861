"""`alf-tui serve` on loopback, and real Chromium as a phone."""

import json
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pyte
from playwright.sync_api import sync_playwright

from tests.support.factory import ALF, eventually
from tests.support.machine import OUTER, system

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
DESK = {"viewport": {"width": 1280, "height": 800}}
PATIENCE = 90  # seconds
GLANCE = 0.7  # for which the app ignores a decision on a row that has just changed


class Served:
    def __init__(self, factory, process, log):
        self.process, self.log = process, log
        eventually(lambda: "Serving on" in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        self.link = factory.alf("serve", "--link").stdout.strip()
        self.origin, self.token = self.link.rstrip("/").rsplit("/", 1)


@contextmanager
def serving(factory, *words):
    log = factory.stage / "serve.log"
    with log.open("w") as out:
        command = [ALF, "serve", "--port", "0", *words]
        process = subprocess.Popen(
            command, cwd=factory.repo, stdin=subprocess.DEVNULL, stdout=out, stderr=out
        )
    try:
        yield Served(factory, process, log)
    finally:
        process.kill()
        process.wait()
    assert "Traceback" not in log.read_text(), log.read_text()


class Visitor:
    """The page draws on a canvas, so its text is read by playing its socket's frames on a second terminal."""

    def __init__(self, page):
        self.page, self.asked, self.faults = page, [], []
        self._written = b""  # since the last tap: a message stays on the screen only for a while
        self._screen = pyte.Screen(80, 24)
        self._stream = pyte.ByteStream(self._screen)
        page.set_default_timeout(PATIENCE * 1000)
        page.on("request", lambda request: self.asked.append(request.url))
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", lambda said: said.type == "error" and self.faults.append(said.text))
        page.on("websocket", self._listen)

    def _listen(self, socket):
        def sent(frame):
            kind, *rest = json.loads(frame)
            if kind == "resize":
                self._screen.resize(rest[0]["height"], rest[0]["width"])

        def received(frame):
            if isinstance(frame, bytes):
                self._written += frame
                self._stream.feed(frame)

        self._screen.reset()
        socket.on("framesent", sent)
        socket.on("framereceived", received)

    @property
    def text(self):
        return "\n".join(self._screen.display)

    def until(self, holds):
        deadline = time.monotonic() + PATIENCE
        while not (result := holds()):
            assert time.monotonic() < deadline, f"It never happened. {self.faults}\n{self.text}"
            self.page.wait_for_timeout(50)
        return result

    def sees(self, *texts):
        self.until(lambda: all(text in self.text for text in texts))

    def was_told(self, text):
        return text.encode() in self._written

    def _place(self, text):
        """The lowest one, which is the button if there is one."""
        found = [(line.index(text), y) for y, line in enumerate(self._screen.display) if text in line]
        return found[-1] if found else None

    def taps(self, text):
        def steady():
            before = self._place(text)
            self.page.wait_for_timeout(GLANCE * 1000)
            return before == self._place(text) and before

        x, y = self.until(steady)
        self._written = b""
        box = self.page.locator(".xterm-screen").bounding_box()
        self.page.touchscreen.tap(
            box["x"] + (x + len(text) / 2) * box["width"] / self._screen.columns,
            box["y"] + (y + 0.5) * box["height"] / self._screen.lines,
        )

    def decides(self, text, then):
        """As a person does, tap again if the row had only just changed, or if nothing at all happens."""
        again = ("only just changed", "Refused")
        for _ in range(8):
            self.taps(text)
            bored = time.monotonic() + PATIENCE / 4
            self.until(lambda at=bored: then() or any(map(self.was_told, again)) or time.monotonic() > at)
            if then():
                return
            self.until(lambda: not any(each in self.text for each in again))
        raise AssertionError(f"Tapping {text!r} does nothing.\n{self.text}")

    def swipes_up(self):
        session = self.page.context.new_cdp_session(self.page)
        for kind, y in [("touchStart", 600), *(("touchMove", y) for y in range(550, 150, -50))]:
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": 200, "y": y}]})
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def picture(self, name):
        if folder := OUTER.get("ALF_TEST_PICTURES"):
            self.page.wait_for_timeout(500)
            self.page.screenshot(path=Path(folder, f"{name}.png"))


@contextmanager
def visiting(link, device):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=system("chromium"), args=["--disable-gpu"], timeout=PATIENCE * 1000
        )
        try:
            visitor = Visitor(browser.new_context(**device).new_page())
            visitor.page.goto(link)
            yield visitor
        finally:
            browser.close()
