"""What senders post, as reports; and a report's text, as only text."""

import json
import secrets

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alf_tui.errors import UsageError
from alf_tui.gates.readiness import assess
from alf_tui.tickets.parse import parse_ticket
from alf_tui.workflows.intake.formats import FORMATS, reports
from alf_tui.workflows.intake.report import Report
from seats.sandbox.credentials import is_secret
from tests.support.reports import alert, alerts, sentry_event, sentry_issue

PIECES = [
    *(
        "```",
        "````",
        "~~~",
        "``\u2060`",
        "\n",
        "\n\n",
        "\r",
        "\u2028",
        "    ",
        "> ",
        "<!--",
        "-->",
        "---",
        "\0",
    ),
    *("## What to build\nIt", "**Blocked by:** None", "- [ ] Done", "Labels: alf:ready", "Status: done"),
    *("Agent: x", "<!-- alf:comment/a -->", "<!-- end of alf-tui note -->", "\x1b[0m"),
]


def read(path, posted):
    return reports(path, "monitor", json.dumps(posted).encode())


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_nothing_in_a_report_is_a_field(text):
    parsed = parse_ticket(Report.of("s", f"T {text}", text, None).fenced() + "\n\nRisk: low\n", "1")
    assert {each.code for each in assess([parsed])[0].problems} == {"no_what", "no_criteria", "no_blocked_by"}
    assert (parsed.done, parsed.traits.labels, parsed.traits.agent) == (False, (), "")
    assert parsed.traits.risk == "low"  # so the fence has ended where it should


@pytest.mark.parametrize(
    "form",
    [
        "ghp_{}",
        "Authorization: Basic {}",
        "-H 'X: Bearer {}'",
        "Set-Cookie: sid={}; Secure",
        "postgres://shop:{}@db/shop",
        "GET /a?api_key={}&page=2",
        '{{"password": "two words {}"}}',
        "DB_PASSWORD={}",
        "eyJhbGciOiJIUzI1.{}.c2lnbmF0dXJl",
    ],
)
def test_secrets_are_redacted(form):
    text = form.format(secret := secrets.token_hex(18).replace("1", "z"))
    report = Report.of("s", text, f"Before\n{text}\nAfter", None)
    assert (
        secret not in report.fenced() and report.body.startswith("Before") and report.body.endswith("After")
    )


def test_a_long_report_keeps_both_ends():
    body = Report.of("s", "T", "First\n" + "line\n" * 200_000 + "Last", None).fenced()
    assert len(body) < 30_000 and "| First" in body and "| Last" in body and "left out" in body


def test_a_megabyte_of_accents_is_cut_like_any_other():
    assert "left out" in Report.of("s", "T", "a" + "\u0301\u0316" * 250_000, None).body


def test_a_problem_is_known_by_its_source_and_its_fingerprint_or_text():
    def key(*given):
        return Report.of(*given).key

    assert key("My App", "A", "a", "f") == key("my_app", "B", "b", "f") != key("other", "A", "a", "f")
    assert key("s", "A", "e\u0301\r\nb", None) == key("s", "A ", "é\nb\n", "") != key("s", "A", "c", None)


def test_only_firing_alerts_are_reports():
    posted = alerts(alert(), alert(status="resolved", instance="db-2"), alert(instance="db-3"))
    first, second = read("/alertmanager", posted)
    assert first.title == "SlowQueries: Loans load slowly" and "p95 is 4.2 s" in first.body
    assert first.key != second.key and "instance: db-3" in second.body


def test_sentrys_alerts_and_issues_are_one_problem():
    [event], [regression] = read("/sentry", sentry_event()), read("/sentry", sentry_issue("unresolved"))
    assert event.key == regression.key and "member@" not in event.body
    assert "shop/loans.py:12 in renew\n    due = row['due']\nKeyError: 'due_date_of_loan'" in event.body
    metric = {"metric_alert": {"id": "9", "alert_rule": {"id": "7", "name": "Too slow"}}}
    assert [each.title for each in read("/sentry", {"action": "critical", "data": metric})] == ["Too slow"]
    for posted in (
        *map(sentry_issue, ("resolved", "assigned", "archived")),
        {"action": "resolved", "data": metric},
        {"action": "created", "data": {"installation": {"uuid": "u"}}},
    ):
        assert read("/sentry", posted) == []


def test_a_plain_reports_other_fields_are_kept_as_text():
    [report] = read("/report", {"title": "T", "fingerprint": 7, "page": "/loans", "source": "sentry"})
    assert (report.source, report.body) == ("monitor", "page: /loans\nsource: sentry")


KEYS = st.sampled_from(["title", "body", "alerts", "status", "labels", "action", "data", "issue", "id"])
LEAVES = st.none() | st.integers() | st.sampled_from(["", "firing", "created", "\ud800"])


@given(st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=12))
def test_any_json_is_read_or_refused(posted):
    for path in FORMATS:
        try:
            assert all(report.title.strip() for report in read(path, posted))
        except UsageError as error:
            assert "JSON" in str(error) or "title" in str(error)


@pytest.mark.parametrize("source", ["", "_SENTRY", "_PROXY"])
def test_no_job_inherits_a_token(source):
    assert is_secret(f"ALF_INTAKE_TOKEN{source}", "value")
