"""The Verifier's verdict: which journeys there are, and what the agent's word on each is worth."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Literal

from pydantic import BaseModel, Field, field_validator

from alf_tui.tickets.markdown import Line, scan
from alf_tui.tickets.ticket import Ticket

Mark = Literal["PASS", "FAIL", "NOT RUN", "N/A"]
Stage = Literal["spec", "plan", "build", "checks", "review", "qa", "security"]
Verdict = Literal["verified", "failed", "not verified"]

# The headings under which a spec lists what to walk, the best first.
_LISTS = [
    re.compile(rf"[\W\d_]*(?:{words})[\W_]*(?:\(.*)?", re.I)
    for words in (
        r"(?:\w+ ){0,2}journeys\b.{0,40}|(?:user )?journey",
        r"(?:user |acceptance |test )?(?:scenarios|stories)\b.{0,40}",
        r"(?:acceptance |success )?criteria",
    )
]
_BOLD = re.compile(r"\*\*[^*]+\*\*:?")


class Claim(BaseModel):
    """What the agent says of one journey, in the flag state that it was given."""

    journey: int = Field(description="The journey's number")
    result: Mark
    saw: str = Field(description="What you did and saw, or why you did not")
    evidence: list[str] = Field([], max_length=20, description="Files that you left in $ALF_EVIDENCE")
    stage: Stage | None = Field(None, description="For a FAIL, the first stage that should have caught it")

    @field_validator("result", mode="before")
    @classmethod
    def _any_case(cls, given: object) -> object:
        return given.upper().replace("_", " ") if isinstance(given, str) else given


class Cell(BaseModel):
    journey: int  # from 1
    state: int  # from 0
    result: Mark = "NOT RUN"
    saw: str = "It has not been walked."
    evidence: list[str] = []  # the run's artefacts
    stage: Stage | None = None
    ticket: str | None = None  # the key of the one that was filed for it


def journeys(documents: Mapping[str, str], tickets: Iterable[Ticket]) -> list[str]:
    """The spec's own list; without one, each ticket is a journey."""
    for heading in _LISTS:
        if found := [item for text in documents.values() for item in _items(text, heading)]:
            return list(dict.fromkeys(found))
    return [": ".join(filter(None, [each.title, "; ".join(each.criteria)])) for each in tickets]


def _items(text: str, heading: re.Pattern[str]) -> list[str]:
    return [item for section in _sections(text, heading) for item in _listed(section) or _unlisted(section)]


def _sections(text: str, heading: re.Pattern[str]) -> Iterator[list[Line]]:
    """A line that is all bold heads a section too, up to the next such line or heading."""
    section: list[Line] = []
    level = 0  # of the section's heading, while in it
    for line in scan(text):
        own = line.heading or 7 * bool(not (line.code or line.depth) and _BOLD.fullmatch(line.text))
        if own and (not level or own <= level):
            yield section
            section, level = [], own * bool(heading.fullmatch(line.text))
        elif level and not line.rule:
            section.append(line)
    yield section


def _listed(section: Sequence[Line]) -> list[str]:
    """The outermost list items or the subheadings, with what follows each."""
    items: list[list[str]] = []
    outermost: int | None = None  # the depth of its items; 0 where subheadings are the items
    for line in (line for line in section if not line.blank):
        if not line.code and (
            line.heading or 0 < line.depth <= (line.depth if outermost is None else outermost)
        ):
            outermost = 0 if line.heading else line.depth
            items.append([line.text + ":" * bool(line.heading)])
        elif outermost is not None:
            items[-1].append(line.text.strip())
    return [" ".join(item).removesuffix(":") for item in items]


def _unlisted(section: Sequence[Line]) -> list[str]:
    """The rows of a table, or else the paragraphs."""
    texts = ["" if line.blank else line.text.strip() for line in section]
    rows = [text for text in texts if "|" in text]
    if len(rows) > 2 and re.fullmatch(r"[\s|:-]+", rows[1]):
        return [": ".join(filter(None, map(str.strip, row.split("|")))) for row in rows[2:]]
    return [" ".join(each.split()) for each in "\n".join(texts).split("\n\n") if each.strip()]


def weigh(
    claims: Sequence[Claim], journey: int, state: int, kept: Callable[[str], str | None]
) -> tuple[Cell, str | None]:
    """The cell, and what is wrong with the claims on it. `kept` names the artefact for a file that exists."""
    own = [claim for claim in claims if claim.journey == journey]
    if not own:
        return Cell(journey=journey, state=state, saw="The agent did not report on it."), "is not reported"
    claim = min(own, key=lambda each: ("FAIL", "NOT RUN", "PASS", "N/A").index(each.result))
    evidence = list(dict.fromkeys(filter(None, map(kept, claim.evidence))))
    cell = Cell(journey=journey, state=state, result=claim.result, saw=claim.saw.strip(), evidence=evidence)
    fault = None
    if claim.result in ("PASS", "FAIL") and not evidence:
        fault = "names no file that is in $ALF_EVIDENCE and has something in it"
    elif claim.result == "N/A" and not cell.saw:
        fault = "does not say why it does not apply"
    if claim.result == "FAIL":  # a fault is never waved through for want of paperwork
        cell.stage = claim.stage or "review"
        return cell, fault or (None if claim.stage else "names no stage")
    if fault:
        cell.result, cell.saw = "NOT RUN", f"The agent said {claim.result}, but {fault}.\n{cell.saw}".strip()
    return cell, fault


def verdict(cells: Sequence[Cell], states: Sequence[str]) -> tuple[Verdict, str]:
    """With its reason. N/A is no way round a whole journey, or a whole flag state."""
    marks = [cell.result for cell in cells]
    if failed := marks.count("FAIL"):
        return "failed", f"FAIL in {failed} of {len(cells)} cells"
    if skipped := marks.count("NOT RUN"):
        return "not verified", f"NOT RUN in {skipped} of {len(cells)} cells"
    passed = [cell for cell in cells if cell.result == "PASS"]
    if unwalked := set(range(len(states))) - {cell.state for cell in passed}:
        return "not verified", f"nothing was walked with {states[min(unwalked)]}"
    if unwalked := {cell.journey for cell in cells} - {cell.journey for cell in passed}:
        return "not verified", f"journey {min(unwalked)} was never walked"
    if not passed:
        return "not verified", "there was nothing to walk"
    return "verified", f"PASS in {len(passed)} of {len(cells)} cells" + ", the rest N/A" * ("N/A" in marks)
