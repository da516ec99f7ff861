"""Every screen by name. A module is imported when its screen is first opened."""

from importlib import import_module

from screens.view import View

NAMES = (
    *("board", "ticket", "plan", "log", "trace", "draft"),
    *("seats", "target", "welcome", "matrix", "stats", "tasks"),
)


def screen_class(name: str) -> type[View]:
    found: type[View] = getattr(import_module(f"screens.{name}"), f"{name.capitalize()}Screen")
    return found
