"""Workflows in `.alf/workflows/`."""

import re
from pathlib import Path

import pytest

from alf_tui.engine.soundness import misspelt
from alf_tui.store import commands
from tests.support.factory import eventually
from tests.support.planning import calls
from tests.support.tasks import Standing

GUIDE = Path(__file__).parents[2] / "docs/workflows.md"
EXAMPLE = re.search(r"```python\n(.*?)```", GUIDE.read_text(), re.S)[1]
FILE = ".alf/workflows/tidy.py"


@pytest.fixture
def tidy(factory):
    factory.commit({"old.py": "def unused(): ...\n"})
    factory.write({FILE: EXAMPLE})
    many = {"write": {"old.py": None}, "say": {"removed": list("abcdef")}}
    factory.script("janitor", "any", many, {"say": {"removed": ["unused"]}})
    return factory


def only(factory):
    [row] = factory.board().rows
    return row


def test_the_guides_example_goes_from_its_clock_to_a_reviewed_draft(tidy, monkeypatch):
    assert len(EXAMPLE.splitlines()) < 40
    tidy.alf("trust", "--yes")
    line = Standing(tidy, monkeypatch)
    with line.up(tidy="on"):
        line.later(7 * 24)
        assert only(tidy).card.question == "Remove unused?"
        line.decide("approve")
    row = only(tidy)
    assert row.flag == "DONE" and "old.py" not in tidy.files(row.card.branch) and not calls(tidy, "developer")
    assert "at most five" in calls(tidy, "janitor")[1]["prompt"]
    assert "def unused" in calls(tidy, "reviewer")[0]["prompt"] and "Built by builder" in tidy.body(row.id)


def test_a_file_runs_only_as_it_was_trusted(tidy):
    mark = tidy.stage / "ran"
    tidy.alf("trust", "--yes")
    tidy.write({FILE: f"open({str(mark)!r}, 'w')\n{EXAMPLE}"})
    assert "trust" in tidy.alf("task", "tidy", expect=2).stderr
    assert "until you trust it" in tidy.alf("run").stdout
    assert "--yes" in tidy.alf("trust", expect=2).stderr and not mark.exists()


def test_a_run_whose_workflow_changes_parks_with_its_work_and_goes_on_once_trusted(tidy):
    tidy.script("janitor", "any", {"write": {"old.py": None}, "until": "never"}, {"say": {"removed": []}})
    tidy.alf("trust", "--yes")
    key = commands.begin(tidy.store, "tidy", "run")
    tidy.ticket(1)
    with tidy.running("--watch"):
        tidy.reached("never")
        tidy.write({FILE: EXAMPLE.replace("handed on", "passed on")})
        row = tidy.wait_for(key.partition("/")[2], "PARK")
        assert row.reason.code == "workflow_changed" and "not yet trusted" in row.reason.text
    tidy.alf("unpark", key)
    assert tidy.run(expect=3)[row.id].flag == "PARK"
    tidy.alf("trust", "--yes")
    tidy.alf("unpark", key)
    assert "old.py" not in tidy.files(tidy.run()[f"{row.id}-draft"].card.branch)


def test_a_run_whose_workflow_is_gone_can_be_cancelled(tidy):
    tidy.alf("trust", "--yes")
    tidy.alf("task", "tidy", expect=3)
    tidy.write({FILE: None})
    tidy.alf("run", expect=3)
    tidy.alf("cancel", only(tidy).key)
    tidy.alf("run")
    assert only(tidy).flag == "SKIP"


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ('"none": "deliver"', '"none": End()', "it skips review: the edits of edit go by edit → ended"),
        ('{"approve": "deliver"}', '{"approve": "ask"}', "ask is a dead end"),
        ('{"approve": "deliver"}', '{"approve": "ship"}', "there is no step ship"),
        ('{"approve": "deliver"}', '{"yes": "deliver"}', "nothing can give ask the outcome yes"),
        ('End("handed on")', "End", "each outcome of deliver must lead to"),
        ('[Clock("0 6 * * 1")]', "[Clock]", "a list of triggers"),
        ("needs=Lane", 'needs="Explorer"', "edit edits files, so it needs a Lane"),
        ('Workflow("tidy"', 'Workflow("ticket"', "another has that name"),
        ("removed: list[str] = []", "removed: list[str]", "removed needs a default"),
        ("def few(context, report):", "def few(context, report)", "line 14: SyntaxError"),
    ],
)
def test_a_broken_workflow_is_refused_with_the_reason(tidy, old, new, reason):
    assert old in EXAMPLE
    tidy.write({FILE: EXAMPLE.replace(old, new)})
    assert reason in tidy.alf("trust", "--yes", expect=2).stderr


def test_a_file_saved_on_windows_loads(tidy):
    (tidy.repo / FILE).write_bytes(EXAMPLE.replace("\n", "\r\n").encode("utf-8-sig"))
    tidy.alf("trust", "--yes")
    assert "tidy" in tidy.alf("task").stdout


def test_a_prompt_cannot_run_code(factory):
    mark = factory.stage / "ran"
    factory.write({".alf/prompts/develop.md": "{{ cycler.__init__.__globals__.os.mkdir('%s') }}" % mark})  # noqa: UP031
    factory.ticket(1)
    assert factory.run(expect=3)["1"].reason.code == "cannot_start" and not mark.exists()


def test_a_task_that_feeds_itself_stops(factory, monkeypatch):
    factory.write(
        {
            ".alf/workflows/echo.py": """from alf_tui.workflows.kit import *
def again(context):
    file_ticket(context, "Once more", "Again.")
    return "filed"
W = Workflow("echo", Data, [Step("again", Code(again), {"filed": End()})], when=[TicketCreated()])
"""
        }
    )
    factory.alf("trust", "--yes")
    line = Standing(factory, monkeypatch)
    with line.up(echo="on"):
        line.write(1)
        eventually(lambda: len(line.filed()) > 1)
        line.quiet()
    assert len(line.filed()) == 2


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("', '.join(data.removed)}?", "data.removed[9]}?"),
        ("context.data.removed = report.removed", "context.data.removed = 7"),
        ("context.data.removed = report.removed", "raise SystemExit('no token')"),
    ],
)
def test_a_mistake_parks_its_own_run_and_no_other(tidy, old, new):
    assert old in EXAMPLE
    tidy.write({FILE: EXAMPLE.replace(old, new)})
    tidy.alf("trust", "--yes")
    tidy.alf("task", "tidy", expect=3)
    tidy.ticket(1)
    assert sorted(row.flag for row in tidy.run(expect=3).values()) == ["DONE", "PARK"]


MEND = """from alf_tui.workflows.kit import *
from pydantic import BaseModel
class Said(BaseModel): ...
class Mend(Data):
    output: str = ""
TEST = Shell("touch litter; cat count; grep -q 2 count", into="output")
ON = {"passed": "deliver", "failed": Loop("edit", "tries", 4, spent=Park("gate"))}
W = Workflow("mend", Mend, [
    Step("test", TEST, ON, needs=Lane),
    Step("edit", Agent("mender", "Mend: {{ data.output }}", Said, writes=True), {"done": "test"}, needs=Lane),
    Step("deliver", Deliver("Count on", "It counts."), {"delivered": End(), "nothing": End()}),
])
"""


def test_a_shell_step_tries_the_base_and_then_each_edit_and_leaves_nothing(factory):
    factory.commit({"count": "at 0"})
    factory.script("mender", "any", {"write": {"count": "at 1"}}, {"write": {"count": "at 2"}})
    factory.write({FILE: MEND})
    factory.alf("trust", "--yes")
    factory.alf("task", "mend")
    assert [call["prompt"][:10] for call in calls(factory, "mender")] == ["Mend: at 0", "Mend: at 1"]
    assert factory.git("diff", "--name-only", "main", only(factory).card.branch) == "count"


LOOK = """
from alf_tui.workflows.kit import Data, End, Shell, Step, Workflow

ends = {"passed": End("fine"), "failed": End("bad")}
W = Workflow("look", Data, [Step("look", Shell("echo seen", timeout="5m"), ends, needs="Explorer")])
"""


def test_a_good_file_is_trusted_past_a_bad_one_and_its_ended_run_can_be_read(factory):
    factory.write({".alf/workflows/bad.py": LOOK.replace("5m", "soon"), ".alf/workflows/look.py": LOOK})
    refused = factory.alf("trust", "--yes", expect=2)
    assert "such as 90s" in refused.stderr and "Trusted .alf/workflows/look.py" in refused.stdout
    key, _, end = factory.alf("task", "look").stderr.splitlines()[-1].partition(": ")
    assert end == "fine" and not factory.rows()
    assert "passed" in factory.alf("show", key).stdout and "seen" in factory.alf("log", key, "--all").stdout


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("ON, needs=Lane", "ON", "test needs a lane or a seat"),
        ('into="output"', 'into="said"', "Mend has no field said"),
        ('"passed"', '"ok"', "are `passed` and `failed`"),
    ],
)
def test_a_mistaken_shell_step_is_named(old, new, reason):
    exec(MEND.replace(old, new), loaded := {})
    [fault] = misspelt(loaded["W"])
    assert reason in fault
