"""What files are looked up by. A term is a letter for its kind, then a name or a word."""

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")
_ENDING = re.compile(r"(?<=\w{3})(?:ies|ied|ing|ed|es|(?<!s)s|e|y)$")
_ODD = re.compile(r"\W")

DEFINES, USES, IMPORTS, WORD = "d", "u", "i", "w"  # of a file's contents
FILE_NAME, PATH_WORD = "f", "p"  # of its path


def term(kind: str, text: str) -> str:
    """One token for SQLite, whatever the text holds. Case is lost, so a hit is only a candidate."""
    return kind + _ODD.sub("_", text).lower()


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """`parseHTTPDates` and "parsing HTTP date" give the same ones."""
    return tuple(_ENDING.sub("", word.lower()) for word in _WORD.findall(name) if len(word) > 1)


def of_path(path: str) -> str:
    *folders, name = path.split("/")
    found = {word for part in (*folders, name.rpartition(".")[0]) for word in words(part)}
    return " ".join([term(FILE_NAME, name), *(PATH_WORD + word for word in found)])
