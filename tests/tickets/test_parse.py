import pytest
from hypothesis import given
from hypothesis import strategies as st

from alf_tui.gates.readiness import assess
from alf_tui.tickets.parse import parse_ticket
from alf_tui.tickets.plan import parse_plan

WHAT, BLOCKERS, BOX = "**What to build:** Export it.\n\n", "**Blocked by:** None\n\n", "- [ ] It exports\n"
TICKET = "# 07 — Export\n\n" + WHAT + BLOCKERS + BOX


def read(text):
    return assess([parse_ticket(text, "7")])[0]


def codes(text):
    return [problem.code for problem in read(text).problems]


@pytest.mark.parametrize(
    "text",
    [
        TICKET,
        "## What to build first\nExport it.\n\x1b[1m## Blocked by none\x1b[0m\n" + BOX,
        "What to build\n-------------\nExport it.\n\nBlocked by\n---\nNone\n\nCriteria\n========\n" + BOX,
        "##What to build\nExport it.\n## ✅ Criteria:\n-[ ] It exports\n## Blocked by ##\nNone\n---\n",
        "What to build\nExport it.\n\nAcceptance criteria\n• [] It exports\n\nBlocked by\nnone",
        "> **Status:** open · **Blocked by:** None\n\n### 1. Description\n\nExport it.\n\n### Done when\n"
        + BOX,
        "# T\n\n\t**What to build:** Export it.\n\n    **Blocked by:** None\n\n\t- [ ] It exports",
        "## Goal\nExport it.\n\n**Acceptance criteria:**\n\n**CSV:**\n"
        + BOX
        + "\n**Verification:**\n- [ ] make test\n\n**Dependencies:** None\n---\n",
        "---\ntitle: Export: all of it\nblocked_by: []\n---\n" + WHAT + BOX,
        "__What to build:__ Export it.\n*Blocked by*: n/a\n1) [ ] It\n   exports",
        TICKET + "\n## Dependencies\n\n- httpx 0.27\n",
        TICKET + "\n## Notes\n\nold <!-- from before\n\n- [ ] TBD\n-->\n",
    ],
)
def test_forms_that_say_the_same(text):
    ticket = read(text)
    assert (ticket.what.splitlines()[0], ticket.criteria, ticket.problems) == (
        "Export it.",
        ("It exports",),
        (),
    )


@pytest.mark.parametrize(
    ("heading", "title"),
    [
        ("# 07 — Export", "Export"),
        ("# Task 7: Export", "Export"),
        ("# 7 Export", "Export"),
        ("# 404 page", "404 page"),
        ("# 3D view", "3D view"),
        ("# Comments", "Comments"),
        ("# Status", "Status"),
        ("## 07 — Comments", "Comments"),
    ],
)
def test_titles(heading, title):
    ticket = read(f"{heading}\n\n{WHAT}{BLOCKERS}{BOX}")
    assert (ticket.title, ticket.ready) == (title, True)


@pytest.mark.parametrize("status", ["Done.", "`done`", "✅ Complete (2026-01-02)", "won't fix", "**CLOSED**"])
def test_statuses_that_are_done(status):
    assert read(f"Status: {status}\n\n{TICKET}").done


@pytest.mark.parametrize("status", ["not done", "done-ish", "donesies", "open, done soon", ""])
def test_statuses_that_are_open(status):
    assert not read(f"Status: {status}\n\n{TICKET}").done


@pytest.mark.parametrize(
    "field", ["- Status: closed", "- **Status:** closed", "Such as:\n\n    Status: closed"]
)
def test_a_status_that_the_feature_shows_is_not_the_tickets(field):
    ticket = read(f"## What to build\n\nEach row has these.\n\n{field}\n\n{BLOCKERS}{BOX}")
    assert not ticket.done
    assert "closed" in ticket.essence


@pytest.mark.parametrize(
    "criterion", ["tbd", "[TODO]", "...", "Costs ???", "Criterion 1", "[A condition]", "_TBD_"]
)
def test_placeholders(criterion):
    assert codes(f"{TICKET}- [ ] {criterion}") == ["placeholder"]


@pytest.mark.parametrize(
    "criterion", ["Reads docs/TODO.md", "Shows a todo", "`TBD` is kept", "Shows <b>it</b>"]
)
def test_words_that_are_not_placeholders(criterion):
    assert codes(f"{TICKET}- [ ] {criterion}") == []


def test_an_empty_box_is_no_criterion():
    assert codes(WHAT + BLOCKERS + "- [ ]\n") == ["no_criteria"]


def test_essence_changes_only_with_a_real_edit():
    essence = read(TICKET).essence
    for same in [
        TICKET.replace("[ ]", "[x]"),
        TICKET.replace("- [", "* [").replace(" it", "\n  it"),
        TICKET + "\nStatus: in progress\n<!-- hm -->\n\n## Comments\n\nLooks fine.\n",
    ]:
        assert read(same).essence == essence
    for edited in [
        TICKET.replace("Export it", "Import it"),
        TICKET + "\n```\nx\n```",
        TICKET + "\n## Notes\nCSV",
    ]:
        assert read(edited).essence != essence


def test_nested_tasks_chapters_and_fields_as_headings():
    plan = parse_plan(
        "# Plan\n## 1. Goals\n## Task 1: Group\n### Task 1.1: First\n### Description\nOne.\n"
        "### Acceptance criteria\n- [ ] a\n#### Checkpoint\n- [ ] b\n### **Task 1.2a — Comments**\n- [ ] c\n"
    )
    assert [(t.ticket.id, t.ticket.title, t.ticket.criteria) for t in plan.tasks] == [
        ("1.1", "First", ("a",)),
        ("1.2a", "Comments", ("c",)),
    ]


def test_plain_numbers_head_tasks_where_the_section_has_a_tasks_fields():
    plan = parse_plan(f"# Tickets\n## 2026 goals\nMany.\n## 01 — First\n{WHAT}{BLOCKERS}{BOX}")
    assert [(task.ticket.id, task.ticket.title) for task in plan.tasks] == [("1", "First")]


@pytest.mark.parametrize(
    "unit", ["`", "` ``", "<!--", "*", "[", "(", "> ", "- ", "1,", "1-", "a/", " ", "#", "\n>"]
)
def test_long_runs_of_one_mark_are_read(unit):
    run = unit * (100_000 // len(unit))
    assert read(f"{WHAT}{BOX}\nBlocked by: x{run[:19_000]}\n\n## Notes\n\nx{run}\n\n{run}x").what


@given(
    st.lists(st.sampled_from([*TICKET.split(" "), "\n", "---\n", "```", "<!--", "-->", "Status:", "#", "\0"]))
)
def test_any_text_is_read_the_same_with_any_line_end(parts):
    text = " ".join(parts)
    assert read(text) == read("\ufeff" + text.replace("\n", "\r\n")) == read(text.replace("\n", "\r"))
