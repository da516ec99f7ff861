"""Who gets a lane or a seat next. Nothing here has an effect."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from alf_tui.engine.workflow import Lane

MAX_LANES = 2


class Claim(NamedTuple):
    """A run whose blockers have settled, and what its step needs."""

    key: str
    needs: str
    drafted: bool = False  # so it takes nothing from the budget
    begun: bool = False
    chain: int = 0  # the length of the longest chain that waits behind it
    lane: int | None = None  # the one that it would rather have


def grant(
    claims: Iterable[Claim], *, lanes: int, budget: int, held: Collection[int], seats: Collection[str]
) -> dict[str, int | None]:
    """The lane for each run that may start now, or None for one that gets its named seat.

    `budget` is how many more runs without a draft may take a lane; `held` and `seats` are taken.
    """
    room = min(lanes, MAX_LANES) - len(held)
    free = [lane for lane in range(1, min(lanes, MAX_LANES) + 1) if lane not in held]
    taken = set(seats)
    granted: dict[str, int | None] = {}
    for claim in sorted(claims, key=lambda claim: (not claim.begun, -claim.chain)):
        if claim.needs != Lane:
            if claim.needs not in taken:
                taken.add(claim.needs)
                granted[claim.key] = None
        elif room > 0 and (claim.drafted or budget > 0):
            lane = granted[claim.key] = claim.lane if claim.lane and claim.lane in free else free[0]
            free.remove(lane)
            room -= 1
            budget -= not claim.drafted
    return granted
