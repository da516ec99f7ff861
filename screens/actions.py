"""Each action is declared once. The keys, footer, help, palette and docs/keys.md come from that."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple

Keymap = Mapping[str, tuple[str, ...]]
WhyNot = Callable[[Any], str | None]  # given the screen

_SHOWN = {
    "escape": "esc",
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
    "pageup": "pgup",
    "pagedown": "pgdn",
}


class Action(NamedTuple):
    name: str  # the screen's method is `do_<name>`, and keys.yaml rebinds it by this
    keys: tuple[str, ...]
    label: str
    does: str
    group: str
    why_not: WhyNot


def action[Method: Callable[[Any], None]](
    keys: str, label: str, does: str, why_not: WhyNot = lambda screen: None, group: str = "This screen"
) -> Callable[[Method], Method]:
    def declare(method: Method) -> Method:
        name = method.__name__.removeprefix("do_")
        vars(method)["action"] = Action(name, tuple(keys.split()), label, does, group, why_not)
        return method

    return declare


@cache
def actions_of(screen: type) -> Mapping[str, Action]:
    """The screen's own first, then those that it inherits."""
    found: dict[str, Action] = {}
    for kind in screen.__mro__:
        for name, method in vars(kind).items():
            if name.startswith("do_") and (declared := getattr(method, "action", None)):
                found.setdefault(declared.name, declared)
    return found


def bound(screen: type, keymap: Keymap) -> dict[str, Action]:
    """By key. A key that the person has given to one action is taken from any other."""
    actions = actions_of(screen).values()
    usual = {key: each for each in actions if each.name not in keymap for key in each.keys}
    return usual | {key: each for each in actions for key in keymap.get(each.name, ())}


def shown(key: str) -> str:
    return _SHOWN.get(key, key)
