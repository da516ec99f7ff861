"""Docs after the merge: one more draft for a target whose tickets have all landed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

from alf_tui.engine.factory import Factory
from alf_tui.engine.workflow import Start
from alf_tui.errors import UsageError
from alf_tui.gates.risk import touches
from alf_tui.project import numbered
from alf_tui.store.runs import Run, Status
from alf_tui.workflows.ticket.chores import chore
from alf_tui.workflows.ticket.data import NAME, TicketData

ROLE = "docs"
# Prose, but not what steers agents: a document must not become an instruction to the next Developer.
PATHS = ["*.md", "*.mdx", "*.rst", "*.adoc", "/docs/**", "/doc/**", "!**/.*/**", "!**/adr/**"]
PATHS += [f"!{name}*.md" for name in ("AGENTS", "CLAUDE", "GEMINI", "SKILL")]
_TOLD = 60_000  # characters about the merged tickets, in all


class DocsWatcher:
    def __init__(self, factory: Factory) -> None:
        self._factory = factory
        self._moves: int | None = None
        self._holds = lru_cache(maxsize=1)(self._look)

    def __call__(self) -> Iterator[Start]:
        factory, moves = self._factory, self._factory.ledger.moves
        if not factory.config.docs or moves == self._moves:
            return
        runs = factory.ledger.of(NAME)
        documented = {key for run in runs for key in run.data["about"]}
        due: dict[str, list[Run]] = defaultdict(list)
        for run in runs:
            if run.target and run.data["work"]["landed"] and run.key not in documented:
                due[run.target].append(run)
        started = {name for name, _ in factory.targets.started.values()}
        for name in due if factory.tends_all else due.keys() & started:
            with suppress(UsageError):  # its tickets are gone
                if self._finished(name) and (paths := self._paths()):
                    yield self._start(name, due[name], paths)
        self._moves = moves

    def _finished(self, name: str) -> bool:
        ledger = self._factory.ledger
        return all(
            run.status is Status.ENDED if (run := ledger.get(f"{name}/{ticket.id}")) else ticket.done
            for ticket in self._factory.targets.tracker(name).read().tickets
        )

    def _paths(self) -> Sequence[str]:
        """None if the repository has no documents."""
        factory = self._factory
        paths = factory.config.role(ROLE, writes=True).writes or (
            *PATHS,
            f"!/{factory.config.planning.decisions}/**",
        )
        return paths if self._holds(factory.trunk.tip(), tuple(paths)) else ()

    def _look(self, commit: str, paths: Sequence[str]) -> bool:
        return touches(paths, self._factory.repository.git.paths("ls-tree", "-rz", "--name-only", commit))

    def _start(self, name: str, merged: list[Run], paths: Sequence[str]) -> Start:
        ledger, told = self._factory.ledger, []
        for run in merged:
            data = ledger.read(run, TicketData)
            said = data.report.summary if data.report else data.ticket.what
            told.append(f"## {data.title}\n\n{said}"[: max(200, _TOLD // len(merged))])
        what = (
            "The work below has been merged, and `git log` shows it. Read it, and rewrite whatever the"
            " documents now get wrong or leave out, in their own style. If they are right as they are, change"
            " nothing and report done.\n\n" + "\n\n".join(told) + "\n\n## Criteria"
        )
        return chore(
            next(key for key in numbered(f"{name}/docs") if not ledger.get(key)),
            f"Bring the docs up to date with {name}",
            what,
            [
                "No document contradicts the merged work",
                "What a user can now do is described where they would look",
            ],
            role=ROLE,
            boundary=paths,
            optional=True,
            about=[run.key for run in merged],
        )
