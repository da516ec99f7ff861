"""Real Chromium, with a keyboard."""

import pytest

from tests.support.factory import eventually
from tests.support.serving import DESK, serving, visiting

pytestmark = pytest.mark.real


def test_a_desk_has_keys_but_no_editor_and_leaving_does_not_stop_the_line(factory):
    with serving(factory) as served, visiting(served.link, DESK) as desk:
        desk.sees("Nothing is on the line yet", "attached")
        desk.until(lambda: desk.page.evaluate("document.activeElement.tagName") == "TEXTAREA")
        desk.page.keyboard.press("C")
        desk.until(lambda: desk.was_told("it needs a terminal"))
        desk.picture("9-desk")
        desk.page.keyboard.press("q")
        desk.page.get_by_role("button", name="Attach again").click()
        desk.page.wait_for_selector("body.-first-byte:not(.-closed)")
        desk.sees("attached")
        assert factory.board().line.pid == served.process.pid
        served.process.terminate()
        eventually(lambda: served.process.poll() is not None)
        assert served.process.returncode == 130
        desk.page.get_by_role("button", name="Attach again").wait_for()
