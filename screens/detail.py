"""What there is to say about one row: why it stopped, what it is doing, or what it waits for."""

from collections.abc import Iterable, Iterator, Sequence

from alf_tui.store import history, matrix, previews
from alf_tui.store.board import Board, Row
from alf_tui.store.history import Entry, Finding
from alf_tui.store.runs import Flag
from screens import words
from screens.client import Client
from screens.proposal import beside, changes, proposal, spaced
from screens.words import count, prose, rendered, said
from seats.text import printable
from widgets.page import Block
from widgets.text import Line, Para, Rule, clip, fit, joined, para

_SEVERITIES = {"critical": "error", "important": "warning"}
_EVIDENCE_LINES = 80
_LATEST = 12
_MOST_NAMED = 12


class Cut(Para):
    """A paragraph that is clipped, not wrapped."""

    def rows(self, room: int) -> list[Line]:
        return [clip(self.lead + self.spans, room)]


def story(client: Client, row: Row, most: int = -1) -> list[Block]:
    """`most` limits the lines of evidence."""
    parts: list[Iterable[Block]] = [
        _stop(row, most),
        _question(row),
        _proposed(client, row),
        _work(client, row),
        _draft(client, row),
        _walked(client, row),
        _waits(client.board, row),
        _unstarted(row),
    ]
    return spaced(*map(list, parts)) or [_state(row)]


def detail(client: Client, row: Row) -> list[Block]:
    """The story, and then the latest events, newest first."""
    events = history.recent(client.store, row.key, _LATEST)
    return [
        *story(client, row, _EVIDENCE_LINES),
        *[para()] * bool(events),
        *(Cut(*event_line(event)) for event in events),
    ]


def event_line(event: Entry) -> tuple[Line, Line]:
    mark, mark_tone, tone = words.KINDS.get(event.kind, words.PLAIN_KIND)
    return said(event.text, tone), ((words.clock(event.at), "muted"), (f" {mark} ", mark_tone))


def finding_para(finding: Finding, *, placed: bool = False) -> Para:
    """`placed` is for one that is shown at its line."""
    settled = finding.settled
    tone = "muted" if settled else _SEVERITIES.get(finding.severity, "secondary")
    where = (
        ""
        if placed or not finding.file
        else f"{finding.file}:{finding.line}"
        if finding.line
        else finding.file
    )
    call = said(
        f"{finding.call} in round {finding.round}" if settled else finding.call,
        "success" if finding.call == "fixed" else tone,
    )
    head = joined([said(finding.severity.capitalize(), f"{tone} bold"), call, said(where, "muted")])
    claim = ((" ".join(printable(finding.claim).split()), "muted" if settled else ""),)
    bar = (("▎ ", tone),)
    return Para((*head, ("  ", ""), *claim), bar, bar)


def _labelled(label: str, value: Line) -> Para:
    return Para(value, fit(((label, "muted"),), 8))


def _state(row: Row) -> Para:
    return Para(joined([said(row.says or row.state), said(row.next and f"next: {row.next}", "muted")]))


def _stop(row: Row, most: int) -> Iterator[Para]:
    if row.flag is Flag.PARK and row.reason:
        summary, *evidence = row.reason.text.strip().split("\n", most)
        if len(evidence) == most:
            evidence[-1] = "… Open the row for the rest."
        yield from prose(summary, "error bold")
        yield from prose("\n".join(evidence).strip("\n")) if evidence else ()


def _question(row: Row) -> Iterator[Para]:
    if row.flag is Flag.ASK:
        yield from words.question(row)
        if "answer" in row.accepts and (answers := words.answers(row)):
            yield para()
            yield from (Para(answer, (("• ", "muted"),)) for answer in answers)


def _proposed(client: Client, row: Row) -> list[Block]:
    """Only while it waits for approval: an older one stays on disk during a question or a revision."""
    shown = proposal(client, row.key) if "approve" in row.accepts else None
    if not shown:
        return []
    spec = [Rule(shown.kind.capitalize()), *rendered(shown.text)] if shown.is_prose else []
    return spaced(changes(shown), spec, beside(shown))


def _work(client: Client, row: Row) -> Iterator[Para]:
    if row.flag is Flag.CHECK:
        yield para("Its worker is not alive. The line deals with it as soon as it runs.", "warning")
    elif address := previews.address(row):
        yield Para(joined([said(address, "primary bold"), said(row.next, "muted")]))
    elif job := row.job:
        who = said(f"{words.worker(job)} in {job.seat}", "primary bold")
        yield Para(joined([who, words.pace(client.project, job)]))


def _draft(client: Client, row: Row) -> Iterator[Para]:
    if row.flag is not Flag.DONE or not row.card.branch:
        return
    card = row.card
    yield _labelled("branch", (*said(card.branch, "success"), (" on ", "muted"), *said(card.base)))
    if first := client.board.beneath(row):
        order = [said(each.id, "bold") for each in first[-_MOST_NAMED:]]
        order = [said("…", "muted")] * (len(first) > _MOST_NAMED) + order
        yield _labelled(
            "order", joined([*order, said(f"{row.id} (this one)", "success bold")], (" → ", "muted"))
        )
    if merge := history.artefact(client.store, row.key, "merge.txt"):
        yield _labelled("merge", said(merge, "secondary"))
    if address := previews.address(previews.of(client.board, row)):
        yield _labelled("preview", said(address, "primary"))
    findings = history.findings(client.store, row.key)
    if left := [each for each in findings if not each.settled]:
        yield _labelled("left", said(f"{count(len(left), 'finding')} for you to judge", "warning"))
        yield from map(finding_para, left)


def _walked(client: Client, row: Row) -> Iterator[Para]:
    if "verify" not in row.accepts or row.reason:
        return
    if row.flag is Flag.READY:
        yield para(
            "The Verifier can merge these drafts, start the product and use it. Nothing waits for that."
        )
    elif (shown := matrix.read(client.store, row.key)) and shown.verdict:
        tone = "success" if shown.verdict == "verified" else "error"
        yield Para(said(f"{shown.verdict.capitalize()}: {shown.why}", f"{tone} bold"))
        for cell in [each for each in shown.cells if each.result == "FAIL"][:_MOST_NAMED]:
            where = said(f"journey {cell.journey}, {shown.states[cell.state]}", "muted")
            yield Cut(joined([where, said(cell.ticket, "warning"), said(cell.saw)]), (("✗ ", "error"),))


def _unstarted(row: Row) -> Iterator[Para]:
    if row.unstarted:
        yield Para(said(f"It is ready, and is built once you start its target, {row.unstarted}.", "warning"))


def _waits(board: Board, row: Row) -> Iterator[Para]:
    blockers: Sequence[Row] = [board.by_key[key] for key in row.blockers if key in board.by_key]
    if row.flag is Flag.WAIT and (blockers or row.absent):
        yield para("It waits for", "muted")
        for each in blockers:
            yield Cut(joined([words.titled(each), said(each.says, "muted")]), fit(words.flag(each), 7))
        for key in row.absent:
            yield Para((*said(key, "bold"), (" is not on this board", "warning")), fit((("?", "muted"),), 7))
