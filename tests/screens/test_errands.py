"""Requests, repairs, notes, sweeps and reviews, by key presses, against the real engine."""

from alf_tui.store import notes
from tests.screens.driving import SMALL, running
from tests.support.factory import finding, found
from tests.support.planning import OPINION, SETTLED, calls, plan, question, spec, ticket, triage

BECAUSE = {"say": {"verdicts": [{"thread": 1, "kind": "question", "reply": "Because of the header."}]}}


async def test_from_a_request_to_drafts_through_a_question_a_rejected_plan_and_an_approval(factory):
    whole = plan(ticket(1, covers=[1, 2]))
    factory.script("planner", "any", triage(), question(), SETTLED, spec(), whole, plan())
    factory.script("critic", "any", OPINION)
    async with running(factory, None, SMALL) as person:
        await person.sees("n takes a request", "● running")
        await person.press("n", *"prd.md", "enter")
        await person.sees("There is no file prd.md")
        factory.write({"prd.md": "Let members export their loans"})
        await person.press("n", "enter")
        await person.sees("Which file format?")
        await person.press("enter")
        await person.sees("• Recommended: CSV.", "Let members export their loans")
        await person.decides("w", "2", "escape")
        await person.sees("Approve this spec?")
        await person.press("enter")
        await person.sees("Spec · Export", "It has a total", "File format: JSON.")
        await person.decides("a")
        await person.sees("Approve this plan of 1 ticket")
        await person.press("enter")
        await person.sees("1 ticket ready", "README.md has a table.")
        await person.decides("b", *"Split it", "enter")
        await person.sees("2 tickets ready", "What changes", "plan to approve")
        assert "Split it" in calls(factory, "planner")[-1]["prompt"] and not calls(factory, "developer")
        await person.decides("a")
        await person.sees_row("DONE", "Part A")
        await person.sees_row("DONE", "Part B")


async def test_a_refused_ticket_is_repaired(factory):
    path = factory.ticket(1, what="TBD")
    mended = path.read_text().replace("TBD", "Write one file.")
    factory.script("planner", "any", {"say": {"tickets": [{"id": "1", "text": mended}]}})
    async with running(factory) as person:
        await person.sees("F repair")
        await person.decides("F")
        await person.sees_row("ASK", "Repair of 1")
        await person.decides("F")
        await person.sees("is under way")
        await person.press("space", "enter")
        await person.sees("What changes", "- **What to build:** TBD", "+ **What to build:** Write one file.")
        assert "TBD" in path.read_text()
        await person.decides("a")
        await person.sees_row("DONE", "File 1")


async def test_a_note_is_left_at_a_line_and_its_reply_shows_there(factory):
    factory.ticket(1)
    factory.script("developer", 1, {"write": {"t1.txt": "one\ntwo\nthree\n"}})
    factory.script("guardian", "any", BECAUSE)
    async with running(factory, size=SMALL) as person:
        await person.sees_row("DONE", "File 1")
        await person.press("d", "right", "m", "2", "enter", *"Why two?", "enter")
        await person.sees("Because of the header.")
        at = next(y for y, line in enumerate(person.lines) if "2 + two" in line)
        expected = ["Your note", "Why two?", "Reply", "Because of the header.", "3 + three"]
        assert all(text in line for text, line in zip(expected, person.lines[at + 1 :], strict=False))
        await person.press("left", "m", *"And overall?", "enter")
        await person.sees("And overall?", "Because of the header.", "Built ticket 1.")
    left = notes.of(factory.store, factory.rows()["1"].card.pr)
    assert [(note.file, note.line) for note in left] == [("t1.txt", 2), (None, None)]


async def test_a_sweep_is_asked_for(factory):
    factory.ticket(1)
    draft = factory.run()["1"].card.pr
    factory.script("guardian", "any", BECAUSE)
    async with running(factory, None) as person:
        await person.sees("● running")
        await person.press("W")
        await person.sees("nothing to sweep")
        notes.add(factory.store, draft, "Why?")
        await person.press("W")
        await person.sees(": swept")
    assert list(notes.of(factory.store, draft)[0].replies.values()) == ["Because of the header."]


async def test_a_pull_request_is_reviewed_and_the_review_is_read(factory):
    factory.git("switch", "-qc", "feature")
    factory.commit({"t1.txt": "1\n"}, "Add a number")
    factory.git("switch", "-q", "main")
    factory.script("reviewer", "any", found(finding()))
    async with running(factory, None) as person:
        await person.sees("● running")
        await person.press("V", *"features", "enter")
        await person.sees("There is no branch features")
        await person.press("V", "backspace", "enter")
        await person.sees("v reads the reviews")
        await person.press("v")
        await person.sees("Review of feature", "A critical fault.")
