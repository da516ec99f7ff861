"""The gate on a plan: what code can tell of it before the person reads it."""

from collections.abc import Collection, Mapping, Sequence
from graphlib import TopologicalSorter
from itertools import combinations

from pydantic import BaseModel, Field

from alf_tui.gates.readiness import assess
from alf_tui.tickets.parse import parse_ticket
from seats.text import one_line, printable


class Slice(BaseModel):
    """A ticket that is yet to be filed."""

    id: int = Field(ge=1, le=999)
    title: str = Field(min_length=1)
    what: str = Field(description="What works afterwards, and what its Developer must know")
    criteria: list[str]
    blocked_by: list[int] = []
    covers: list[int] = Field([], description="The numbers of the spec's criteria that it meets")
    files: list[str] = Field([], description="Existing files that it changes")
    new_files: list[str] = []
    labels: list[str] = Field([], description="Those of the offered labels that describe it")
    repository: str | None = Field(None, description="A related repository's name, or null for this one")

    @property
    def heading(self) -> str:
        return one_line(self.title, 100)

    @property
    def paths(self) -> list[str]:
        return [path.strip().removeprefix("./").rstrip("/") for path in (*self.files, *self.new_files)]

    def body(self, blockers: Sequence[str], fields: Mapping[str, str] = {}) -> str:
        given = {"Blocked by": ", ".join(blockers) or "None", "Labels": ", ".join(self.labels), **fields}
        given["Files"] = ", ".join(f"`{one_line(path)}`" for path in self.paths)
        return "\n\n".join(
            [
                *(f"**{name}:** {value}" for name, value in given.items() if value),
                f"## What to build\n\n{printable(self.what).strip()}",
                "## Acceptance criteria\n\n"
                + "\n".join(f"- [ ] {one_line(each, 2000)}" for each in self.criteria),
            ]
        )


def faults(slices: Sequence[Slice], criteria: int, paths: Mapping[str | None, Collection[str]]) -> list[str]:
    """`criteria` is how many the spec has; `paths` are each repository's files and folders."""
    texts = [each.body([str(number) for number in each.blocked_by]) for each in slices]
    tickets = assess(
        [
            parse_ticket(text, str(each.id), title=each.heading)
            for each, text in zip(slices, texts, strict=True)
        ]
    )
    found = []
    for each, ticket in zip(slices, tickets, strict=True):
        found += [f"Ticket {each.id}: {problem.message}" for problem in ticket.problems]
        edges = {str(number) for number in each.blocked_by}
        if ticket.ready and (
            ticket.done or set(ticket.blocked_by) != edges or len(ticket.criteria) != len(each.criteria)
        ):
            found.append(
                f"Ticket {each.id}: keep status, blockers, criteria and open code fences out of `what`."
            )
        if each.repository not in paths:
            found.append(f"Ticket {each.id}: there is no related repository {each.repository}.")
    covered = {number for each in slices for number in each.covers}
    found += [
        f"No ticket covers criterion {number} of the spec."
        for number in range(1, criteria + 1)
        if number not in covered
    ]
    if found:
        return found
    before = ancestors(slices)
    for each in slices:
        earlier = (
            other for other in slices if other.id in before[each.id] and other.repository == each.repository
        )
        made = {path for other in earlier for path in other.paths}
        for path in each.paths[: len(each.files)]:
            if path not in paths[each.repository] and path not in made:
                found.append(
                    f"Ticket {each.id} cites {path}, which does not exist and which no blocker of it makes."
                )
    return found


def overlaps(slices: Sequence[Slice]) -> list[str]:
    """Tickets that may be built side by side and then conflict. The person weighs these."""
    before, found = ancestors(slices), []
    for one, other in combinations(slices, 2):
        unordered = one.id not in before[other.id] and other.id not in before[one.id]
        if unordered and one.repository == other.repository and (shared := set(one.paths) & set(other.paths)):
            found.append(
                f"Tickets {one.id} and {other.id} are unordered, and both touch {', '.join(sorted(shared))}"
            )
    return found


def in_order(slices: Sequence[Slice]) -> list[Slice]:
    """Blockers first."""
    by_id = {each.id: each for each in sorted(slices, key=lambda each: each.id)}
    graph = {number: each.blocked_by for number, each in by_id.items()}
    is_sorted = all(blocker < number for number, blockers in graph.items() for blocker in blockers)
    return [by_id[number] for number in (graph if is_sorted else TopologicalSorter(graph).static_order())]


def ancestors(slices: Sequence[Slice]) -> dict[int, set[int]]:
    found: dict[int, set[int]] = {}
    for each in in_order(slices):
        found[each.id] = set(each.blocked_by).union(*(found[blocker] for blocker in each.blocked_by))
    return found
