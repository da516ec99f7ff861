"""Taking what a job left in a seat into the run's work, less what it may not write."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from alf_tui.branches.work import commit
from alf_tui.engine.context import Context
from alf_tui.gates.risk import matcher
from seats import submodules
from seats.seat import Seat


@contextmanager
def saved(context: Context[Any], seat: Seat, boundary: Sequence[str] = ()) -> Iterator[tuple[bool, str]]:
    """Yields whether the work changed, and a complaint about what was left out.

    The commit is made on the way out, however that is, so the body may still set its message.
    """
    factory, work = context.factory, context.data.work
    repository, since, message = factory.repository, work.tip, work.message
    found, paths = seat.snapshot(since)
    # The seat leaves out what was copied into it. This is for such a file that the person does not have.
    copies = {
        path for path in paths if path in factory.config.copied and repository.read(since, path) is None
    }
    unwanted = {path for path in paths if factory.targets.owns(path) or path in copies}
    outside = [path for path in paths if path not in unwanted and not _inside(boundary, path)]
    tree = repository.graft(found, since, [*unwanted, *outside]) if unwanted or outside else found
    changed = len(paths) > len(unwanted) + len(outside) and tree != work.tree
    complaints = []
    if tree != found:
        whole = repository.commit(found, [since], f"All that was left in the {seat.name} seat")
        if outside:
            context.decide(f"Left out, as outside the write boundary: {', '.join(outside[:10])}")
            complaints.append(
                f"You may not change {', '.join(outside[:10])}. Those edits were undone"
                f" (and kept as {repository.rescue(whole)}). Finish without them, or stop as out_of_scope."
            )
    if edited := submodules.edited(seat.git, repository.homes, since):
        complaints.append(
            f"Edits inside the submodule {', '.join(edited)} cannot be committed here, and are undone."
            " Finish without them, or stop as out_of_scope."
        )
    try:
        yield changed, "\n".join(complaints)
    finally:
        if changed or (work.head and work.message != message):
            commit(repository, context.key, work, tree)
        seat.rest(work.tip if tree == found else whole)


def _inside(boundary: Sequence[str], path: str) -> bool:
    """`.alf/` is outside every boundary that does not name it."""
    if path.casefold().partition("/")[0] == ".alf" and not any(".alf" in pattern for pattern in boundary):
        return False
    return matcher(*boundary or ["*"]).match_file(path)
