"""The board's keys that begin a run of their own: a request, a sweep or a review."""

from functools import partial

from alf_tui.store import commands, history
from screens.actions import action
from screens.dialog import Sheet
from screens.proposal import spaced
from screens.triage import Triage
from screens.words import rendered
from seats.text import one_line
from widgets.text import Rule, para

BEGIN = "Beginning something"
_REVIEWS = 10


class Errands(Triage):
    @action(
        "n", "new request", "Take a sentence or a file through a spec and a plan, to tickets", group=BEGIN
    )
    def do_request(self) -> None:
        client = self.client

        def begin(given: str) -> None:
            text = commands.request_text(given, client.project.checkout)
            client.begin("request", text, "The planner has your request.", text=text)
            del client.typed["request"]

        about = (
            "Say what you want, or give the path of a file that says it, from the repository's root."
            " Nothing is built until you have approved a plan."
        )
        self._write("New request", "request", [para(about, "muted")], begin)

    @action("W", "sweep now", "Have the Guardian take up what is new on every draft", group=BEGIN)
    def do_sweep(self) -> None:
        self.client.begin("sweep", "asked", "The Guardian is sweeping.")

    @action("V", "review a pull request", "Review any pull request, as a comment on it", group=BEGIN)
    def do_review(self) -> None:
        client, after = self.client, f"{self.key('reviews')} reads the reviews."

        def begin(pull: str, _: None) -> None:
            client.begin("review", f"pr {pull}", f"{pull} is being reviewed.", after, pull=pull)
            client.typed.pop("review", None)

        def find(pull: str) -> None:
            client.host.background(partial(client.host.factory.find_pull, pull), partial(begin, pull))

        about = "Its number or address; on the local forge, a branch. The review approves nothing."
        self._write("Review a pull request", "review", [para(about, "muted")], find)

    @action("v", "read the reviews", "The latest reviews of pull requests", group=BEGIN)
    def do_reviews(self) -> None:
        store = self.client.store
        reviews = [
            [Rule(one_line(title)), *rendered(text)]
            for key, title in history.titles(store, "review", _REVIEWS).items()
            if (text := history.artefact(store, key, "review.md"))
        ]
        self.ask(Sheet("Reviews", spaced(*reviews) or [para("No pull request has been reviewed.", "muted")]))
