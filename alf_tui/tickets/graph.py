"""The dependency graph, given as each key's blockers. The board imports this, so it stays light."""

from collections.abc import Iterator, Mapping, Sequence


def cycles(blockers: Mapping[str, Sequence[str]]) -> list[list[str]]:
    """Each group of keys that wait for one another. A key that blocks itself is a group of one."""
    return [group for group in _groups(blockers) if len(group) > 1 or group[0] in blockers[group[0]]]


def chain_lengths(blockers: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """For each key, the length of the longest chain that waits behind it. A cycle is one link."""
    lengths = dict.fromkeys(blockers, 0)
    for group in reversed(_groups(blockers)):
        length = max(lengths[key] for key in group)
        members = set(group)
        for key in group:
            lengths[key] = length
            for blocker in blockers[key]:
                if blocker in lengths and blocker not in members:
                    lengths[blocker] = max(lengths[blocker], length + 1)
    return lengths


def _groups(blockers: Mapping[str, Sequence[str]]) -> list[list[str]]:
    """Strongly connected components, blockers first: Tarjan's algorithm with its own stack."""
    groups: list[list[str]] = []
    seen: set[str] = set()
    pending: list[str] = []
    low: dict[str, int] = {}  # for each pending key, the earliest place in `pending` that it reaches
    path: list[tuple[str, int, Iterator[str]]] = []

    def enter(key: str) -> None:
        seen.add(key)
        low[key] = len(pending)
        path.append((key, len(pending), iter(blockers[key])))
        pending.append(key)

    for root in blockers:
        if root not in seen:
            enter(root)
        while path:
            key, place, rest = path[-1]
            for blocker in rest:
                if blocker in low:
                    low[key] = min(low[key], low[blocker])
                elif blocker in blockers and blocker not in seen:
                    enter(blocker)
                    break
            else:
                path.pop()
                if low[key] < place:
                    parent = path[-1][0]
                    low[parent] = min(low[parent], low[key])
                else:
                    groups.append(pending[place:])
                    for member in pending[place:]:
                        del low[member]
                    del pending[place:]
    return groups
