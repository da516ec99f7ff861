"""The person's own keys and theme, which hold in every repository."""

import re
from collections.abc import Collection
from pathlib import Path

from platformdirs import user_config_path
from textual.keys import Keys
from textual.theme import Theme
lazy import yaml

from alf_tui.errors import UsageError, did_you_mean
from screens.actions import Keymap

DARK = Theme(
    "alf-dark",
    primary="#4f9cf9",
    secondary="#2fb8b0",
    accent="#a97bf5",
    success="#3fb968",
    warning="#e5a52e",
    error="#f2504b",
    foreground="#dde3ec",
    background="#12151c",
)
LIGHT = Theme(
    "alf-light",
    primary="#1f7cff",
    secondary="#0aa6a6",
    accent="#a04dff",
    success="#1fae4d",
    warning="#e08a00",
    error="#ff2e3c",
    foreground="#1c2128",
    background="#fbfaf7",
    dark=False,
)
_NAMED = {key.value for key in Keys} | {"space"}
_ALIASES = {"esc": "escape", "pgup": "pageup", "pgdn": "pagedown", "return": "enter"}


def keys_file() -> Path:
    return user_config_path("alf-tui") / "keys.yaml"


def theme_file() -> Path:
    return user_config_path("alf-tui") / "theme"


def chosen_theme() -> str | None:
    return theme_file().read_text("utf-8-sig", "replace").strip() if theme_file().is_file() else None


def choose_theme(name: str) -> None:
    theme_file().parent.mkdir(parents=True, exist_ok=True)
    theme_file().write_text(f"{name}\n")


def read_keymap(screens: Collection[Collection[str]]) -> Keymap:
    """`screens` holds the names of each screen's actions."""
    path = keys_file()
    try:
        given = yaml.load(path.read_bytes(), yaml.BaseLoader) or {}  # every value a string: `1`, `no`
    except (yaml.YAMLError, OSError) as error:
        raise UsageError(f"{path} cannot be read (put punctuation in quotes): {error}") from None
    if not isinstance(given, dict):
        raise UsageError(f"{path} must be lines such as `retry: [r, ctrl+r]`.")
    known = {name for screen in screens for name in screen}
    keymap = {}
    for name, keys in given.items():
        if name not in known:
            raise UsageError(f"{path}: no action is named {name}.{did_you_mean(name, known)}")
        words = " ".join(map(str, keys)) if isinstance(keys, list) else str(keys)
        keymap[name] = tuple(_key(word, f"{path}: {name}") for word in words.split())
    for screen in screens:
        taken: dict[str, str] = {}
        for name, key in [(each, key) for each in screen for key in keymap.get(each, ())]:
            if taken.setdefault(key, name) != name:
                raise UsageError(f"{path}: {key} is given to both {taken[key]} and {name}.")
    return keymap


def _key(word: str, where: str) -> str:
    key = word if len(word) == 1 else _ALIASES.get(word.lower(), word.lower())
    if len(key) > 1 and key not in _NAMED and not re.fullmatch(r"alt\+\w", key):
        raise UsageError(f"{where}: {word} is not a key. Keys look like x, X, ctrl+x, f2 and [x, enter].")
    return key
