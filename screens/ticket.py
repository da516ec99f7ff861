"""One run in full."""

from collections.abc import Iterable

from textual.widget import Widget

from alf_tui.store import history
from screens import words
from screens.client import Client
from screens.detail import finding_para, story
from screens.proving import Proving
from screens.triage import RunView
from screens.words import rendered
from widgets.page import Block, Page
from widgets.text import Rule, para


class TicketScreen(Proving, RunView):
    """Why a run stopped or what it asks, with all the evidence, the findings and the ticket's text."""

    TAB = "ticket"
    HINTS = (
        "back",
        "approve",
        "answer",
        "repair",
        "retry",
        "note",
        "edit",
        "ship",
        "take_over",
        "hand",
        "reject",
        "cancel",
        "next",
    )

    def __init__(self, client: Client, key: str) -> None:
        super().__init__(client, key)
        self._page = Page()
        self.panes, self._page.lit = (self._page,), True
        self._page.empty = para("This run has left the board.", "muted")

    def body(self) -> Iterable[Widget]:
        yield self._page

    def reread(self) -> None:
        store, row = self.client.store, self.row
        text: list[Block] = []
        if row:
            self._page.heading, self._page.corner = words.titled(row), words.flag(row)
            text += story(self.client, row)
            if findings := history.findings(store, row.key):
                text += [para(), Rule("Findings"), *map(finding_para, findings)]
            if ticket := history.artefact(store, row.key, "ticket.md"):
                text += [para(), Rule("Ticket"), *rendered(ticket)]
        self._page.show(text, keep_place=True)
