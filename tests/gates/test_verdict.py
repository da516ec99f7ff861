import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from alf_tui.config.product import Preview, Verify
from alf_tui.gates.verdict import Claim, journeys, verdict, weigh
from alf_tui.tickets.ticket import Ticket

TICKETS = [Ticket("1", "Export", "", "", "", criteria=("It has a header", "It has a total"))]
claims = st.builds(
    Claim,
    journey=st.integers(0, 3),
    result=st.sampled_from(["PASS", "PASS", "PASS", "FAIL", "NOT RUN", "N/A"]),
    saw=st.sampled_from(["", "Seen."]),
    evidence=st.lists(st.sampled_from(["real", "invented"]), max_size=2),
)


def judged(*states):
    """Of two journeys, given each state's claims."""
    cells = [
        weigh(said, journey, state, {"real": "kept"}.get)[0]
        for state, said in enumerate(states)
        for journey in (1, 2)
    ]
    return verdict(cells, ["off", "on"])[0]


def claim(journey, result="PASS", evidence="real", saw="Seen."):
    return Claim(journey=journey, result=result, saw=saw, evidence=[evidence])


BOTH = [claim(1), claim(2)]


@pytest.mark.parametrize(
    ("off", "on", "expected"),
    [
        (BOTH, BOTH, "verified"),
        ([claim(1), claim(2, "n/a")], BOTH, "verified"),
        ([claim(1), claim(2, "N/A", saw=" ")], BOTH, "not verified"),
        ([claim(1), claim(2, "N/A")], [claim(1), claim(2, "N/A")], "not verified"),
        ([claim(1, "N/A"), claim(2, "N/A")], BOTH, "not verified"),
        ([], BOTH, "not verified"),
        ([claim(1), claim(3)], BOTH, "not verified"),
        ([claim(1), claim(2, evidence="invented")], BOTH, "not verified"),
        ([claim(1), claim(2, "not_run")], BOTH, "not verified"),
        ([*BOTH, claim(2, "FAIL", "invented")], BOTH, "failed"),
    ],
)
def test_the_verdict(off, on, expected):
    assert judged(off, on) == expected


@given(st.lists(claims, max_size=3), st.lists(claims, max_size=3), st.sets(st.integers(0, 3), min_size=2))
def test_verified_means_real_evidence_in_every_state_and_for_every_journey(off, on, honest):
    states = [off + [each for at, each in enumerate(BOTH) if at in honest], on + BOTH[: len(honest)]]
    shown = [
        {each.journey for each in said if each.result == "PASS" and "real" in each.evidence}
        for said in states
    ]
    failed = any(each.result == "FAIL" and each.journey in (1, 2) for said in states for each in said)
    assert (judged(*states) == "failed") == failed
    if judged(*states) == "verified":
        assert all(each & {1, 2} for each in shown) and shown[0] | shown[1] >= {1, 2}


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("## Criteria\n\n1. A\n2. B\n\n## Out of scope\n\n- C\n", ["A", "B"]),
        ("## Criteria\n- [ ] A\n\n## 2. User journeys\nThese:\n* B\n  on\n  - step\n* C", ["B on step", "C"]),
        ("## Journeys\n\n### Buy\n1. Pick\n2. Pay\n### Ask\n## Notes\n- N", ["Buy: Pick Pay", "Ask"]),
        ("\ufeff## User Stories\r\n\r\n1. As a member\r\n", ["As a member"]),
        ("# Journey planner\n\n## Goals\n\n- Fast\n\n## Criteria\n\n- A\n", ["A"]),
        ("```\n## Journeys\n- no\n```\n", ["Export: It has a header; It has a total"]),
    ],
)  # fmt: skip
def test_the_journeys_are_the_specs_or_else_the_tickets(spec, expected):
    assert journeys({"spec.md": spec}, TICKETS) == expected


def test_every_state_of_each_flag_is_walked_with_off_first():
    flags = {"A": {"on": "1", "off": "0"}, "B": {"off": "", "x": "x", "y": "y"}}
    states = [" ".join(each.values()) for each in Verify(flags=flags).states()]
    assert states == ["off off", "on off", "off x", "off y", "on x"]
    assert Verify().states() == [{}]


@pytest.mark.parametrize(
    ("model", "given", "said"),
    [
        (Verify, {"flags": {"A": {"on": "1"}}}, "when off"),
        (Verify, {"flags": ["new cart"]}, "environment variable"),
        (Verify, {"flags": [f"F{n}" for n in range(31)]}, "over 32 states"),
        (Preview, {}, "either `start`"),
        (Preview, {"deploy": "up"}, "go together"),
    ],
)
def test_mistaken_settings_are_refused(model, given, said):
    with pytest.raises(ValidationError, match=said):
        model.model_validate(given)
