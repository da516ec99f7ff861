"""Freeing disk. Whatever is unmerged stays: a seat's contents go to a ref before the seat goes."""

from collections.abc import Iterator

from alf_tui.branches.desk import desk_name
from alf_tui.codemap.atlas import CACHE
from alf_tui.codemap.cache import Cache
from alf_tui.engine.factory import open_seat
from alf_tui.engine.moves import lane_seat
from alf_tui.project import Project
from alf_tui.store import jobs, runs
from alf_tui.store.database import Store
from alf_tui.store.runs import Status
from seats import files
from seats.repository import Repository


def tidy(project: Project) -> Iterator[str]:
    """The caller holds the engine's lock. Says what it does."""
    store, repository = Store(project), Repository(project.checkout, project.git_dir)
    known = runs.load(store).values()
    lanes = {run.lane for run in known if run.lane}
    busy = {run.seat for run in known} | {job.seat for job in jobs.unended(store)}
    busy |= {lane_seat(lane, writes=writes) for lane in lanes for writes in (True, False)}
    busy |= {desk_name(run.key) for run in known if run.status is Status.PARKED}
    for name in sorted(path.stem for path in (project.state / "seats").glob("*.json")):
        if name in busy:
            yield f"{name} is in use, and stays"
        else:
            saved = open_seat(repository, project, name).discard()
            yield f"{name} is freed" + f"; what was left in it is {saved}" * bool(saved)
    for folder in (project.state / "seats").glob("*-unsaved-*"):
        yield f"{folder} holds files that git could not save, and stays"
    logs = [
        project.job(job.id)
        for run in known
        if run.status is Status.ENDED
        for job in jobs.of_run(store, run.key)
    ]
    logs = [folder for folder in logs if folder.exists()]
    for folder in [*logs, project.trial.state]:
        files.remove(folder)
    if logs:
        yield f"The logs of {len(logs)} jobs of merged, closed and cancelled runs are removed"
    # It only grows, with every version of every file that it has seen.
    if freed := sum(Cache(path).empty() for path in project.state.glob(f"*{CACHE}")):
        yield f"The code map's cache is emptied of {freed / 1e6:.1f} MB, and is made again when it is needed"
