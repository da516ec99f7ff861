"""Ratchet: one file a day comes off an exception list, and the stricter check is proved on it."""

import posixpath
import re
import shlex

from alf_tui.config.schema import Check
from alf_tui.project import CONFIG
from alf_tui.store.runs import Status
from alf_tui.workflows.kit import Clock, Code, Context, Data, End, Result, Step, Stop, Workflow, chore

# The list's entries as `_entries` reads them, but for spaces around them.
_BARE = r"LC_ALL=C sed 's/[[:space:]]#.*//' | LC_ALL=C tr -d ' \t\r\357\273\277' | grep -v -e '^#' -e '^$'"


def pick(context: Context[Data]) -> Result | str:
    factory, task = context.factory, context.factory.config.tasks.get("ratchet")
    if not (task and task.exceptions and task.check):
        example = 'ratchet: {exceptions: untyped.txt, check: mypy --strict "$FILE"}'
        raise Stop(
            "not_ready", f"The ratchet has no list or no check\nUnder `tasks` in {CONFIG}, write:\n{example}"
        )
    factory.forge.heads([])  # fetches the trunk
    text = factory.repository.read(factory.trunk.tip(), task.exceptions)
    if text is None:
        raise Stop(
            "not_ready",
            f"{task.exceptions} is not on {factory.trunk.name}\nCommit it, or turn the ratchet off.",
        )
    listed = _entries(text)
    runs = [run for run in factory.ledger.of("ticket") if run.key.startswith("ratchet/")]
    tried = {
        run.data["subject"]: run.status is not Status.ENDED for run in runs if not run.data["work"]["landed"]
    }
    if not (free := [path for path in listed if not tried.get(path)]):
        return "drafted" if listed else "empty"

    def awkward(path: str) -> tuple[bool, bool]:
        """Turned down before, or next to an open draft's line, with which it would conflict."""
        at = listed.index(path)
        return path in tried, any(map(tried.get, listed[max(at - 1, 0) : at + 2]))

    path, name = min(free, key=awkward), shlex.quote(task.exceptions)
    entry = f"printf %s {shlex.quote(path)} | {_BARE}"
    rest = f'git show "$ALF_BASE":{name} | {_BARE} | grep -vxF -e "$({entry})"'
    checks = {"off the list": Check(run=f'test -f {name} && test "$({rest})" = "$(cat {name} | {_BARE})"')}
    what = f"Remove the line of `{path}` from `{task.exceptions}`."
    criteria = [f"`{task.exceptions}` has lost that line, and is otherwise the same"]
    if re.search(r"[*?[]", path) or factory.repository.resolve(
        f"{factory.trunk.tip()}:{posixpath.normpath(path)}"
    ):
        checks = {"stricter": Check(run=f"export FILE={shlex.quote(path)}; {task.check}"), **checks}
        what += (
            " Make that file pass the stricter check, with its behaviour as it is. Do not silence the check."
        )
        criteria.append(f"`{path}` passes the stricter check")
    else:
        what += " That file is gone, so nothing else has to change."
    title = f"Take {path} off {task.exceptions}"
    start = chore(f"{context.key}-draft", title, what, criteria, subject=path, checks=checks)
    return Result("picked", starts=[start])


def _entries(text: str) -> list[str]:
    lines = (re.sub(r"\s#.*", "", line).strip() for line in text.removeprefix("\ufeff").splitlines())
    return [line for line in lines if line and not line.startswith("#")]


_ENDS = {
    "picked": End("took a file"),
    "drafted": End("every file has a draft"),
    "empty": End("the list is empty"),
}
WORKFLOW = Workflow("ratchet", Data, [Step("pick", Code(pick), _ENDS)], when=[Clock("0 3 * * *")])
