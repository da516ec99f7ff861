"""How the engine's cost grows with its queue, its open drafts, a stack and a diff."""

from collections.abc import Iterator

from benchmarks import instant
from benchmarks.figures import Figure
from tests.support.factory import Factory


def _ms(what: str, seconds: float, note: str = "") -> Figure:
    return Figure(what, [seconds * 1000], " ms", note=note)


def queue() -> Iterator[Figure]:
    for tickets in (10, 500, 5000):
        with instant.project() as made:
            instant.queue(made, dict.fromkeys(range(1, tickets + 1), ()))
            done = instant.run(made, min(tickets, 30))
        note = f"the first draft after {done.branches[0]:.1f} s; {done.megabytes:.0f} MB"
        yield _ms(f"a ticket, in a queue of {tickets:,}", done.each, note)


def drafts() -> Iterator[Figure]:
    for count in (20, 200):
        with instant.project() as made:
            instant.queue(made, dict.fromkeys(range(1, count + 1), ()))
            done = instant.run(made, count)
            yield _ms(f"a ticket, beside {count} open drafts", instant.gap(done.branches[-15:]))
            _merge_first(made)
            done = instant.run(made, 0)
        yield _ms(f"`run` takes in one merge among {count} drafts", done.seconds, f"{done.megabytes:.0f} MB")


def stack() -> Iterator[Figure]:
    for depth in (3, 20):
        with instant.project() as made:
            instant.queue(made, {n: [n - 1] * (n > 1) for n in range(1, depth + 1)})
            yield _ms(f"a ticket, in a stack of {depth}", instant.run(made, depth).each)
            _merge_first(made)
            done = instant.run(made, depth - 1)
        yield _ms(f"a draft's restack, when the first of {depth} is merged", done.each)


def diff() -> Iterator[Figure]:
    for lines in (200, 2000):
        with instant.project(lines=lines) as made:
            instant.queue(made, dict.fromkeys(range(1, 11), ()))
            yield _ms(f"a ticket of {lines:,} lines", instant.run(made, 10).each)


def _merge_first(made: Factory) -> None:
    made.git("merge", "--squash", made.rows()["1"].card.branch)
    made.git("commit", "-m", "The first")


CASES = {case.__name__: case for case in (queue, drafts, stack, diff)}
