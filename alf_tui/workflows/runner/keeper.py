"""The checkpoint on origin: one commit, whose parents and subtrees are the runs' work.

Only someone who may push can write it. Each push expects the one before, so a runner that has been
superseded finds out before its next write to the forge, and makes none.
"""

import threading
import time
from collections.abc import Callable, Collection, Mapping

from pydantic import ValidationError

from alf_tui.engine.claims import RUNNER
from alf_tui.engine.factory import Factory
from alf_tui.engine.workflow import Workflow
from alf_tui.errors import LineStopped, UsageError
from alf_tui.forges.hosted.forge import HostedForge
from alf_tui.forges.hosted.remote import STATE_REF
from alf_tui.forges.markup import digest
from alf_tui.workflows.runner import checkpoint
from alf_tui.workflows.runner.checkpoint import Checkpoint, Packer
from seats.git import GitError
from seats.text import one_line

_FILE = "checkpoint.json"
_MAX_BYTES = 50 << 20
_LEASE = 5  # polls for which a runner that has gone quiet is taken to be alive
_PUSHED = "pushed"  # the commits that origin may have: the last known, and any whose answer was lost


class Superseded(LineStopped):
    pass


class Keeper:
    def __init__(self, factory: Factory) -> None:
        assert isinstance(factory.forge, HostedForge)
        self._factory, self._remote, self._git = factory, factory.forge.remote, factory.repository.git
        self._facts, self._pushed = factory.facts(RUNNER), factory.facts(_PUSHED)
        self._lease = _LEASE * factory.config.poll
        self.packer = Packer(factory)
        self._lock = threading.Lock()
        self._at = 0.0

    def take_over(self, workflows: Mapping[str, Workflow], tell: Callable[[str], None], until: float) -> bool:
        """Fill the empty store, once no other runner is at work. False if that takes `until` then."""
        told = False
        while True:
            commit = self._remote.state()
            found = self._read(commit, workflows) if commit else Checkpoint()
            held = found.facts.get(RUNNER, {}).get("held")
            if not (isinstance(held, float) and 0 < held - time.time() < 2 * self._lease):
                break
            if time.time() >= until:
                return False
            if not told:
                tell("Waiting for the last runner, which is at work or was killed a moment ago.")
            told = True
            time.sleep(min(self._factory.config.poll, 15))
        checkpoint.unpack(self._factory, found)
        self._pushed.set("commits", [commit])
        self.save()
        return True

    def tend(self) -> None:
        """Once in each poll, so that a kill loses little."""
        if abs(time.time() - self._at) >= self._factory.config.poll:
            self.save()

    def save(self, *, leaving: bool = False) -> None:
        """If anything has changed. So has the lease, well before another runner could think it lapsed."""
        with self._lock:
            now = time.time()
            if leaving or not self._lease * 0.6 < (self._facts.get("held") or 0) - now <= self._lease:
                self._facts.set("held", 0 if leaving else now + self._lease)
            packed = self.packer.pack()
            if (said := digest(text := packed.model_dump_json())) != self._pushed.get("digest"):
                self._push(self._commit(text, packed.objects()))
                self._pushed.set("digest", said)
            self._at = now

    def _push(self, commit: str) -> None:
        known = self._pushed.get("commits")
        self._pushed.forget("digest")
        self._pushed.set("commits", [*known, commit])
        try:
            self._remote.push_state(commit, known[0])
        except GitError:
            if (there := self._remote.state()) not in (*known, commit):
                raise Superseded("Another runner has taken the line over, so this one stops.") from None
            self._remote.push_state(commit, there)
        self._pushed.set("commits", [commit])

    def _commit(self, text: str, objects: Collection[str]) -> str:
        git, kinds = self._git, self._kinds(objects)
        commits = sorted(each for each, kind in kinds.items() if kind == "commit")
        entries = [f"040000 tree {each}\t{each}\n" for each, kind in kinds.items() if kind == "tree"]
        entries.append(f"100644 blob {git('hash-object', '-w', '--stdin', stdin=text)}\t{_FILE}\n")
        parents = git("merge-base", "--independent", *commits).split() if commits else []
        return self._factory.repository.commit(
            git("mktree", stdin="".join(entries)), parents, "What the line's next runner starts from"
        )

    def _kinds(self, objects: Collection[str]) -> dict[str, str]:
        asked = "".join(f"{each}\n" for each in objects)
        lines = self._git("cat-file", "--batch-check", stdin=asked).splitlines()
        return {name: kind for name, kind, *_ in map(str.split, lines) if kind != "missing"}

    def _read(self, commit: str, workflows: Mapping[str, Workflow]) -> Checkpoint:
        try:
            text = self._git.bounded("cat-file", "blob", f"{commit}:{_FILE}", limit=_MAX_BYTES)
            if text is None:
                raise ValueError(f"it is over {_MAX_BYTES >> 20} MB")
            found = Checkpoint.model_validate_json(text)
            checkpoint.check(found, workflows, self._kinds(found.objects()).__contains__)
        except (ValueError, GitError) as error:
            why = str(error)
            if isinstance(error, ValidationError):
                first = error.errors()[0]
                why = f"{'.'.join(map(str, first['loc'])) or _FILE}: {first['msg']}"
            raise UsageError(
                f"{STATE_REF} on origin is not a checkpoint that this alf-tui can use ({one_line(why, 300)})."
                " Nothing was changed. Install the alf-tui that wrote it, or start afresh with"
                f" `git push origin :{STATE_REF}`."
            ) from None
        return found
