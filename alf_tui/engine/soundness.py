"""What is asked of a person's own workflow: that it can end, and that no edits leave it unreviewed."""

from collections.abc import Iterator

from alf_tui.engine.shell import Shell
from alf_tui.engine.states import State
from alf_tui.engine.triggers import Trigger
from alf_tui.engine.workflow import Action, End, Park, Step, Wait, Workflow, ends


def misspelt(workflow: Workflow) -> Iterator[str]:
    """What a type checker would have said, and waits for what nobody can send."""
    if not (
        isinstance(workflow.when, list | tuple) and all(isinstance(each, Trigger) for each in workflow.when)
    ):
        yield "`when` must be a list of triggers, as in `when=[TicketCreated()]`"
    if not (isinstance(workflow.every, int) and workflow.every > 0):
        yield "`every` must be a number from 1"
    for step in workflow.steps:
        if not all(isinstance(end, str | Park | End) for edge in step.next.values() for end in ends(edge)):
            yield f"each outcome of {step.name} must lead to a step's name, `End()`, `Park(code)` or a `Loop`"
        if isinstance(shell := step.action, Shell):
            if not step.needs:
                yield f"{step.name} needs a lane or a seat"
            if shell.into and shell.into not in workflow.data.model_fields:
                yield f"{workflow.data.__name__} has no field {shell.into} for the output of {step.name}"
            if step.next.keys() != {"passed", "failed"}:
                yield f"the outcomes of {step.name} are `passed` and `failed`"
        if not isinstance(wait := step.action, Wait):
            continue
        if not isinstance(wait.seconds, int | float | None):
            yield f"the `seconds` of {step.name} must be a number"
        if not wait.until and (odd := step.next.keys() - {"approve", "reject", "answer", "deadline"}):
            yield f"nothing can give {step.name} the outcome {min(odd)}. A choice comes as `answer`"


def dead_ends(workflow: Workflow) -> Iterator[str]:
    def leads_out(step: Step) -> bool:
        after = (end for edge in step.next.values() for end in ends(edge))
        return any(
            (workflow.unpark or step.name if isinstance(end, Park) else end) not in dead for end in after
        )

    dead = [step.name for step in workflow.steps]
    while alive := [name for name in dead if leads_out(workflow[name])]:
        dead = [name for name in dead if name not in alive]
    if dead:
        yield f"{', '.join(dead)} is a dead end: no way leads from there to an End"


def unreviewed(workflow: Workflow) -> Iterator[str]:
    """Each way from a step that edits files to a draft or a good end, with no review on it."""
    for writer in workflow.steps:
        if not (isinstance(writer.action, Action) and writer.action.writes and writer.action.spends):
            continue
        todo, seen = [[writer.name]], {writer.name}
        while todo:
            way = todo.pop(0)
            for end in (end for edge in workflow[way[-1]].next.values() for end in ends(edge)):
                if isinstance(end, End):
                    out = end.says if end.state is State.DONE else None
                elif isinstance(end, str) and end not in seen:
                    step = workflow[end]
                    if not isinstance(step.action, Wait) and step.action.reviews:
                        continue
                    out = end if step.state is State.PR_OPEN else None
                    seen.add(end)
                    todo.append([*way, end])
                else:
                    continue
                if out:
                    yield (
                        f"it skips review: the edits of {writer.name} go by {' → '.join([*way, out])}."
                        " Put a `Deliver` step on that way"
                    )
