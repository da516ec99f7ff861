"""A dependency graph, drawn downwards as git draws history: one node a line, under all that it waits for."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

_JOINTS = {  # by whether a line leaves the cell upwards, downwards, to the left and to the right
    "ud": "│", "lr": "─", "udlr": "┼", "udl": "┤", "udr": "├", "ul": "╯", "ur": "╰",
    "dl": "╮", "dr": "╭", "ulr": "┴", "dlr": "┬", "": " ",
}  # fmt: skip
NODE = "●"
_MOST_RAILS = 12  # with more there is no room for titles, and the nodes are only listed


class Drawn(NamedTuple):
    drawing: str
    node: str | None
    below: str  # the rails that run on past it, for any lines of text that follow


def graph(blockers: Mapping[str, Sequence[str]]) -> list[Drawn]:
    """Unknown blockers, and edges that close a cycle, are not drawn.

    A rail runs down from a node until the last node that waits for it has joined it.
    """
    order = _ordered(blockers)
    place = {key: number for number, key in enumerate(order)}
    under = {key: {b for b in blockers[key] if place.get(b, len(order)) < place[key]} for key in order}
    last = {blocker: key for key in order for blocker in under[key]}
    rails: list[str | None] = []
    lines: list[Drawn] = []
    for key in order:
        above = list(rails)
        joining = [x for x, rail in enumerate(rails) if rail in under[key]]
        ending = [x for x in joining if last[rails[x] or ""] == key]
        for x in ending:
            rails[x] = None
        own = ending[0] if ending else [*rails, None].index(None)
        if own == _MOST_RAILS:
            return [Drawn(NODE, each, "") for each in order]
        if own == len(rails):
            rails.append(None)
            above.append(None)
        rails[own] = key if key in last else None
        left, right = min([own, *joining]), max([own, *joining])
        drawing = ""
        for x, rail in enumerate(rails):
            ways = (
                "u" * bool(above[x])
                + "d" * bool(rail)
                + "l" * (left < x <= right)
                + "r" * (left <= x < right)
            )
            crossing = rail and x not in joining
            drawing += NODE if x == own else "│" if crossing else _JOINTS[ways]
            drawing += "─" if left <= x < right else " "
        lines.append(Drawn(drawing.rstrip(), key, " ".join("│" if rail else " " for rail in rails).rstrip()))
        while rails and rails[-1] is None:
            rails.pop()
        if not rails and joining and key != order[-1]:
            lines.append(Drawn("", None, ""))  # or the next node would seem to hang from this one
    return lines


def _ordered(blockers: Mapping[str, Sequence[str]]) -> list[str]:
    """As given, but with each node after its blockers."""
    order: list[str] = []
    seen: set[str] = set()
    for root in blockers:
        path = [] if root in seen else [(root, iter(blockers[root]))]
        seen.add(root)
        while path:
            blocker = next((b for b in path[-1][1] if b in blockers and b not in seen), None)
            if blocker is None:
                order.append(path.pop()[0])
            else:
                seen.add(blocker)
                path.append((blocker, iter(blockers[blocker])))
    return order
