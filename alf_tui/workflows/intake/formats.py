"""From what a sender posts to reports. News that a problem is over, or is none, gives no report."""

import json
from collections.abc import Callable, Iterator
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from alf_tui.errors import UsageError
from alf_tui.workflows.intake.report import Report
from seats.text import one_line

_FRAMES = 30  # of each exception, the innermost


class _Posted(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Plain(_Posted):
    model_config = ConfigDict(extra="allow")
    title: str
    body: str | None = None
    fingerprint: str | None = None


def _plain(source: str, posted: Any) -> Iterator[Report]:
    given = _Plain.model_validate(posted)
    body = f"{given.body or ''}\n\n{_lines(given.model_extra or {})}"
    yield Report.of(source, given.title, body, given.fingerprint)


class _Alert(_Posted):
    status: Literal["firing", "resolved"]
    labels: dict[str, str]
    annotations: dict[str, str] | None = None
    startsAt: str | None = None
    generatorURL: str | None = None
    fingerprint: str | None = None


class _Alerts(_Posted):
    alerts: list[_Alert]


def _alertmanager(source: str, posted: Any) -> Iterator[Report]:
    # A group is firing while any of its alerts is, so each one's own status counts.
    for alert in (each for each in _Alerts.model_validate(posted).alerts if each.status == "firing"):
        said, labels = alert.annotations or {}, _lines(dict(sorted(alert.labels.items())))
        title = ": ".join(filter(None, [alert.labels.get("alertname"), said.get("summary")])).strip()
        parts = [_lines(said), labels, _lines({"since": alert.startsAt, "link": alert.generatorURL})]
        yield Report.of(source, title or "An alert", "\n\n".join(parts), alert.fingerprint or labels)


class _Frame(_Posted):
    filename: str | None = None
    lineno: str | None = None
    function: str | None = None
    context_line: str | None = None


class _Stack(_Posted):
    frames: list[_Frame | None] | None = None


class _Exception(_Posted):
    type: str | None = None
    value: str | None = None
    stacktrace: _Stack | None = None


class _Exceptions(_Posted):
    values: list[_Exception | None] | None = None


class _Problem(_Posted):
    """Only what helps to find the fault. The user, the request and the variables stay in Sentry."""

    title: str
    message: str | None = None
    culprit: str | None = None
    level: str | None = None
    release: str | None = None
    environment: str | None = None
    web_url: str | None = None


class _Event(_Problem):
    issue_id: str
    exception: _Exceptions | None = None


class _Issue(_Problem):
    id: str


class _Rule(_Posted):
    id: str
    name: str


class _Incident(_Posted):
    alert_rule: _Rule


class _SentryData(_Posted):
    event: _Event | None = None
    error: _Event | None = None
    issue: _Issue | None = None
    metric_alert: _Incident | None = None
    description_text: str | None = None
    web_url: str | None = None


class _Sentry(_Posted):
    action: str
    data: dict[str, Any]


def _sentry(source: str, posted: Any) -> Iterator[Report]:
    given = _Sentry.model_validate(posted)
    if given.action not in ("triggered", "created", "unresolved", "critical", "warning"):
        return
    data, shown = _SentryData.model_validate(given.data), set(_Problem.model_fields) - {"title"}
    if event := data.event or data.error:
        body = "\n".join([_lines(event.model_dump(include=shown)), *_traceback(event)])
        yield Report.of(source, event.title, body, f"issue {event.issue_id}")
    elif issue := data.issue:
        yield Report.of(source, issue.title, _lines(issue.model_dump(include=shown)), f"issue {issue.id}")
    elif data.metric_alert:
        rule, about = data.metric_alert.alert_rule, {"level": given.action, "web_url": data.web_url}
        yield Report.of(
            source, rule.name, f"{data.description_text or ''}\n{_lines(about)}", f"rule {rule.id}"
        )


def _traceback(event: _Event) -> Iterator[str]:
    for each in filter(None, (event.exception and event.exception.values) or ()):
        yield ""
        for frame in filter(None, ((each.stacktrace and each.stacktrace.frames) or [])[-_FRAMES:]):
            yield f"  {frame.filename or '?'}:{frame.lineno or '?'} in {frame.function or '?'}"
            if frame.context_line:
                yield f"    {frame.context_line.strip()}"
        yield ": ".join(filter(None, [each.type, each.value]))


def _lines(fields: dict[str, Any]) -> str:
    return "\n".join(
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in fields.items()
        if value not in (None, "")
    )


FORMATS: dict[str, Callable[[str, Any], Iterator[Report]]] = {
    "/report": _plain,
    "/sentry": _sentry,
    "/alertmanager": _alertmanager,
}


def reports(path: str, source: str, body: bytes) -> list[Report]:
    """All that it holds, or a UsageError."""
    try:
        if not isinstance(posted := json.loads(body), dict):
            raise UsageError("The body must be one JSON object.")
        return list(FORMATS[path](source, posted))
    except ValidationError as error:
        first = error.errors()[0]
        place = one_line(".".join(map(str, first["loc"])), 80)
        raise UsageError(f"The JSON is not what {path} takes. {place}: {first['msg']}.") from None
    except ValueError as error:
        raise UsageError(f"The body is not JSON: {error}.") from None
    except RecursionError:
        raise UsageError("The JSON is nested too deeply.") from None
