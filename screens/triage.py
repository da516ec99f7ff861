"""The keys that act on a run. They are the same on the board and on each of the run's own screens."""

import os
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from alf_tui.store import commands, history, jobs, matrix, previews
from alf_tui.store.board import Row
from alf_tui.store.runs import Flag
from screens.actions import WhyNot, action
from screens.client import Client, Desk
from screens.dialog import Choice, Dialog
from screens.proposal import proposal
from screens.view import ANYWHERE, View, in_a_terminal
from screens.words import answers, prose, question, said, titled
from widgets.field import Field
from widgets.table import lately
from widgets.text import Line, Para, para

DECIDE, READ = "Deciding on a row", "Reading a row"


def _row_with(why_not: Callable[[Row], str | None]) -> WhyNot:
    return lambda view: why_not(view.row) if view.row else "no row is selected"


def _takes(signal: str) -> WhyNot:
    return _row_with(lambda row: commands.why_not(row, signal))


def has(artefact: str, lack: str) -> WhyNot:
    def why_not(view: Triage) -> str | None:
        if view.row and history.has_artefact(view.client.store, view.row.key, artefact):
            return None
        return f"{view.row.key} {lack}" if view.row else "no row is selected"

    return why_not


def _parked_with(holds: Callable[[Row], object], lack: str) -> WhyNot:
    return _row_with(
        lambda row: commands.why_not(row, "unpark") or (None if holds(row) else f"{row.key} {lack}")
    )


def _is_page(address: str | None) -> bool:
    return (address or "").startswith(("http://", "https://"))


def _page(row: Row) -> str | None:
    return row.card.url if _is_page(row.card.url) else previews.address(row)


def _unrepairable(view: Triage) -> str | None:
    row = view.row
    if not (row and commands.is_refused(row)):
        return f"{row.key} is not refused by the readiness gate" if row else "no row is selected"
    begun = (each for each in view.client.board.rows if each.key.startswith("repair/"))
    return next((f"{each.key} is under way" for each in begun if "cancel" in each.accepts), None)


def _numbered(options: Sequence[tuple[Line, Callable[[], None]]]) -> list[Choice]:
    return [Choice(text, take, str(number) * (number < 10)) for number, (text, take) in enumerate(options, 1)]


def _uneditable(view: Triage) -> str | None:
    if not (view.row and view.row.card.source):
        return f"{view.row.key} has no file" if view.row else "no row is selected"
    return None if _is_page(view.row.card.source) else in_a_terminal(view)


def _no_diff(view: Triage) -> str | None:
    return None if view.unfinished else has("draft.diff", "has no draft yet")(view)


a_row = _row_with(lambda row: None)
_has_work = _parked_with(lambda row: row.card.sha or "adopt" in row.accepts, "has nothing to build")


class Triage(View):
    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._watched: tuple[str, int] | None = None
        self._changed = float("-inf")

    @property
    def row(self) -> Row | None:
        raise NotImplementedError

    @property
    def chosen(self) -> Row:
        """The row, for an action that applies only when there is one."""
        assert self.row
        return self.row

    @property
    def steady(self) -> bool:
        """False while the row is one that the person cannot have read yet."""
        return not lately(self._changed)

    @property
    def unfinished(self) -> bool:
        """Whether the row is parked with saved work, of which there is no draft."""
        row = self.row
        parked = row and row.flag is Flag.PARK and row.card.sha and row.card.base and not row.card.branch
        return bool(row and parked and not history.has_artefact(self.client.store, row.key, "draft.diff"))

    def visit(self, row: Row) -> None:
        self.client.host.go(self.screen_for(row), row.key)

    def look(self) -> None:
        super().look()
        before, row = self._watched, self.row
        self._watched = (row.key, row.version) if row else None
        if before and row and before[0] == row.key and before[1] != row.version:
            self.surprise()

    def follow_on(self, other: Triage) -> None:
        """What the person has seen of a row there is no surprise here."""
        if other.row is self.row:
            self._watched, self._changed = other._watched, other._changed

    def surprise(self) -> None:
        """What the keys would act on has changed by itself."""
        self._changed = time.monotonic()

    def perform(self, name: str) -> None:
        if self.actions[name].group == DECIDE and not self.steady and not self.why_not(name):
            self.client.say(
                "That row has only just changed, so nothing was done. Look, and press again.", "warning"
            )
        else:
            super().perform(name)

    def label(self, name: str) -> str:
        if name == "plan" and self.row and (shown := proposal(self.client, self.row.key)):
            return f"read the {shown.kind}"
        if name == "draft" and self.unfinished:
            return "read the diff"
        return "resume" if name == "pause" and self.client.board.line.paused else super().label(name)

    def tab(self, name: str) -> str:
        shown = proposal(self.client, self.row.key) if name == "plan" and self.row else None
        return super().tab(shown.kind if shown else "diff" if name == "draft" and self.unfinished else name)

    def screen_for(self, row: Row) -> str:
        """The one that shows what matters about the row now."""
        holds = partial(history.has_artefact, self.client.store, row.key)
        if row.seat:
            return "log"
        if "approve" in row.accepts and holds("plan.json"):
            return "plan"
        if holds(matrix.ARTEFACT) and not (row.reason and row.reason.code != "gate"):
            return "matrix"
        return "draft" if row.flag in (Flag.DONE, Flag.MERGED) and holds("draft.md") else "ticket"

    def _send(self, name: str, done: str) -> Callable[..., None]:
        """Bound to the row as it is now: if it changes while a dialog is open, the engine refuses."""
        return partial(self.client.command, self.chosen, name, f"{self.chosen.key} {done}.")

    def _about(self, text: str) -> list[Para]:
        return [Para(titled(self.chosen)), *prose(text, "muted")]

    def _confirm(self, heading: str, text: str, yes: str, then: Callable[[], None]) -> None:
        choices = [Choice(said(yes, "error"), then, "y"), Choice(said("No, leave it"), key="n")]
        self.ask(Dialog(heading, self._about(text), choices, start=1))

    def _note(self, heading: str, text: str, then: Callable[[str], None]) -> None:
        self._write(heading, self.chosen.key, self._about(text), then)

    def _write(self, heading: str, key: str, text: Sequence[Para], then: Callable[[str], None]) -> None:
        def typed(words: str) -> None:
            self.client.typed[key] = words
            then(words)

        self.ask(Dialog(heading, text, field=Field(self.client.typed.get(key, "")), typed=typed))

    @action("a", "approve", "Approve exactly this text", _takes("approve"), DECIDE)
    def do_approve(self) -> None:
        self._send("approve", "is approved")()

    @action("w", "answer", "Write or choose the answer", _takes("answer"), DECIDE)
    def do_answer(self) -> None:
        card, send = self.chosen.card, self._send("answer", "has your answer")
        text = [Para(titled(self.chosen)), *question(self.chosen)]
        write = partial(self._write, "Answer", self.chosen.key, text, lambda words: send(text=words))
        takes = [partial(send, text=choice) for choice in card.choices]
        if choices := _numbered(list(zip(answers(self.chosen), takes, strict=True))):
            self.ask(Dialog("Answer", text, [*choices, Choice(said("Something else…"), write, "w")]))
        else:
            write()

    @action("F", "repair", "Draft what refused tickets lack", _unrepairable, DECIDE)
    def do_repair(self) -> None:
        # A repair takes one target at a time: that of its first key.
        keys = sorted(commands.refused(self.client.board), key=lambda key: key != self.chosen.key)
        self.client.begin(
            "repair", "tickets", "The planner is drafting repairs for your approval.", keys=keys
        )

    @action("r u", "retry", "Unpark, from the saved work", _takes("unpark"), DECIDE)
    def do_retry(self) -> None:
        self._send("unpark", "is unparked")()

    @action(
        "R",
        "retry with a note",
        "Unpark, and say what to change",
        _takes("unpark"),
        DECIDE,
    )
    def do_note(self) -> None:
        send = self._send("unpark", "is unparked with your note")
        self._note(
            "Retry with a note",
            "The Developer resumes from the saved work, and reads this first.",
            lambda note: send(note=note),
        )

    @action(
        "h",
        "hand to another agent",
        "Unpark, and choose the agent",
        lambda view: (
            _takes("unpark")(view)
            or (None if view.client.board.line.agents else "the line has named no agents yet")
        ),
        DECIDE,
    )
    def do_hand(self) -> None:
        agents = self.client.board.line.agents
        choices = _numbered(
            [
                (said(name), partial(self._send("unpark", f"is handed to {name}"), agent=name))
                for name in agents
            ]
        )
        tried = [
            job.agent for job in jobs.of_run(self.client.store, self.chosen.key) if job.role == "developer"
        ][-1:]
        start = next((place for place, name in enumerate(agents) if name not in tried), 0)
        about = self._about("It starts from the saved work.")
        self.ask(Dialog("Hand to another agent", about, choices, start=start))

    @action(
        "S",
        "ship as it is",
        "Draft it, with findings listed",
        _parked_with(lambda row: row.card.sha, "has no work yet"),
        DECIDE,
    )
    def do_ship(self) -> None:
        text = "It becomes a draft that lists what is open, and says that you shipped it."
        self._confirm(
            "Ship it as it is?",
            text,
            "Yes, ship it",
            partial(self._send("unpark", "is being shipped"), ship=True),
        )

    @action(
        "!",
        "take over",
        "A shell in it, then hand it back",
        lambda view: in_a_terminal(view) or _has_work(view),
        DECIDE,
    )
    def do_take_over(self) -> None:
        row, host = self.chosen, self.client.host
        send = self._send("unpark", "is handed back, to be checked and reviewed")

        def prepare() -> tuple[Desk, Path]:
            desk = host.factory.desk(row)
            return desk, desk.open()

        def work(desk: Desk, folder: Path) -> None:
            greeting = (
                f"This is the saved work of {row.key}. Edit and commit as you like, then exit the shell."
            )
            if not host.in_terminal([os.environ.get("SHELL") or "sh"], folder, greeting):
                return
            hand_back = partial(
                host.background, desk.hand_back, lambda commit: send(commit=commit), "Committing…"
            )
            choices = [
                Choice(
                    said("Hand it back"),
                    hand_back,
                    "y",
                    said("your work is committed, checked and reviewed", "muted"),
                ),
                Choice(
                    said("Not yet"),
                    key="n",
                    note=said("it stays parked, and the worktree stays as it is", "muted"),
                ),
            ]
            self.ask(Dialog("Hand it back?", [Para(titled(row))], choices))

        host.background(prepare, lambda prepared: work(*prepared), "Preparing a worktree…")

    @action(
        "e",
        "edit",
        "In $EDITOR, or on its forge",
        _uneditable,
        DECIDE,
    )
    def do_edit(self) -> None:
        source = self.chosen.card.source or ""
        if _is_page(source):
            self._browse(source)
        else:
            self.edit(source)

    @action("b", "send back", "With a note, to be reworked", _takes("reject"), DECIDE)
    def do_reject(self) -> None:
        send = self._send("reject", "is sent back")
        self._note("Send back", "What should change?", lambda note: send(note=note))

    @action(
        "B",
        "build afresh",
        "With a note, to be built anew",
        lambda view: _takes("reject")(view) or has("draft.md", "has no draft")(view),
        DECIDE,
    )
    def do_restart(self) -> None:
        send = self._send("reject", "is sent back to be built afresh")
        text = "The ticket is built again from its base. What should be different?"
        self._note("Build afresh", text, lambda note: send(note=note, restart=True))

    @action("K", "restack", "Rebase the draft on its base", _takes("restack"), DECIDE)
    def do_restack(self) -> None:
        self._send("restack", "is being restacked")()

    @action("A", "adopt a branch", "You built it by hand", _takes("adopt"), DECIDE)
    def do_adopt(self) -> None:
        send, host = self._send("adopt", "adopts your branch"), self.client.host
        self._note(
            "Adopt a branch",
            "Which branch holds it? What depends on it will stack there.",
            lambda name: host.background(
                partial(host.factory.find_branch, name), lambda _: send(branch=name)
            ),
        )

    @action("x", "cancel", "End it; its saved work is kept", _takes("cancel"), DECIDE)
    def do_cancel(self) -> None:
        text = "The run ends, and any worker on it is stopped. Its saved work is kept."
        self._confirm("Cancel this run?", text, "Yes, cancel it", self._send("cancel", "is cancelled"))

    @action("d", "read the draft", "Its body, diff and findings", _no_diff, READ)
    def do_draft(self) -> None:
        self.client.host.go("draft", self.chosen.key)

    @action("P", "read the plan", "Text, graph and second opinion", has("plan.json", "is not a plan"), READ)
    def do_plan(self) -> None:
        self.client.host.go("plan", self.chosen.key)

    @action(
        "c y",
        "copy merge command",
        "The command that merges it",
        has("merge.txt", "has no draft to merge"),
        READ,
    )
    def do_copy(self) -> None:
        command = (history.artefact(self.client.store, self.chosen.key, "merge.txt") or "").strip()
        self.app.copy_to_clipboard(command)
        self.client.say(f"Copied: {command}")

    @action(
        "o",
        "open its page",
        "The draft's page, in a browser",
        _row_with(lambda row: None if _page(row) else f"{row.key} has no page on a forge"),
        READ,
    )
    def do_browse(self) -> None:
        self._browse(_page(self.chosen) or "")

    def _browse(self, url: str) -> None:
        self.app.open_url(url)
        self.client.say(f"Opened {url}")

    @action("i", "read the ticket", "All its evidence, and its text", a_row, READ)
    def do_ticket(self) -> None:
        self.client.host.go("ticket", self.chosen.key)

    @action("l", "log", "What agents and checks printed", a_row, READ)
    def do_log(self) -> None:
        self.client.host.go("log", self.chosen.key)

    @action("t", "trace", "Steps and tool calls, in time", a_row, READ)
    def do_trace(self) -> None:
        self.client.host.go("trace", self.chosen.key)

    @action(
        "space",
        "next for you",
        "Go to the next row that needs you, or else the next draft",
        lambda view: None if view.due() else "nothing needs you",
        ANYWHERE,
    )
    def do_next(self) -> None:
        due = self.due()
        keys = [row.key for row in due]
        here = keys.index(self.row.key) if self.row and self.row.key in keys else -1
        self.visit(due[(here + 1) % len(due)])

    def due(self) -> Sequence[Row]:
        flagged = self.client.board.flagged
        return [*flagged[Flag.PARK], *flagged[Flag.ASK], *flagged[Flag.CHECK]] or flagged[Flag.DONE]

    @action("s", "start", "Pick a target, see what the gate would refuse, and start it", group=ANYWHERE)
    def do_start(self) -> None:
        host = self.client.host

        text = [
            para("A ticket folder, one ticket or a plan. You see its tickets first.", "muted"),
            para("On a forge: #12, milestone:NAME or label:NAME.", "muted"),
        ]
        dialog = Dialog(
            "Start a target",
            text,
            field=Field(hint="a path, or a forge's target"),
            typed=partial(host.go, "target"),
        )
        self.ask(dialog)
        host.background(
            host.factory.targets,
            lambda found: dialog.suggest(
                [Choice(said(each), partial(host.go, "target", each)) for each in found]
            ),
        )

    @action("1", "board", "The board", group=ANYWHERE)
    def do_board(self) -> None:
        self.client.host.go("board")

    @action("2", "seats", "Every seat, with its agent, CPU and memory", group=ANYWHERE)
    def do_seats(self) -> None:
        self.client.host.go("seats")

    @action("3", "stats", "What the line costs, and which stage leaks", group=ANYWHERE)
    def do_stats(self) -> None:
        self.client.host.go("stats")

    @action("4", "tasks", "The standing tasks, to see or to start one now", group=ANYWHERE)
    def do_tasks(self) -> None:
        self.client.host.go("tasks")


class RunView(Triage):
    """A screen about one run."""

    def __init__(self, client: Client, key: str) -> None:
        super().__init__(client)
        self.run_key = key

    @property
    def row(self) -> Row | None:
        return self.client.board.by_key.get(self.run_key)

    def tabs(self) -> Sequence[str]:
        planned = self.row and self.screen_for(self.row) == "plan" and self.TAB != "ticket"
        names = ("ticket", "plan", "log", "trace", "draft")[1 if planned else 0 :]
        return ["board", *(name for name in names if not self.why_not(name))]
