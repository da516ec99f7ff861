"""Workflows that the engine has never heard of."""

import json
import threading
from contextlib import contextmanager

import pytest
from pydantic import BaseModel

from alf_tui.branches import stack
from alf_tui.engine.agent import Agent
from alf_tui.engine.data import Data
from alf_tui.engine.engine import Engine
from alf_tui.engine.factory import Factory
from alf_tui.engine.options import Options
from alf_tui.engine.publish import publish
from alf_tui.engine.states import State
from alf_tui.engine.workflow import Code, End, Lane, Loop, Park, Result, Start, Step, Wait, Workflow
from alf_tui.store import runs
from alf_tui.store.runs import Flag
from alf_tui.store.signals import Signal
from tests.support.factory import eventually

SHOWN = End("finished", flag=Flag.DONE)


def engine(factory, workflows, starts, **options):
    made = Factory(factory.project)
    made.workflows.replace(workflows)
    return Engine(made, Options(**options), [lambda: starts])


@contextmanager
def running(made):
    thread = threading.Thread(target=made.run)
    thread.start()
    try:
        yield
    finally:
        made.stop(workers=True)
        thread.join()


class Notes(Data):
    lines: list[str] = []


def record(context):
    context.data.lines.append(context.signal["text"])
    return "enough" if context.signal["text"] == "stop" else "more"


INTERVIEW = Workflow(
    "interview",
    Notes,
    [
        Step(
            "ask", Wait(lambda data: f"Question {len(data.lines) + 1}?", ["go", "stop"]), {"answer": "record"}
        ),
        Step("record", Code(record), {"more": "ask", "enough": SHOWN}),
    ],
)


def test_a_loop_of_questions_to_the_person(factory):
    with running(
        engine(factory, [INTERVIEW], [Start("interview", "talk/1", Notes(title="Talk"))], stay=True)
    ):
        for number, answer in enumerate(["go", "on", "stop"], 1):
            asked = f"Question {number}?"
            eventually(lambda asked=asked: [row.card.question for row in factory.board().rows] == [asked])
            [row] = json.loads(factory.alf("board", "--json").stdout)["rows"]
            assert (row["flag"], row["state"], row["seat"]) == ("ASK", "waiting", None)
            factory.alf("answer", "talk/1", answer)
        factory.wait_for(1, "DONE")
    assert runs.load(factory.store)["talk/1"].data["lines"] == ["go", "on", "stop"]


class Verdicts(BaseModel):
    verdicts: list[str]


def test_a_batch_over_five_subjects_is_one_agent_start(factory, tmp_path):
    (tmp_path / "sweep.md").write_text("Judge {{ data.lines | join(', ') }}.")

    def tell(context, envelope):
        pairs = zip(context.data.lines, envelope.verdicts, strict=True)
        return Result("told", signals=[Signal("answer", key, {"text": text}, key=key) for key, text in pairs])

    def one_each(context, envelope):
        return None if len(envelope.verdicts) == len(context.data.lines) else "Give one verdict for each."

    judge = Agent("guardian", "sweep.md", Verdicts, tell, gates=[one_each])
    sweep = Workflow(
        "sweep", Notes, [Step("judge", judge, {"told": SHOWN}, needs="Guardian")], prompts=[tmp_path]
    )
    keys = [f"talk/{number}" for number in range(5)]
    factory.script("guardian", "all", {"say": {"verdicts": ["stop"] * 5}})
    starts = [
        *(Start("interview", key, Notes()) for key in keys),
        Start("sweep", "sweep/all", Notes(lines=keys)),
    ]
    engine(factory, [INTERVIEW, sweep], starts).run()
    [call] = factory.calls("guardian", "all")
    assert (call["agent"], call["seat"], call["prompt"]) == ("judge", "Guardian", f"Judge {', '.join(keys)}.")
    assert [row.flag for row in factory.board().rows] == ["DONE"] * 6


def test_one_workflow_starts_another_and_hears_back(factory):
    def delegate(context):
        return Result("sent", starts=[Start("child", "child/1", Notes(lines=[context.key]))] * 2)

    def report(context):
        return Result("told", signals=[Signal("finished", context.data.lines[0])])

    parent = Workflow(
        "parent",
        Data,
        [
            Step("delegate", Code(delegate), {"sent": "rest"}),
            Step("rest", Wait(seconds=0.2), {"deadline": "listen"}),  # the signal comes early, and keeps
            Step("listen", Wait(), {"finished": SHOWN}),
        ],
    )
    child = Workflow("child", Notes, [Step("report", Code(report), {"told": SHOWN})])
    engine(factory, [parent, child], [Start("parent", "parent/1", Data())]).run()
    assert {row.key: row.flag for row in factory.board().rows} == {"parent/1": "DONE", "child/1": "DONE"}


def test_a_step_that_raises_parks_its_own_run_alone(factory):
    divide = Code(lambda context: str(1 // len(context.data.lines)))
    table = Workflow("sums", Notes, [Step("divide", divide, {"1": SHOWN})])
    given = {"zero": [], "one": ["a"], "unknown": ["a", "b"]}
    engine(factory, [table], [Start("sums", key, Notes(lines=lines)) for key, lines in given.items()]).run()
    rows = factory.rows()
    assert factory.flags() == {"zero": "PARK", "unknown": "PARK", "one": "DONE"}
    assert "ZeroDivisionError" in rows["zero"].reason.text and "outcome 0" in rows["unknown"].reason.text


@pytest.mark.parametrize(("checks", "refusal"), [({"test": "true"}, "green checks"), ({}, "a review")])
def test_no_workflow_publishes_without_checks_and_a_review(factory, tmp_path, checks, refusal):
    class Anything(BaseModel):
        pass

    def base(context):
        context.data.work.base = stack.choose(context.factory.repository, context.factory.trunk, {})
        return "chosen"

    (tmp_path / "write.md").write_text("Write.")
    write = Agent("developer", "write.md", Anything, lambda context, envelope: "written", writes=True)
    steps = [
        Step("base", Code(base), {"chosen": "write"}),
        Step("write", write, {"written": "publish"}, needs=Lane),
        Step("publish", Code(lambda context: publish(context, str) or "opened"), {"opened": SHOWN}),
    ]
    factory.configure(checks=checks)
    engine(
        factory, [Workflow("hasty", Data, steps, prompts=[tmp_path])], [Start("hasty", "x/1", Data())]
    ).run()
    assert refusal in factory.rows()["1"].reason.text and factory.branches() == []


GO = Code(lambda context: "on")


@pytest.mark.parametrize(
    ("steps", "fault"),
    [
        ([Step("a", GO, {"on": "b"})], "there is no step b"),
        ([Step("a", GO, {})], "nothing follows a"),
        ([Step("a", GO, {"on": End()}), Step("b", GO, {"on": End()})], "nothing leads to b"),
        ([Step("a", GO, {"on": "b"}), Step("b", GO, {"on": "a"})], "no Loop or Wait"),
        ([Step("a", GO, {"on": Loop("a", "n", 2, spent="a")})], "no Loop or Wait"),
        ([Step("a", Wait(), {"on": End()}, needs=Lane)], "hold a seat"),
        ([Step("a", Wait(seconds=1), {"on": Park("x")})], "deadline"),
        (
            [Step("a", GO, {"on": "b"}, State.RECEIVED), Step("b", GO, {"on": End()}, State.DOCS)],
            "received to docs",
        ),
    ],
)
def test_a_broken_table_is_refused_when_it_loads(steps, fault):
    with pytest.raises(ValueError, match=fault):
        Workflow("broken", Data, steps)
