import pytest
from hypothesis import given
from hypothesis import strategies as st

from alf_tui.gates.readiness import assess
from alf_tui.tickets.parse import parse_ticket

TITLES = {
    1: "Walking skeleton",
    2: "Import, export and sync",
    3: "Café menu",
    4: "404 page",
    6: "No blockers view",
}
OTHERS = [
    parse_ticket(f"# {title}", str(n), f"/x/0{n}-{title.split()[-1]}.md") for n, title in TITLES.items()
]


def read(text):
    ticket = assess([parse_ticket(f"{text}\n\n## What to build\nIt.\n- [ ] Works\n", "9"), *OTHERS])[0]
    return " ".join(ticket.blocked_by), [problem.code for problem in ticket.problems]


@pytest.mark.parametrize(
    ("statement", "ids"),
    [
        ("#1 #2", "1 2"),
        ("01/02 & 03 + 4", "1 2 3 4"),
        ("Tickets 1, 2, and 3.", "1 2 3"),
        ("TASK-001, task-02", "1 2"),
        ("Task 1 through Task 3", "1 2 3"),
        ("1 - 3", "1 2 3"),
        ("#3..#6", "3 4 6"),
        ("01 - 3 column layout", "1"),
        ("01 (and 02)", "1 2"),
        ("01 (not 02 (yet))", "1"),
        ("01 — Walking skeleton, 02 — Import, export and sync, 03 — Café menu", "1 2 3"),
        ("01 — the skeleton, 03 — the menu", "1 3"),
        ("1 skeleton, 3 menu", "1 3"),
        ("Import, export and sync, CAFE\u0301 MENU and 404 page", "2 3 4"),
        ('"Walking skeleton" (for the router)', "1"),
        ("No blockers view", "6"),
        ("the schema work (#3)", "3"),
        ("Task 1. Can run in parallel with Task 2 and Task 3.", "1"),
        ("Task 1 must be complete", "1"),
        ("[[01-skeleton]], [the menu](03-menu.md#top)", "1 3"),
        ("<https://example.com/a/b-7/issues/2>", "2"),
        ("０１，０２", "1 2"),
        ("01,\n02", "1 2"),
        ("01 — the skeleton\n02 — the sync", "1 2"),
        ("\n- 01\n  - it has the 2 routes\n- 02", "1 2"),
        ("\n- [ ] #1\n- [x] #2", "1 2"),
        ("01\n\nDepends on: 02", "1 2"),
        ("\n- None\n- 02", "2"),
        ("Nothing; 03 waits for this", ""),
        ("01 — do not cache, 02 — run in parallel, 03", "1 2 3"),
        ("None\n\n- A plain bullet about #3", ""),
        ("01\n\n- A plain bullet", "1"),
        ("01 — the skeleton, 30 ℃ at most", "1"),
        ("_None_", ""),
        ("(none)", ""),
        ("-", ""),
    ],
)
def test_statements_that_are_clear(statement, ids):
    assert read(f"Blocked by: {statement}") == (ids, [])


@pytest.mark.parametrize(
    "statement",
    [
        "01 or 02",
        "1 or 2",
        "01, the council's agreement",
        "01 — which also needs #3",
        "01 — the skeleton, 3 others",
        "None except 02",
        "3 days of review",
        "all previous tasks",
        "3-1",
        "1-999999999",
        "2026-03-02",
        "acme/api#2",
        "https://example.com/a/b/pull/2",
        "../billing/issues/01-invoices.md",
        "03-skeleton",
        "TBD",
        "?",
        "9" * 5000,
    ],
    ids=lambda statement: statement[:40],
)
def test_statements_that_need_a_guess_are_refused(statement):
    assert read(f"Blocked by: {statement}")[1] == ["unknown_blocker"]


@pytest.mark.parametrize("value", ["#1, #2", "[#1, #2]", "\n  - #1\n  - 002 # why", "1, 2", "\n- 1\n- '2'"])
def test_front_matter_keeps_what_yaml_would_take_for_a_comment(value):
    assert read(f"---\nblocked_by: {value}\n---") == ("1 2", [])


@given(
    st.lists(st.sampled_from(list(TITLES)), min_size=1, unique=True),
    st.sampled_from(
        ["{n}", "#{n}", "0{n}", "Task {n}", "0{n} — {title}", "{title}", "#{n} ({title})", "{n} {title}"]
    ),
    st.sampled_from([", ", "; ", " and ", "\n- ", " + ", " / "]),
)
def test_no_edge_is_lost(numbers, form, separator):
    statement = separator.join(form.format(n=n, title=TITLES[n]) for n in numbers)
    assert read(f"## Blocked by\n- {statement}") == (" ".join(map(str, sorted(numbers))), [])
