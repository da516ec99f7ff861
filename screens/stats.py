"""What the line costs, and which stage leaks."""

from collections.abc import Iterable

from textual.widget import Widget

from screens.client import Client
from screens.view import View
from screens.words import prose
from widgets.page import Page


class StatsScreen(View):
    """What the line costs, and which stage leaks."""

    HINTS = ("back",)

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._page = Page("Stats")
        self.panes, self._page.lit = (self._page,), True

    def body(self) -> Iterable[Widget]:
        return (self._page,)

    def reread(self) -> None:
        self._page.show(prose(f"{self.client.board.counts()}\n{self.client.board.gauges()}"))
