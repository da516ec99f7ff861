"""A target, before it is started."""

from collections.abc import Iterable

from textual.widget import Widget

from alf_tui.errors import Delayed, UsageError
from screens.actions import action
from screens.client import Client, Preview
from screens.proposal import drawn, verdict
from screens.view import View
from screens.words import prose, said
from widgets.page import Page
from widgets.text import para


class TargetScreen(View):
    """A target's tickets as the readiness gate sees them. Nothing has started yet."""

    HINTS = ("begin", "again", "back")

    def __init__(self, client: Client, target: str) -> None:
        super().__init__(client)
        self._target = target
        self._page = Page()
        self._page.heading = said(target, "bold")
        self._page.empty = para("Reading…", "muted")
        self.panes, self._page.lit = (self._page,), True
        self.preview: Preview | None = None

    def body(self) -> Iterable[Widget]:
        yield self._page

    def on_mount(self) -> None:
        self.do_again()

    def _read(self) -> Preview | Exception:
        try:
            return self.client.host.factory.preview(self._target)
        except (UsageError, Delayed) as error:
            return error

    def _show(self, found: Preview | Exception) -> None:
        if isinstance(found, Exception):
            self.preview, self._page.corner = None, ()
            self._page.show(prose(str(found), "error"))
        else:
            self.preview, self._page.corner = found, verdict(found.tickets)
            refused = any(ticket.problems and not ticket.done for ticket in found.tickets)
            notes = ["This is a plan: it waits on the board for your approval."] * found.is_plan
            notes += [
                "A refused ticket parks with the reason written on it, and what depends on it waits."
            ] * refused
            self._page.show(
                [*(each for note in notes for each in (para(note, "muted"), para())), *drawn(found.tickets)]
            )
        self.footer.redraw()

    @action(
        "enter s",
        "start it",
        "Start the line on this target",
        lambda view: None if view.preview else "it has not been read",
    )
    def do_begin(self) -> None:
        assert self.preview
        self.client.host.start_target(self.preview.target, f"Started {self.preview.name}.")
        self.client.host.go("board")

    @action("r", "look again", "Look again, after you have changed something")
    def do_again(self) -> None:
        self.client.host.background(self._read, self._show)
