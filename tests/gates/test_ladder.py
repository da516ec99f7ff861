import pytest
from hypothesis import given
from hypothesis import strategies as st

from alf_tui.gates.ladder import Finding, Tree, judge

FILES = {"a.py": "def half(n):\r\n\treturn n / 2  # café\r\n", "b.py": "import a\n"}
TREE = Tree(FILES.get, lambda text: [path for path, held in FILES.items() if text in held])
HOLDS = [
    {"file": "a.py", "quote": "return n / 2"},
    {"file": "./a.py", "quote": "def half(n):\n    return n / 2"},
    {"file": "a.py", "quote": "# cafe\u0301"},
    {"quote": "import a"},
    {"absent": "def double"},
    {"file": "b.py", "absent": "def half"},
    {"file": "missing.py", "absent": "def half"},
]
FAILS = [
    {},
    {"file": "a.py", "quote": " \n"},
    {"file": "b.py", "quote": "return n / 2"},
    {"file": "../a.py", "quote": "return n / 2"},
    {"absent": "def half"},
    {"file": "a.py", "quote": "return n / 2", "absent": "def half"},
]


@pytest.mark.parametrize("evidence", [*HOLDS, *FAILS])
def test_evidence_is_checked_against_the_tree(evidence):
    call = judge(Finding(severity="critical", claim="x", **evidence), TREE, 1).call
    assert call == ("fixed" if evidence in HOLDS else "unverified")


@given(
    st.sampled_from(["critical", "important", "suggestion"]),
    st.sampled_from([*HOLDS, *FAILS]),
    st.none() | st.integers(0, 40),
    st.integers(1, 2),
)
def test_every_finding_lands_on_its_row(severity, evidence, lines, number):
    call = judge(Finding(severity=severity, claim="x", fix_lines=lines, **evidence), TREE, number).call
    holds, small = evidence in HOLDS, lines is not None and lines <= 20
    assert (call == "open") == (holds and severity == "critical" and number == 2)
    assert (call == "unverified") == (not holds and severity == "critical")
    assert (call == "dropped") == (severity == "suggestion" or (not holds and severity == "important"))
    assert (call == "fixed") == (
        holds and number == 1 and (severity == "critical" or (severity == "important" and small))
    )


@given(st.none() | st.text(), st.none() | st.text(), st.none() | st.text())
def test_no_text_breaks_it(file, quote, absent):
    assert judge(Finding(severity="important", claim="x", file=file, quote=quote, absent=absent), TREE, 1).why


def test_a_finding_stands_at_the_line_of_its_quote():
    assert (
        judge(Finding(severity="critical", claim="x", file="a.py", line=9, quote="n / 2"), TREE, 1).line == 2
    )
