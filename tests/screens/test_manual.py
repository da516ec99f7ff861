from collections import Counter

import pytest

from screens import catalogue
from screens.actions import actions_of
from tests.screens import manual


async def test_the_screenshot_is_of_the_app_as_it_is(stage):
    same = await manual.screenshot(stage) == manual.BOARD.read_text()
    assert same, "Run `make screenshot`."


def test_the_key_reference_is_of_the_app_as_it_is():
    assert manual.keys() == manual.KEYS.read_text(), "Run `make screenshot`."


@pytest.mark.parametrize("name", catalogue.NAMES)
def test_no_key_does_two_things_on_a_screen(name):
    screen = catalogue.screen_class(name)
    uses = Counter(key for each in actions_of(screen).values() for key in each.keys)
    assert [key for key, count in uses.items() if count > 1] == []
    assert set(screen.HINTS) <= set(actions_of(screen))
