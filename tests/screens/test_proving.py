"""The Verifier and a preview, by key presses, against the real engine."""

import re

import pytest

from tests.screens.driving import SMALL, running
from tests.support.shop import Shop, get


@pytest.fixture
def shop(tmp_path):
    made = Shop(tmp_path)
    yield made
    made.end_jobs()


async def test_the_offer_is_taken_up_and_a_failed_cell_opens_its_evidence(shop):
    async with running(shop, size=SMALL) as person:
        await person.sees_row("READY", "all drafted: verify?")
        await person.goes_to("verify")
        await person.sees("Y verify")
        await person.press("Y")
        await person.sees_row("ASK", "verify-fix-1")
        await person.sees_row("WAIT", "FAIL in 1 of 4")
        await person.press("enter")
        await person.sees("Failed: FAIL in 1 of 4 cells", "the plan stage should have caught it", "filed as")
        await person.sees_row("Print a receipt", "[FAIL]", "PASS")
        await person.press("enter")
        await person.sees("esc close", "GET /receipt", "TypeError")
        await person.press("escape", "right", "up")
        await person.sees("PASS · journey 1 · COUPONS on", '"total": 90')
        await person.press("n")
        await person.sees("FAIL · journey 2 · COUPONS off")


async def test_one_key_starts_and_stops_a_preview_and_quitting_ends_it(shop):
    async with running(shop) as person:
        await person.sees("all drafted")
        await person.goes_to("Receipts")
        await person.sees("O preview")
        await person.press("O")
        await person.sees("O stop the preview", "preview http://127.0.0.1:")
        assert get(re.search(r"preview (http://[\d.:]+)", person.text)[1], "/receipt")[0] == 200
        await person.press("O")
        await person.sees("O preview")
        await person.until(shop.is_quiet)
        await person.press("O")
        await person.sees("preview http://127.0.0.1:")
        await person.press("q")
        await person.until(lambda: person.app._exit)
    assert shop.is_quiet()


async def test_without_configuration_the_keys_are_not_suggested_and_name_the_remedy(factory):
    factory.ticket(1)
    async with running(factory) as person:
        await person.sees_row("DONE", "File 1")
        await person.sees("d read the draft")
        assert "preview" not in person.text and "verify" not in person.text
        await person.press("O")
        await person.sees("No preview is configured")
        await person.press("Y")
        await person.sees("Add `verify: {start: COMMAND}`")
