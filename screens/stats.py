"""What the line costs, and which stage leaks."""

from collections.abc import Iterable, Sequence
from contextlib import closing

from textual.widget import Widget

from alf_tui.store import leaks, stats
from alf_tui.store.board import Row
from alf_tui.store.database import Store
from screens import figures, words
from screens.actions import action
from screens.client import Client
from screens.dialog import Choice, Dialog, Sheet
from screens.surveying import Surveying
from screens.words import said
from widgets.page import Block, Page
from widgets.text import para


class StatsScreen(Surveying[Sequence[Block]]):
    """What the line costs and makes, each agent's record, and which stage leaks."""

    TAB = "stats"
    HINTS = ("retro", "propose", "back", "next")

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._page = Page("Stats")
        self._page.empty, self._page.more = para("Counting…", "muted"), said("↓ more", "muted")
        self.panes, self._page.lit = (self._page,), True

    def body(self) -> Iterable[Widget]:
        return (self._page,)

    @property
    def row(self) -> Row | None:
        return None

    def survey(self) -> Sequence[Block]:
        return figures.page(stats.read(self.client.project, words.now()))

    def surveyed(self, found: Sequence[Block]) -> None:
        self._page.show(found, keep_place=True)

    def do_stats(self) -> None:
        """It is open already."""

    @action("enter", "retro", "Read what each stage leaked, with the latest cases")
    def do_retro(self) -> None:
        def trace() -> Sequence[Block]:
            with closing(Store(self.client.project)) as store:
                leaks.held(store)
                return figures.retro(leaks.trace(store))

        self.client.host.background(trace, lambda text: self.ask(Sheet("Retro", text)), "Tracing…")

    @action(
        "I",
        "propose changes",
        "Have an agent propose changes to the prompts or checks, as a draft",
        lambda view: leaks.why_not_propose(view.client.store),
    )
    def do_propose(self) -> None:
        def begin() -> None:
            self.client.begin("retro", "asked", "The retro is queued.", "Its draft comes to the board.")

        about = (
            "An agent reads what leaked, and proposes changes to this repository's own prompts or checks."
            " That costs what a ticket does, and nothing changes until you merge its draft."
        )
        choices = [Choice(said("Propose changes"), begin, "y"), Choice(said("Not now"), key="n")]
        self.ask(Dialog("Have an agent act on the retro?", [para(about, "muted")], choices))
