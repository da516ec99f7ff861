"""The tickets that a pull request comes from."""

import re

from alf_tui.forges.inbox import Entry, Inbox

_CLOSES = re.compile(r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s{1,5}#0*(\d{1,9})\b", re.I)
_MOST = 5


def tickets(inbox: Inbox, description: str) -> list[Entry]:
    """Those that it says it closes, if their text may reach an agent."""
    shown = re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", description)  # templates keep their examples in comments
    ids = list(dict.fromkeys(_CLOSES.findall(shown)))[:_MOST]
    return [entry for entry in map(inbox.get, ids) if entry and entry.text]
