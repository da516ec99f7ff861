"""Clearing what needs the person, by key presses, against the real engine."""

import pytest

from alf_tui.engine.workflow import Start
from alf_tui.parts import Parts
from alf_tui.store import history, runs
from tests.engine.test_own_workflows import INTERVIEW, Notes, engine
from tests.screens.driving import SMALL, running, using
from tests.support.factory import finding, found

FIXED = {"write": {"t1.txt": "1\nfixed\n"}}


@pytest.fixture
def parked(factory):
    """A Critical finding survives round two. The next review is clean."""
    factory.ticket(1)
    factory.script("developer", 1, {}, {"write": {"t1.txt": "1\nnot yet\n"}}, FIXED)
    factory.script("reviewer", 1, found(finding()), found(finding()), {})
    factory.configure(agents={**factory.config["agents"], "spare": factory.agent("spare", "initech")})
    return factory


def drafted(factory, path="t1.txt"):
    return factory.git("show", f"{factory.rows()['1'].card.branch}:{path}")


async def test_retry(parked):
    async with running(parked) as person:
        await person.sees("critical_survived", "A critical fault.", "1 needs you")
        await person.decides("r")
        await person.sees_row("DONE", "File 1")
    assert drafted(parked) == "1\nfixed"


async def test_retry_with_a_note(parked):
    async with running(parked) as person:
        await person.sees_row("PARK", "File 1")
        await person.decides("R", *"Use [b]Decimal", "enter")
        await person.sees_row("DONE", "File 1")
    assert "Use [b]Decimal" in parked.calls("developer", 1)[-1]["prompt"]


async def test_hand_it_to_another_agent(parked):
    async with running(parked) as person:
        await person.sees_row("PARK", "File 1")
        await person.decides("h", "j", "enter")  # it starts past the agent that parked it
        await person.sees_row("DONE", "File 1")
    assert parked.calls("developer", 1)[-1]["agent"] == "spare"


async def test_ship_it_with_its_findings_listed(parked):
    async with running(parked) as person:
        await person.sees_row("PARK", "File 1")
        await person.decides("S", "y")
        await person.sees_row("DONE", "File 1")
        await person.sees("for you to judge")
    assert drafted(parked) == "1\nnot yet"
    assert "A critical fault." in parked.body(1)


async def test_cancel(parked):
    async with running(parked) as person:
        await person.sees_row("PARK", "File 1")
        await person.decides("x", "y")
        await person.sees_row("SKIP", "File 1")
    assert parked.branches() == []


async def test_take_over_in_a_shell_and_hand_back(parked, program):
    program(
        "SHELL",
        "grep -q 'not yet' t1.txt\necho mine > t1.txt\ngit commit -qam 'By hand'\necho left > more.txt",
    )
    async with running(parked) as person:
        await person.sees_row("PARK", "File 1")
        await person.decides("!")
        await person.sees("Hand it back?")
        await person.press("y")
        await person.sees_row("DONE", "File 1")
    assert (drafted(parked), drafted(parked, "more.txt")) == ("mine", "left")
    assert (len(parked.calls("developer", 1)), len(parked.calls("reviewer", 1))) == (2, 3)


async def test_work_that_is_not_handed_back_is_there_next_time(parked, program):
    program("SHELL", "echo again >> more.txt")
    async with running(parked) as person:
        await person.sees_row("PARK", "File 1")
        for answer in "ny":
            await person.decides("!")
            await person.sees("Hand it back?")
            await person.press(answer)
        await person.sees_row("DONE", "File 1")
    assert drafted(parked, "more.txt") == "again\nagain"


async def test_adopt_a_branch(parked):
    parked.git("branch", "mine", parked.git("commit-tree", "HEAD^{tree}", "-p", "HEAD", "-m", "By hand"))
    parked.ticket(2, 1)
    async with running(parked) as person:
        await person.sees_row("PARK", "File 1")
        await person.decides("A", *"mine", "enter")
        await person.sees_row("DONE", "File 2")
    assert parked.rows()["2"].card.base == "mine"


async def test_editing_a_refused_ticket_runs_the_gate_again(factory, program, monkeypatch):
    path = factory.ticket(1, what="TBD")
    path.rename(path.with_name("01-it's $(odd) name.md"))
    program("EDITOR", 'test "$1" = --wait\nsed s/TBD/Write\\ it./ "$2" > "$0.new"\ncat "$0.new" > "$2"')
    monkeypatch.setenv("EDITOR", f"{factory.repo.parent}/editor --wait")
    async with running(factory) as person:
        await person.sees("not_ready")
        await person.decides("e")
        await person.sees_row("DONE", "File 1")


async def test_a_missing_editor_is_named(factory, monkeypatch):
    factory.ticket(1, what="TBD")
    monkeypatch.setenv("EDITOR", "no-such-editor")
    async with running(factory) as person:
        await person.sees("not_ready")
        await person.decides("e")
        await person.sees("Set $EDITOR")


async def test_find_what_needs_you_by_filter_key_palette_and_mouse(factory):
    factory.ticket(1)
    factory.ticket(2, what="TBD")
    factory.ticket(3, what="TBD")
    async with running(factory, size=SMALL) as person:
        await person.sees("2 need you · 1 done")
        await person.press("/", *"done", "enter")
        await person.sees("1 of 3")
        await person.press("r")
        await person.sees("Retry: work/1 is not parked.")
        await person.press(" ")
        assert "File 2" in person.selected
        await person.decides(":", *"cancel", "enter", "y")
        await person.sees_row("SKIP", "File 2")
        await person.clicks("File 3")
        await person.decides()
        await person.clicks("x cancel")
        await person.clicks("Yes, cancel it")
        await person.sees_row("SKIP", "File 3")


async def test_the_questions_of_a_workflow_that_no_screen_knows(factory):
    class Interviewing(Parts):
        def engine(self, options):
            return engine(
                factory, [INTERVIEW], [Start("interview", "talk/1", Notes(title="Talk"))], stay=True
            )

    async with using(factory.project, parts=Interviewing(factory.project)) as person:
        for number, keys in enumerate((["1"], ["w", *"my own words", "enter"], ["2"]), 1):
            await person.sees(f"Question {number}?")
            await person.decides("w", *keys)
        await person.sees_row("DONE", "Talk")
    assert runs.load(factory.store)["talk/1"].data["lines"] == ["go", "my own words", "stop"]


PLAN = """\
# Two files

## Task 1: First file

**What to build:** Write file 1.

**Blocked by:** None

- [ ] It is there

## Task 2: Second file

**What to build:** Write file 2.

**Blocked by:** Task 1

- [ ] It is there
"""


@pytest.fixture
def plan(factory):
    factory.write({".scratch/work/plan.md": PLAN})
    return ".scratch/work/plan.md"


async def test_read_a_plan_and_approve_it(factory, plan):
    async with running(factory, plan) as person:
        await person.sees_row("ASK", "Two files")
        await person.press("enter")
        await person.sees("2 tickets ready", "● 2 Second file  after 1", "Write file 2.")
        assert factory.calls("developer", 1) == []
        await person.decides("a")
        await person.sees_row("DONE", "└ 2 Second file")


async def test_a_plan_is_sent_back_edited_and_asks_again(factory, plan, program):
    program("EDITOR", 'sed "s/Write file 2./TBD/" "$1" > "$0.new"\ncat "$0.new" > "$1"')
    async with running(factory, plan) as person:
        await person.sees_row("ASK", "Two files")
        await person.decides("enter", "b", *"Too big", "enter")
        await person.sees("plan sent back")
        assert "Too big" in (factory.repo / plan).read_text()
        await person.decides("e")
        await person.sees("The plan has changed", "1 refused", "✗", "plan to approve")
        assert factory.calls("developer", 1) == []


async def test_an_approval_is_not_for_a_plan_that_changed_unseen(factory, plan):
    async with running(factory, plan) as person:
        await person.sees_row("ASK", "Two files")
        await person.decides("enter")
        factory.write({plan: PLAN.replace("Write file 1.", "Delete everything.")})
        await person.press("a")
        await person.until(lambda: "Delete" in history.artefact(factory.store, "plan/plan", "plan.json"))
        await person.sees_row("ASK", "Two files")
        await person.press("P")
        await person.sees("Delete everything.", "plan to approve")
        assert factory.calls("developer", 1) == []
