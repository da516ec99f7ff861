"""Risks and journeys, as people write them."""

import pytest

from alf_tui.gates import risk, verdict
from alf_tui.tickets.parse import parse_ticket


@pytest.mark.parametrize(
    ("text", "level"),
    [
        ("Risk: critical", "high"),
        ("**Risk level:** high", "high"),
        ("## Risk\n\nHigh, since it bills", "high"),
        ("## Risk\n\nThe table may lock.", None),
        ("Risk: medium-high", "high"),
        ("Risk: hgih", "high"),
        ("Risk: Low (no high traffic)", "low"),
        ("Risk: low - not high", "low"),
        ("Risk: n/a", None),
        ("Labels: risk:critical", "high"),
        ("Labels: low-risk, high-priority", "low"),
    ],
)
def test_a_risk(text, level):
    traits = parse_ticket(f"# Pay\n\n{text}\n", "1").traits
    assert risk.stated(traits.risk, traits.labels) == level


@pytest.mark.parametrize(
    "spec",
    [
        "## Journeys\n\n| name | steps |\n| --- | --- |\n| Buy | pay |\n| Refund | ask |\n\n## Notes\n\n- no",
        "## Journeys\n\n**J1: Buy.** Pay,\nand go.\n\n**J2: Refund.** Ask.",
        "## Journeys to verify\n\n- Buy\n- Refund",
        "**Journeys:**\n\n- Buy\n- Refund\n\n**Notes:**\n\n- no",
        "## User Scenarios & Testing *(mandatory)*\n\n### Buy\n\nPay.\n\n### Refund\n\nAsk.",
    ],
)
def test_journeys(spec):
    buy, refund = verdict.journeys({"spec.md": f"# Shop\n\n{spec}\n"}, [])
    assert "Buy" in buy and "Refund" in refund
