"""How risky work is. Whoever speaks can only raise it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Literal, get_args

lazy from pathspec import GitIgnoreSpec

Risk = Literal["low", "medium", "high"]
LEVELS: tuple[Risk, ...] = get_args(Risk)
_WORDS: dict[str, Risk] = {"none": "low", "minimal": "low", "med": "medium", "moderate": "medium"}
_WORDS |= {level: level for level in LEVELS}
_PATH = re.compile(r"(?<![\w/:.-])(?:[\w.@-]{1,100}/){0,20}[\w@-]{0,100}[./][\w./-]{0,100}(?<!\.)")


def highest(*risks: Risk | None) -> Risk:
    return max(filter(None, risks), key=LEVELS.index, default="low")


def stated(field: str, labels: Iterable[str]) -> Risk | None:
    """From a `Risk:` field such as "High (touches billing)", or a label such as `risk:high` or `low-risk`.

    A risk that is stated in other words, be it "critical" or a slip of the keys, counts as high.
    """
    clause = re.split(r"[(:.,]|\s[-–—]", field.removeprefix("n/a"))[0]
    given = [re.findall(r"[^\W_]+", clause)[:3]]
    given += [
        list({*words} - {"risk"})
        for label in labels
        if len(words := re.findall("[a-z]+", label)) == 2 and "risk" in words
    ]
    named = [
        highest(*([_WORDS[word] for word in words if word in _WORDS] or ["high"])) for words in given if words
    ]
    return highest(*named) if named else None


def of_paths(rules: Mapping[Risk, Sequence[str]], paths: Sequence[str]) -> Risk | None:
    hit = [level for level, patterns in rules.items() if touches(patterns, paths)]
    return highest(*hit) if hit else None


def touches(patterns: Sequence[str], paths: Sequence[str]) -> bool:
    return any(matcher(*patterns).match_files(paths))


@lru_cache(maxsize=64)
def matcher(*patterns: str) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(patterns)


def paths_in(text: str) -> list[str]:
    """What may be paths, in a ticket that is yet to be built."""
    return list(dict.fromkeys(found.removeprefix("./") for found in _PATH.findall(text) if found.strip("./")))
