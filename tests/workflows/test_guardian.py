"""The Guardian and `review`, on the local forge, where the threads are the person's notes."""

import pytest

from alf_tui.store import notes
from tests.support.factory import eventually, finding, found
from tests.support.planning import calls
from tests.support.tasks import INBOX


def verdicts(*given):
    """A Guardian's take. Each is a finding, or a kind and its reply."""
    fields = [
        {"kind": "fault", "finding": each} if isinstance(each, dict) else {"kind": each[0], "reply": each[1]}
        for each in given
    ]
    return {"say": {"verdicts": [{"thread": number, **each} for number, each in enumerate(fields, 1)]}}


def replies(factory, ticket):
    return [
        list(note.replies.values()) for note in notes.of(factory.store, factory.rows()[str(ticket)].card.pr)
    ]


@pytest.fixture
def draft(factory):
    factory.ticket(1)
    return factory.run()["1"]


def test_with_nothing_to_do_no_agent_starts(factory, draft):
    factory.alf("sweep")
    assert not calls(factory, "guardian") and factory.flags() == {"1": "DONE"}


def test_each_thread_goes_through_the_ladder_and_gets_one_reply(factory, draft):
    given = {
        "Changed in": finding("important", file="draft-1/t1.txt", claim="It needs a header."),
        "is over 20 lines. It is listed": finding("important", fix_lines=50, claim="It should stream."),
        "a suggestion does not hold up": finding("suggestion"),
        "its quote is not in t1.txt": finding("important", quote="never written"),
        "Because of line 1.": ("question", "Because of line 1."),
        "asks for no change": ("nothing", None),
    }
    for number in range(len(given)):
        factory.alf("note", "1", f"Note {number}", "--file", "t1.txt", "--line", "1")
    seen = f"cp draft-1/t1.txt {factory.stage}/calls/seen"
    factory.script("guardian", "any", {**verdicts(*given.values()), "shell": seen})
    factory.script("developer", 1, {"write": {"t1.txt": "header\n1\n"}})
    factory.alf("sweep"), factory.alf("sweep")
    [sweep], row = calls(factory, "guardian"), factory.rows()["1"]
    assert sweep["seat"] == "Guardian" and "Note 5" in sweep["prompt"] and "Write file 1." in sweep["prompt"]
    assert (factory.stage / "calls/seen").read_text() == "1\n"
    assert [expected in reply for expected, [reply] in zip(given, replies(factory, 1), strict=True)] == [
        True
    ] * 6
    assert (
        row.card.sha[:7] in replies(factory, 1)[0][0]
        and "Reply: Changed in" in factory.alf("show", "1").stdout
    )
    assert factory.git("show", f"{row.card.branch}:t1.txt") == "header\n1"
    assert factory.git("rev-list", "--count", f"main..{row.card.branch}") == "1"
    fix = factory.calls("developer", 1)[1]["prompt"]
    assert "It needs a header." in fix and "It should stream." not in fix
    assert "It should stream." in factory.body(1).partition("## Not addressed")[2].partition("## Decision")[0]


def test_what_needs_no_fix_starts_no_developer_and_moves_no_branch(factory, draft):
    factory.commit({"later.txt": "x"})
    factory.alf("note", "1", "A nit.")
    factory.script("guardian", "any", verdicts(finding("suggestion")))
    factory.alf("sweep")
    assert factory.rows()["1"].card.sha == draft.card.sha and len(factory.calls("developer", 1)) == 1
    assert "Raised by the person, Suggestion, dropped" in factory.body(1)


def test_a_fix_is_published_only_from_green(factory, draft):
    factory.alf("note", "1", "Fix it.")
    factory.script("guardian", "any", verdicts(finding()))
    factory.script("developer", 1, {"write": {"broken": ""}})
    factory.alf("sweep", expect=3)
    assert factory.git("rev-parse", draft.card.branch) == draft.card.sha and replies(factory, 1) == [[]]


def test_drafts_are_swept_five_to_an_agent_start(factory):
    for number in range(1, 11):
        factory.ticket(number)
    for row in factory.run().values():
        notes.add(factory.store, row.card.pr, "Why?")
    factory.script("guardian", "any", verdicts(*[("question", "Because.")] * 5))
    factory.alf("run")
    assert len(calls(factory, "guardian")) == 2 and all(
        replies(factory, number) == [["Because."]] for number in range(1, 11)
    )


def test_a_missing_verdict_is_corrected(factory, draft):
    factory.alf("note", "1", "Why?")
    factory.script("guardian", "any", verdicts(), verdicts(("question", "Because.")))
    factory.alf("sweep")
    assert [call["step"] for call in calls(factory, "guardian")] == ["sweep", "correct"] and replies(
        factory, 1
    ) == [["Because."]]


def test_what_the_work_should_be_is_the_persons_to_answer(factory, draft):
    factory.script("guardian", "any", verdicts(("decision", "Should it be JSON?")))
    factory.script("developer", 1, {"write": {"t1.txt": "[1]\n"}})
    with factory.running("--watch"):
        factory.alf("note", "1", "What about JSON?")
        [asked] = eventually(lambda: [row for row in factory.board().rows if row.flag == "ASK"])
        assert "Should it be JSON?" in asked.card.question and len(factory.calls("developer", 1)) == 1
        factory.alf("answer", asked.key, "Yes, JSON.")
        eventually(lambda: len(replies(factory, 1)[0]) == 2 and factory.flags() == {"1": "DONE"})
    assert "Yes, JSON." in factory.calls("developer", 1)[1]["prompt"]
    assert factory.git("show", f"{draft.card.branch}:t1.txt") == "[1]"


def test_a_question_goes_when_its_draft_is_merged(factory, draft):
    factory.alf("note", "1", "What about JSON?")
    factory.script("guardian", "any", verdicts(("decision", "Should it be JSON?")))
    factory.alf("sweep", expect=3)
    factory.git("merge", draft.card.branch)
    assert list(factory.run()) == ["1"]


def test_any_branch_gets_the_review_and_its_fixes_come_as_a_draft_on_top(factory):
    factory.configure(setup=f"touch {factory.stage}/calls/set-up")
    factory.git("switch", "-qc", "feature")
    theirs = factory.commit({"t1.txt": "1\n"}, "Add a number\n\nFixes #7, closes #9. <!-- Closes #8 -->")
    factory.write({f"{INBOX}/0{n}-wish.md": f"# Wish {n}\n" for n in (7, 8)})
    factory.git("switch", "-q", "main")
    factory.script("reviewer", "any", found(finding(), finding("important", claim="Large.", fix_lines=90)))
    assert "no branch nothing" in factory.alf("review", "nothing", expect=2).stderr
    said = factory.alf("review", "feature").stdout
    assert "A critical fault." in said and "Large." in said and "no approval" in said
    assert factory.branches() == [] and not (factory.stage / "calls/set-up").exists()
    [review] = calls(factory, "reviewer")
    assert "Wish 7" in review["prompt"] and "Wish 8" not in review["prompt"]
    factory.script("developer", "any", {"write": {"t1.txt": "one\n"}})
    assert "Being reworked" in factory.alf("review", "feature", "--rework").stdout
    [row] = factory.board().rows
    assert (row.flag, row.card.base, factory.git("rev-parse", f"{row.card.branch}^")) == (
        "DONE",
        "feature",
        theirs,
    )
    prompt = factory.calls("developer", row.id)[0]["prompt"]
    assert (
        "A critical fault." in prompt
        and "Large." not in prompt
        and factory.git("rev-parse", "feature") == theirs
    )


def test_a_review_of_the_lines_own_draft_is_reworked_by_its_run(factory, draft):
    factory.script("reviewer", "any", found(finding()))
    factory.script("developer", 1, {"write": {"t1.txt": "one\n"}})
    factory.alf("review", draft.card.branch, "--rework")
    assert (
        factory.branches() == [draft.card.branch]
        and factory.git("show", f"{draft.card.branch}:t1.txt") == "one"
    )
