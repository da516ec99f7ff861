"""The standing tasks."""

from collections.abc import Iterable, Sequence

from textual.widget import Widget

from alf_tui.errors import UsageError
from alf_tui.project import CONFIG
from alf_tui.store import tasks
from alf_tui.store.board import Row
from alf_tui.store.tasks import TaskRow
from screens import words
from screens.actions import action
from screens.client import Client, Tasks
from screens.dialog import Choice, Dialog
from screens.surveying import Surveying
from screens.words import prose, said
from widgets.page import Page
from widgets.table import Column, Columns, Table
from widgets.text import Line, Para, fit, joined, para

COLUMNS = Columns(
    (
        Column("TASK", 12, share=1),
        Column("ON", 3),
        Column("LAST", 9, share=4),
        Column("NEXT", 9),
        Column("STARTS WHEN", 20, share=6, needs=70),
    )
)


class TasksScreen(Surveying[Tasks]):
    """Each standing task: whether it is on, its last and next run, and what starts it."""

    DEFAULT_CSS = "TasksScreen #tasks { height: auto; min-height: 5; max-height: 60%; }"
    TAB = "tasks"
    HINTS = ("begin", "configure", "back", "log", "next")

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._table = Table(self._line, self._describe, COLUMNS.headings, "Tasks", "tasks")
        self._table.empty = [para("Reading…", "muted")]
        self._page = Page()
        self.panes, self._table.lit = (self._table, self._page), True
        self._tasks: Sequence[TaskRow] = ()
        self._faults: Sequence[str] = ()

    def body(self) -> Iterable[Widget]:
        return self._table, self._page

    @property
    def standing(self) -> TaskRow | None:
        return self._tasks[self._table.index] if self._tasks else None

    @property
    def row(self) -> Row | None:
        """The selected task's last run, while that is on the board."""
        last = self.standing and self.standing.last
        return self.client.board.by_key.get(last.key) if last else None

    def survey(self) -> Tasks:
        try:
            return self.client.host.factory.tasks()
        except UsageError as error:
            return (), [str(error)]

    def surveyed(self, found: Tasks) -> None:
        self._tasks, self._faults = found
        self._table.empty = [para("The tasks cannot be listed.", "muted")]
        self._table.show([task.name for task in self._tasks], asked=True)
        self._describe()

    def _line(self, index: int, room: int) -> Line:
        task = self._tasks[index]
        tones = ("bold", "success bold", "", "", "") if task.on else ("", "muted", "muted", "muted", "muted")
        return COLUMNS.line(list(map(said, task.cells(words.now()), tones, strict=True)), room)

    def _describe(self) -> None:
        text = [line for fault in self._faults for line in (*prose(fault, "error"), para())]
        if task := self.standing:
            _, state, _, due, _ = task.cells(words.now())
            how = f"`tasks: {{{task.name}: on}}` in {CONFIG} turns it on" * (not task.on)
            last = [said(task.last.key, "muted"), said(task.last.says)] if task.last else [said("never")]
            facts = {
                "is": joined([said(state), said(how, "muted")]),
                "starts": said(task.when),
                "needs": said(task.subject or "no subject"),
                "last": joined(last),
                "next": said(due),
            }
            text += [Para(value, fit(((label, "muted"),), 8)) for label, value in facts.items()]
        self._page.heading = said(task.name, "bold") if task else ()
        self._page.show(text)
        self.footer.redraw()

    def click(self, name: str) -> None:
        super().click("begin" if name == "open" else name)

    def do_tasks(self) -> None:
        """It is open already."""

    @action(
        "enter",
        "start it now",
        "Run the task once, whether it is on or off",
        lambda view: None if view.standing else "no task is selected",
    )
    def do_begin(self) -> None:
        task, client = self.standing, self.client
        assert task
        heading, draft = f"Start {task.name} now", f"task {task.name}"

        def begin(subject: str = "") -> None:
            client.follow(tasks.start(client.store, task, subject), f"{task.name} is started.")
            client.typed.pop(draft, None)

        if task.subject:
            self._write(heading, draft, prose(f"Give it {task.subject}.", "muted"), begin)
        else:
            choices = [Choice(said("Start it"), begin, "y"), Choice(said("Not now"), key="n")]
            self.ask(Dialog(f"{heading}?", [para("It runs once, in the line's lanes.", "muted")], choices))
