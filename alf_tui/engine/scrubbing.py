"""Making text fit to leave this machine."""

import os
import re
from pathlib import Path

from alf_tui.engine import seating
from alf_tui.engine.factory import Factory
from alf_tui.gates.secrets import redact
from seats.sandbox.credentials import is_secret

_SHORTEST_SECRET = 12  # a shorter value, such as `true`, is a setting


class Scrubber:
    """Takes out known kinds of key, the secrets of the environment and the `copy` files, and our paths."""

    def __init__(self, factory: Factory) -> None:
        given = (value.strip() for name, value in os.environ.items() if is_secret(name, value))
        self.secrets = seating.copied_secrets(factory) | {
            value for value in given if len(value) >= _SHORTEST_SECRET
        }
        places = {factory.project.state: "$ALF", factory.project.checkout: ".", Path.home(): "~"}
        self._places = {
            re.compile(rf"{re.escape(str(path))}(?![\w-])"): name
            for path, name in places.items()
            if path.name
        }

    def __call__(self, text: str) -> str:
        for value in self.secrets:
            text = text.replace(value, "[redacted]")
        for place, name in self._places.items():
            text = place.sub(name, text)
        return redact(text)
