"""The audit around an agent's job. It holds with the sandbox off too."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from alf_tui.branches.merges import merged
from alf_tui.branches.work import Draft
from alf_tui.engine.factory import Factory
from seats import files
from seats.jobs.job import Job
from seats.repository import OWN_REFS
from seats.sandbox import audit


def before(factory: Factory, job: Job, protected: Sequence[str]) -> None:
    if protected:
        audit.remember(protected, job.folder / "settings")
    # In a sandbox the git directory is read-only, so a ref that moves was moved by the person.
    if not factory.sandbox.seals:
        logs = {str(log): log.stat().st_size for log in _persons_logs(factory)}
        drafts = [f"refs/heads/{name}" for name in factory.facts("branch").all()]
        known = factory.repository.refs(OWN_REFS, "refs/heads")
        own = {ref: sha for ref, sha in known.items() if ref.startswith(OWN_REFS) or ref in drafts}
        files.write(job.folder / "refs.json", json.dumps({"refs": own, "logs": logs}))


def after(factory: Factory, job: Job) -> list[str]:
    """Put back what the job changed and must not have, and name it."""
    restored = audit.restore(job.folder / "settings") if (job.folder / "settings").exists() else []
    if (record := job.folder / "refs.json").exists():
        restored += _restore_refs(factory, **json.loads(record.read_text()))
    return restored


def _restore_refs(factory: Factory, refs: dict[str, str], logs: dict[str, int]) -> list[str]:
    repository, restored = factory.repository, []
    with repository.lock:
        now = repository.refs(OWN_REFS, "refs/heads")
        for ref, old in refs.items():
            new, ours = now.get(ref), repository.last_move(ref) or old
            if new in (old, ours):
                continue
            is_branch = ref.startswith("refs/heads/")
            if is_branch and (_made_by_person(factory, new, logs) if new else _merged(factory, ours)):
                continue
            if new:
                repository.rescue(new)
            repository.move(ref, ours)
            restored.append(ref)
    return restored


def _merged(factory: Factory, sha: str) -> bool:
    """Then it is the person who has tidied the branch away."""
    draft = Draft(id="", branch="", sha=sha, base=f"{sha}^")
    return bool(merged(factory.repository, factory.trunk.tip(), {"": draft}))


def _made_by_person(factory: Factory, sha: str, read: dict[str, int]) -> bool:
    """Whether a worktree that is no seat has come to this commit since its log was that long."""
    added = (log.read_bytes()[read.get(str(log), 0) :] for log in _persons_logs(factory))
    return any(re.search(rb" %s .*?> \d+ \S+\t(?!checkout)" % sha.encode(), moves) for moves in added)


def _persons_logs(factory: Factory) -> Iterator[Path]:
    git_dir, seats = factory.project.git_dir, factory.project.state / "seats"
    for admin in [git_dir, *git_dir.glob("worktrees/*")]:
        place, log = admin / "gitdir", admin / "logs" / "HEAD"
        if log.exists() and not (place.exists() and place.read_bytes().startswith(bytes(seats))):
            yield log
