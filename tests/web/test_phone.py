"""Real Chromium at 390×844. With ALF_TEST_PICTURES set to a folder, it leaves screenshots there."""

import pytest

from tests.support.factory import TARGET
from tests.support.planning import OPINION, SETTLED, calls, plan, question, spec, ticket, triage
from tests.support.serving import PHONE, serving, visiting

pytestmark = pytest.mark.real


def test_a_phone_answers_and_approves_a_plan(factory):
    slices = plan(ticket(1, covers=[1, 2], what="\n\n".join(f"Step {each} of many." for each in range(30))))
    factory.script("planner", "any", triage(), question(), SETTLED, spec(), slices)
    factory.script("critic", "any", OPINION)
    factory.alf("plan", "Let members export their loans", expect=3)
    with serving(factory) as served, visiting(served.link, PHONE) as phone:
        phone.sees("Which file format?", "attached")
        phone.picture("1-question")
        phone.decides(" answer ", lambda: "Something else" in phone.text)
        phone.picture("2-choices")
        phone.taps("Something else")
        phone.page.get_by_label("Your text").tap()
        phone.page.keyboard.type("Tabs, à la 表x")
        phone.page.keyboard.press("Backspace")
        phone.until(lambda: "› Tabs, à la 表" in phone.text and "表x" not in phone.text)
        phone.picture("3-typing")
        phone.page.get_by_role("button", name="Send").tap()

        phone.sees("Approve this spec?")
        assert "Tabs, à la 表" in calls(factory, "planner")[2]["prompt"]
        phone.page.get_by_label("Your text").wait_for(state="hidden")
        phone.decides(" approve ", lambda: len(calls(factory, "planner")) == 5)

        phone.sees("Approve this plan")
        phone.taps(" open ")
        phone.sees("1 ticket ready", "Thin slices.")
        phone.picture("4-plan")
        phone.swipes_up()
        phone.until(lambda: "Thin slices." not in phone.text)
        assert not calls(factory, "developer")
        phone.decides(" approve ", lambda: calls(factory, "developer"))
        phone.sees("DONE")
        phone.picture("5-drafted")
        assert phone.faults == [] and [url for url in phone.asked if not url.startswith(served.link)] == []
        assert not phone.page.context.cookies()


def test_a_phone_unparks_a_lane(factory):
    factory.ticket(1)
    factory.script("developer", 1, {"write": {"t1.txt": "1\n", "broken": ""}})
    assert factory.run(expect=3)["1"].flag == "PARK"
    factory.script("developer", 1, {"write": {"broken": None}})
    with serving(factory, TARGET) as served, visiting(served.link, PHONE) as phone:
        phone.sees("PARK", "attached")
        phone.picture("6-parked")
        phone.decides("  retry  ", lambda: factory.flags()["1"] != "PARK")
        phone.sees("DONE")
        phone.taps("Tasks")
        phone.sees("explore", "start it now")
        phone.picture("7-tasks")
        phone.taps("commands")
        phone.sees("type to search")
        phone.picture("8-commands")
        phone.page.touchscreen.tap(195, 820)  # outside it
        phone.until(lambda: "type to search" not in phone.text)
