"""The first start in a repository."""

from collections.abc import Iterable

from textual.widget import Widget

from alf_tui.project import CONFIG
from screens.actions import action
from screens.client import Client, Survey
from screens.view import View
from screens.words import prose, said
from widgets.page import Page
from widgets.text import Para, cells, fit, para


def _surveyed(view: WelcomeScreen) -> str | None:
    return None if view.survey else "it is still looking"


class WelcomeScreen(View):
    """In a repository with no configuration: what was found, to confirm before anything is written."""

    HINTS = ("begin", "configure", "again", "quit")

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._page = Page("First start")
        self._page.empty = para("Looking at this repository…", "muted")
        self.panes, self._page.lit = (self._page,), True
        self.survey: Survey | None = None

    def body(self) -> Iterable[Widget]:
        yield self._page

    def on_mount(self) -> None:
        self.call_after_refresh(self.do_again)

    def _show(self, survey: Survey) -> None:
        self.survey = survey
        widest = max((cells(said(name)) for name, _ in survey.lines), default=0) + 2
        text = [para(), para("Tickets in, reviewed drafts out. This is what was found here:", "bold"), para()]
        text += [
            Para(said(value), (("  ", ""), *fit(said(name, "primary"), widest)))
            for name, value in survey.lines
        ]
        text += [
            each
            for problem in survey.problems
            for each in (para(), *prose(problem, "error", (("▎ ", "error"),)))
        ]
        keys = {
            "begin": f"writes this to {CONFIG} and opens the board",
            "configure": f"writes this to {CONFIG} and opens your editor",
            "again": "looks again",
        }
        text.append(para())
        for name, does in keys.items():
            if not self.why_not(name):
                text.append(Para(((does, f"@{name}"),), (("  ", ""), *fit(self.hint(name)[:1], 7))))
        self._page.show(text)
        self.footer.redraw()

    def _go_on(self) -> None:
        self.client.host.go("board")
        self.client.host.start_engine()

    @action(
        "enter",
        "confirm",
        f"Write {CONFIG} and open the board",
        lambda view: _surveyed(view) or ("mend what is in red first" if view.survey.problems else None),
    )
    def do_begin(self) -> None:
        self._write()
        self._go_on()

    @action("e C", "edit first", f"Write {CONFIG} and open it in $EDITOR", _surveyed)
    def do_configure(self) -> None:
        self._write()
        self.edit(str(self.client.project.config_file))
        self._go_on()

    def _write(self) -> None:
        assert self.survey
        if not self.client.project.config_file.exists():  # the person may have written one meanwhile
            self.survey.write()

    @action("r", "look again", "Look again, after you have changed something")
    def do_again(self) -> None:
        self.client.host.background(self.client.host.factory.survey, self._show)

    def do_back(self) -> None:
        """There is nothing behind this screen yet."""
