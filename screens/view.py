"""What every full screen has: the header, the alerts, the footer, and the keys that work everywhere."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.screen import Screen
from textual.widget import Widget

from alf_tui.store import previews
from alf_tui.store.board import Board
from alf_tui.store.runs import Flag
from screens import preferences, touch, words
from screens.actions import Action, action, actions_of, bound, shown
from screens.client import Client
from screens.dialog import Choice, Dialog, Sheet, pasted
from screens.words import count, said
from seats.text import printable
from widgets.canvas import Bar, Pane
from widgets.field import Field
from widgets.text import Line, Para, cells, fit, joined, para, spread, tinted

MOVE, ANYWHERE = "Moving", "Anywhere"
TOP = ("board", "seats", "stats", "tasks")  # the screens that are about no one run
WIDE = 120  # from this width on, side panes are shown
_STATES = {
    "running": ("●", "success"),
    "attached": ("●", "success"),
    "paused": ("‖", "warning"),
    "stopped": ("■", "error"),
}
_MOST_ALERT_ROWS = 4


def in_a_terminal(view: View) -> str | None:
    return "it needs a terminal, and this is a browser" if view.client.host.in_browser else None


class View(Screen[None]):
    DEFAULT_CSS = """
    View { background: $background; overflow: hidden hidden; }
    View > .body { height: 1fr; }
    View .across { layout: horizontal; }
    View Pane { width: 1fr; height: 1fr; }
    """
    AUTO_FOCUS = ""
    BLANK = True
    HORIZONTAL_BREAKPOINTS = [(0, "-phone"), (touch.NARROWEST, "-narrow"), (WIDE, "-wide")]
    TAB: ClassVar[str] = ""  # the action that opens it
    FOLLOWS: ClassVar[bool] = False  # it shows a live job's output, which the store does not hold
    HINTS: ClassVar[Sequence[str]] = ()  # the footer's actions, as far as they apply and fit
    TAPS: ClassVar[Sequence[str]] = ()  # a phone's buttons, where they are not the hints

    def __init__(self, client: Client) -> None:
        super().__init__()
        self.client = client
        self.actions = actions_of(type(self))
        self.panes: Sequence[Pane] = ()  # those that the movement keys can go to
        self._bound = bound(type(self), client.keymap)
        self._keys: dict[str, list[str]] = {name: [] for name in self.actions}
        for key, each in self._bound.items():
            self._keys[each.name].append(shown(key))
        self._header, self._alerts = Bar(self._head, "bar"), Bar(self._alert)
        self.footer = Bar(self._foot, "bar")
        self._typing: tuple[Field, Callable[[str], None], Callable[[str | None], None]] | None = None
        self._board: Board | None = None
        self._framed: object = None

    def body(self) -> Iterable[Widget]:
        raise NotImplementedError

    def reread(self) -> None:
        """The store has changed."""

    def tick(self) -> None:
        """Time has passed."""

    def tabs(self) -> Sequence[str]:
        return TOP if self.TAB in TOP else ()

    def tab(self, name: str) -> str:
        return name.capitalize()

    def compose(self) -> ComposeResult:
        yield self._header
        yield self._alerts
        yield from self.body()
        yield self.footer

    def look(self) -> None:
        """Show what the client has read, and what it has to say."""
        client = self.client
        changed = client.board is not self._board
        if changed:
            self._board = client.board
            self.reread()
        framed = client.message, client.host.trouble, client.host.state
        if changed or framed != self._framed:
            self._framed = framed
            for bar in (self._header, self._alerts, self.footer):
                bar.redraw()

    def press(self, key: str, character: str | None) -> None:
        if self._typing:
            self._type(key, character)
        elif found := self._bound.get(character if character and key != "space" else key):
            self.perform(found.name)

    def paste(self, text: str) -> None:
        if self._typing:
            self._typing[0].insert(" ".join(pasted(text).split()))
            self._type("", None)

    def perform(self, name: str) -> None:
        if why := self.why_not(name):
            self.client.say(f"{self.actions[name].label.capitalize()}: {why}.", "warning")
        else:
            getattr(self, f"do_{name}")()

    def why_not(self, name: str) -> str | None:
        return self.actions[name].why_not(self)

    def click(self, name: str) -> None:
        if name in self.actions:
            self._typing = None
            self.perform(name)
            self.footer.redraw()

    def on_pane_touched(self, event: Pane.Touched) -> None:
        if event.pane in self.panes:
            self.light(event.pane)

    def light(self, lit: Pane) -> None:
        for pane in self.panes:
            pane.lit = pane is lit
            pane.redraw()

    @property
    def pane(self) -> Pane:
        return next(pane for pane in self.panes if pane.lit)

    @property
    def field(self) -> Field | None:
        """What is being typed."""
        return self._typing[0] if self._typing else None

    @property
    def upright(self) -> bool:
        return touch.upright(self.app.size)

    def key(self, name: str) -> str:
        """The key to show for an action. One that has none is still in the palette."""
        return next(iter(self._keys[name]), "·")

    def hint(self, name: str, text: str | None = None) -> Line:
        return (
            (self.key(name), f"accent bold @{name}"),
            (f" {text or self.label(name)}", f"@{name}"),
        )

    def ask(self, dialog: Dialog | Sheet) -> None:
        self.app.push_screen(dialog)

    def type_in_footer(
        self, field: Field, changed: Callable[[str], None], ended: Callable[[str | None], None]
    ) -> None:
        """`ended` gets the text, or None after escape."""
        self._typing = field, changed, ended
        self.footer.redraw()

    def _type(self, key: str, character: str | None) -> None:
        assert self._typing
        field, changed, ended = self._typing
        if key in ("enter", "escape", "ctrl+c"):
            self._typing = None
            ended(field.text if key == "enter" else None)
        elif key in ("up", "down"):
            self.perform(key)
        else:
            field.press(key, character)
            changed(field.text)
        self.footer.redraw()

    def _head(self, room: int) -> Sequence[Line]:
        board, host = self.client.board, self.client.host
        roomy = room + 2 >= touch.NARROWEST  # else there is no name, and no key before a tab
        tabs = [
            tinted(
                (*((" ", f"@{name}"),) * roomy, *self.hint(name, self.tab(name))[not roomy :], (" ", "")),
                tone,
            )
            for name in self.tabs()
            for tone in ["bold selected" if name == self.TAB else ""]
        ]
        mark, tone = _STATES.get(host.state, ("○", "muted"))
        state = (f"{mark} {host.state}", tone)
        left = (*(("alf-tui", "primary bold"), (" ", "")) * roomy, *joined(tabs, (" " * (room > WIDE), "")))
        where = joined([said(self.client.project.checkout.name, "bold"), said(", ".join(board.line.targets))])
        if self.TAB not in ("", "board") and (
            due := len(board.flagged[Flag.PARK]) + len(board.flagged[Flag.ASK])
        ):
            left += ((" ", ""), (f"▲ {due}{' for you' * roomy}", "error bold @next"))
        spare = room - cells(left) - cells((state,)) - 4
        right = (
            *next(each for each in (where, where[:1], ()) if cells(each) <= max(spare, 0)),
            ("  ", ""),
            state,
        )
        return [spread(left, right, room)]

    def _alert(self, room: int) -> Sequence[Line]:
        rows: list[Line] = []
        if trouble := self.client.host.trouble:
            text = Para(((" ".join(printable(trouble).split()), "error"),), (("■ ", "error"),))
            keys = joined([self.hint("engine"), self.hint("configure")], ("   ", ""))
            rows += [*text.rows(room)[: _MOST_ALERT_ROWS * 2], (("  ", ""), *keys)]
        if warnings := [*self.client.board.warnings(), *self.client.complaints]:
            text = Para(joined([said(each, "warning") for each in warnings]), (("▲ ", "warning"),))
            rows += text.rows(room)[:_MOST_ALERT_ROWS]
        return rows

    def _foot(self, room: int) -> Sequence[Line]:
        if self._typing:
            return self._typing[0].rows(room, "/")
        message = self.client.message
        told = Para(said(*message)).rows(room)[:_MOST_ALERT_ROWS] if message else []
        if self.upright:
            return [*told, *self._buttons(room)]
        if told:
            return told
        gap, right = ("  ", ""), self.hint("help")
        left: Line = ()
        for name in self.HINTS:
            hint = self.hint(name)
            if cells(left) + cells(hint) + cells(right) + 2 <= room and not self.why_not(name):
                left += (*hint, gap)
        return [spread(left, right, room)]

    def _buttons(self, room: int) -> Sequence[Line]:
        """`back` comes first: a double tap on the button that opened the screen then decides nothing."""
        names = sorted(self.TAPS or self.HINTS, key=lambda name: name != "back")
        offered = [name for name in names if name != "pane" and not self.why_not(name)]
        chosen = [*offered[: touch.BUTTONS - 1], "palette"]
        return touch.buttons([(name, self.label(name)) for name in chosen], room)

    def label(self, name: str) -> str:
        """What an action is called just now."""
        return self.actions[name].label

    @action("down j", "down", "Down a line", group=MOVE)
    def do_down(self) -> None:
        self.pane.step(1)

    @action("up k", "up", "Up a line", group=MOVE)
    def do_up(self) -> None:
        self.pane.step(-1)

    @action("pagedown ctrl+d", "page down", "Down a page", group=MOVE)
    def do_page_down(self) -> None:
        self.pane.step(max(self.pane.room.height - 2, 1))

    @action("pageup ctrl+u", "page up", "Up a page", group=MOVE)
    def do_page_up(self) -> None:
        self.pane.step(-max(self.pane.room.height - 2, 1))

    @action("g home", "top", "To the top", group=MOVE)
    def do_top(self) -> None:
        self.pane.jump(end=False)

    @action("G end", "bottom", "To the bottom", group=MOVE)
    def do_bottom(self) -> None:
        self.pane.jump(end=True)

    @action(
        "tab shift+tab",
        "switch pane",
        "Move in the other pane",
        lambda view: None if len(view.panes) > 1 else "this screen has only one",
        MOVE,
    )
    def do_pane(self) -> None:
        self.light(self.panes[(self.panes.index(self.pane) + 1) % len(self.panes)])

    @action("escape", "back", "Go back, or clear the filter or search", group=MOVE)
    def do_back(self) -> None:
        self.client.host.go("back")

    @action(
        "p",
        "pause",
        "Pause or resume the line. Work in hand goes on",
        lambda view: None if view.client.board.running else "the line is not running",
        ANYWHERE,
    )
    def do_pause(self) -> None:
        if self.client.board.line.paused:
            self.client.tell_engine("resume", "The line is resumed.")
        else:
            self.client.tell_engine("pause", "The line is paused.")

    @action(
        "ctrl+r",
        "restart the engine",
        "Start the engine again after it failed",
        lambda view: None if view.client.host.trouble else "it has not failed",
        ANYWHERE,
    )
    def do_engine(self) -> None:
        self.client.host.start_engine()

    @action("C", "edit configuration", "Open .alf/config.yaml in $EDITOR", in_a_terminal, ANYWHERE)
    def do_configure(self) -> None:
        if self.edit(str(self.client.project.config_file)) and self.client.host.trouble:
            self.client.host.start_engine()

    def edit(self, path: str) -> bool:
        # Through the shell as git does, since $EDITOR may hold arguments. The path is never shell text.
        argv = ["sh", "-c", 'eval "exec ${VISUAL:-${EDITOR:-vi}} \\"\\$1\\""', "sh"]
        checkout = self.client.project.checkout
        return self.client.host.in_terminal([*argv, str(checkout / path)], checkout)

    @action("T", "theme", "Choose a theme", group=ANYWHERE)
    def do_theme(self) -> None:
        app, before = self.app, self.app.theme
        wear = partial(setattr, app, "theme")

        def keep(name: str) -> None:
            wear(name)
            self.client.host.background(partial(preferences.choose_theme, name), lambda _: None)

        themes = sorted(app.available_themes.items())
        choices = [
            Choice(
                said(name),
                partial(keep, name),
                "",
                said("dark" if theme.dark else "light", "muted"),
                partial(wear, name),
            )
            for name, theme in themes
        ]
        start = [name for name, _ in themes].index(before)
        self.ask(Dialog("Theme", (), choices, Field(), dropped=partial(wear, before), start=start))

    @action(": ctrl+p", "commands", "Find any command by name", group=ANYWHERE)
    def do_palette(self) -> None:
        def choice(each: Action) -> Choice:
            why = self.why_not(each.name)
            label, note = (
                said(each.label, "muted" if why else ""),
                said(why or each.does, "faint" if why else "muted"),
            )
            return Choice(label, partial(self.perform, each.name), self.key(each.name), note)

        offered = [each for each in self.actions.values() if each.group != MOVE and each.name != "palette"]
        offered.sort(key=lambda each: bool(self.why_not(each.name)))
        self.ask(Dialog("Commands", (), [choice(each) for each in offered], Field(hint="type to search")))

    @action("? f1", "help", "Every key of this screen", group=ANYWHERE)
    def do_help(self) -> None:
        text: list[Para] = []
        for group in dict.fromkeys(each.group for each in self.actions.values()):
            text += [para(group, "primary bold")]
            for each in (each for each in self.actions.values() if each.group == group):
                keys = fit(((" ".join(self._keys[each.name]), "accent bold"),), 16)
                label = fit(((each.label, "muted" if self.why_not(each.name) else ""),), 24)
                text.append(Para(((each.does, "muted"),), (*keys, *label)))
            text.append(para())
        text += [para("Flags", "primary bold")]
        text += [
            para(means, "", fit(((flag, f"{tone} bold"),), 16)) for flag, (tone, means) in words.FLAGS.items()
        ]
        text += [para(), *words.prose(f"Keys can be rebound in {preferences.keys_file()}", "muted")]
        self.ask(Sheet("Keys", text))

    @action(
        "ctrl+z", "suspend", "Back to the shell until `fg`. Only live workers go on", in_a_terminal, ANYWHERE
    )
    def do_suspend(self) -> None:
        self.app.action_suspend_process()

    @action("q ctrl+c ctrl+q", "quit", "Quit. With live lanes, it asks what to do with them", group=ANYWHERE)
    def do_quit(self) -> None:
        host, board = self.client.host, self.client.board
        workers = [row for row in board.live if not previews.is_preview(row)]  # a preview ends either way
        live = workers if board.running and not host.attached else []
        if not live:
            host.leave(stop_workers=False)
            return
        choices = [
            Choice(
                said("Leave them running"),
                partial(host.leave, stop_workers=False),
                "l",
                said("the next alf-tui picks them up", "muted"),
            ),
            Choice(
                said("Stop them"),
                partial(host.leave, stop_workers=True),
                "s",
                said("their work so far is kept", "muted"),
            ),
            Choice(said("Stay"), key="n"),
        ]
        text = [Para((*said(row.seat, "primary"), ("  ", ""), *words.titled(row))) for row in live]
        self.ask(Dialog(f"Quit with {count(len(live), 'live worker')}?", text, choices))
