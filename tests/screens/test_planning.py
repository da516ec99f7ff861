"""Reading a spec, a plan and a question, on a store that the test writes."""

import json

import pytest

from alf_tui.store import history, signals
from tests.screens.driving import LARGE, SMALL, watching
from tests.screens.scene import REVISED, SPEC

KEY = "export/plan"


@pytest.mark.parametrize("size", [SMALL, LARGE])
async def test_a_spec_reads_as_a_spec(stage, size):
    stage.artefact(KEY, "plan.json", SPEC)
    async with watching(stage, size) as person:
        await person.press("j")
        await person.sees("Customers get their export by mail.", "P read the spec")
        await person.press("enter")
        await person.sees("Spec · Scheduled exports · high risk", "P Spec", "A schedule is daily or weekly")
        assert "ticket" not in person.text and person.text.count("╭") == 1


@pytest.mark.parametrize("keys", [["j"], ["j", "enter"]], ids=["pane", "screen"])
async def test_a_revised_plan_shows_its_changes_flags_and_second_opinion(stage, keys):
    plan = json.loads(history.artefact(stage.store, KEY, "plan.json"))
    stage.artefact(KEY, "plan.json", plan | REVISED)
    async with watching(stage) as person:
        await person.press(*keys)
        await person.sees("- A schedule is daily ", "+ A schedule is daily or weekly", "Never send twice")
        signs = {part.style.color for part in person.segments if part.text in ("+ ", "- ")}
        assert len(signs) == 2 and "@@" not in person.text
        await person.press("tab", *"jjjj")
        await person.sees("▲ Tickets 2 and 3 are unordered", "Second opinion", "Reuse: shop/mail.py")


async def test_a_long_question_opens_over_an_older_plan_and_all_of_it_can_be_read(stage):
    why = "\n".join(f"Reason {number} of thirty." for number in range(1, 31))
    long = "Send it " + "again and " * 12 + "then give up."
    asks = {"question": f"Retry a mail?\n\n{why}\n\nRecommended: {long}", "choices": [long, "Never."]}
    stage.put(KEY, "Scheduled exports", "ASK", "to decide", card=asks, accepts=["answer", "cancel"])
    async with watching(stage, SMALL) as person:
        await person.press("j", "enter")
        await person.sees("Retry a mail?", "Reason 1 of")
        assert "Never send twice" not in person.text
        await person.press("G")
        await person.sees("Reason 30 of", "• Recommended: Send it", "• Never.")
        assert person.text.count("Recommended") == 1
        await person.decides("w")
        await person.sees(
            "Retry a mail?", "1  Recommended: Send it", "then give up.", "2  Never.", "0 lines above"
        )
        await person.press(*["pagedown"] * 5)
        await person.sees(", 0 below", "Reason 30 of", "2  Never.")
        await person.press("down", "enter")
        assert [signal.payload for signal in signals.pending(stage.store)] == [{"text": "Never."}]


async def test_a_small_terminal_says_when_the_second_opinion_goes_on_below(stage):
    plan = json.loads(history.artefact(stage.store, KEY, "plan.json"))
    stage.artefact(KEY, "plan.json", plan | REVISED)
    async with watching(stage, SMALL) as person:
        await person.press("j", "enter")
        await person.sees("are unordered", "↓ more: tab", "+ A schedule is daily or weekly")
        await person.press("tab", "G")
        await person.sees("already retries")
        assert "↓ more" not in person.text
