"""Showing that two lanes run side by side, and no more."""

from itertools import accumulate

from alf_tui.store import jobs


def meet(factory, name):
    """A shell command that ends only once it has begun for both of the tickets 1 and 2."""
    place = factory.stage / "calls" / name
    return f"touch {place}-$ALF_TICKET; until test -e {place}-1 -a -e {place}-2; do sleep 0.02; done"


def most_at_once(factory):
    """A ticket counts from the start of its first job to the end of its last."""
    spans = [jobs.of_run(factory.store, row.key) for row in factory.board().rows]
    edges = sorted(edge for span in spans for edge in ((span[0].started, 1), (span[-1].ended, -1)))
    return max(accumulate(change for _, change in edges))
