"""The person's own workflows: Python files in `.alf/workflows/`, run only as the person has trusted them."""

import hashlib
import re
import sys
import traceback
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType

from pydantic import ValidationError

from alf_tui.engine.catalogue import Catalogue
from alf_tui.engine.data import Data
from alf_tui.engine.soundness import dead_ends, misspelt, unreviewed
from alf_tui.engine.workflow import Workflow
from alf_tui.errors import UsageError
from alf_tui.project import Project
from alf_tui.store.database import Store
from alf_tui.store.facts import Facts
from alf_tui.workflows.registry import defined_in

MAX_BYTES = 200_000
_TRUSTED = "trusted"


@dataclass(frozen=True)
class Source:
    path: Path
    code: bytes  # read once: what is shown, trusted and run are the same bytes

    @property
    def name(self) -> str:
        return f".alf/workflows/{self.path.name}"

    def shown(self) -> str:
        """With nothing hidden: what a terminal would obey or not draw is spelt out."""
        text = self.code.decode("utf-8-sig", "backslashreplace").replace("\r\n", "\n").replace("\r", "\n")
        return "".join(each if each.isprintable() or each in "\n\t" else ascii(each)[1:-1] for each in text)

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.code).hexdigest()


def sources(project: Project) -> list[Source]:
    found = []
    with project.reading("workflows") as folder:
        paths = sorted(folder.iterdir()) if project.has("workflows") else ()  # `glob` hides a refusal
    for path in paths:
        if path.match("[!.]*.py") and project.has(name := f"workflows/{path.name}") and path.is_file():
            with project.reading(name), path.open("rb") as file:
                found.append(Source(path, file.read(MAX_BYTES + 1)))
    return found


def is_trusted(store: Store, source: Source) -> bool:
    return bool(Facts(store, _TRUSTED).get(source.path.name) == source.digest)


def trust(store: Store, source: Source) -> None:
    """Kept in the store, which no job can read or write."""
    Facts(store, _TRUSTED).set(source.path.name, source.digest)


def load(source: Source, others: Sequence[Workflow]) -> list[Workflow]:
    """This runs the file."""
    if len(source.code) > MAX_BYTES:
        raise UsageError(f"{source.name} is over {MAX_BYTES // 1000} KB.")
    module = ModuleType(f"alf_workflow_{source.digest[:12]}")
    module.__file__ = str(source.path)
    sys.modules[module.__name__] = module  # where pydantic and dataclasses look up its names
    try:
        exec(compile(source.code.decode("utf-8-sig"), source.path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [each.lineno for each in frames if each.filename == str(source.path)]
        line = lines[-1] if lines else getattr(error, "lineno", 1)
        raise UsageError(f"{source.name}, line {line}: {type(error).__name__}: {error}") from None
    found = defined_in(module, others)
    if not found:
        raise UsageError(f"{source.name} defines no Workflow. End it with `WORKFLOW = Workflow(...)`.")
    taken = [each.name for each in others]
    for workflow in found:
        for fault in _faults(workflow, taken):
            raise UsageError(f"{source.name}: the workflow {workflow.name} is refused: {fault}.")
        taken.append(workflow.name)
    return [
        replace(each, edition=source.digest, prompts=[*each.prompts, source.path.parent]) for each in found
    ]


def _faults(workflow: Workflow, taken: Sequence[str]) -> Iterator[str]:
    if not re.fullmatch(r"[a-z][a-z0-9_-]{0,29}", workflow.name):
        yield "give it a short name of lower-case letters, digits and dashes"
    if workflow.name in taken:
        yield "another has that name"
    if not (isinstance(workflow.data, type) and issubclass(workflow.data, Data)):
        yield "its data must be `Data`, or a subclass"
    try:
        workflow.data()
    except ValidationError as error:
        yield f"its data's field {error.errors()[0]['loc'][0]} needs a default"
    yield from misspelt(workflow)
    yield from dead_ends(workflow)
    yield from unreviewed(workflow)


class OwnWorkflows:
    """Keeps a catalogue as the files are. Calling it returns what is wrong with them."""

    def __init__(self, store: Store, catalogue: Catalogue, built_in: Sequence[Workflow]) -> None:
        self._store, self._catalogue, self._built_in = store, catalogue, built_in
        self._stamp: object = None
        self._faults: list[str] = []

    def __call__(self) -> list[str]:
        found, unread = [], []
        try:
            found = [(source, is_trusted(self._store, source)) for source in sources(self._store.project)]
        except UsageError as error:
            unread = [str(error)]
        if found != self._stamp:
            workflows, self._faults, self._stamp = list(self._built_in), [], found
            for source, trusted in found:
                try:
                    if not trusted:
                        raise UsageError(
                            f"{source.name} does not run until you trust it as it is now: `alf-tui trust`."
                        )
                    workflows += load(source, workflows)
                except UsageError as error:
                    self._faults.append(str(error))
            self._catalogue.replace(workflows)
        return unread or self._faults
