"""Guarantees that a whole ticket does not show, since another layer or its workflow gets there first."""

import json
import subprocess
import time

import pytest

from alf_tui.branches import stack, work
from alf_tui.config.schema import Check
from alf_tui.engine import checks, moves
from alf_tui.engine.casting import cast
from alf_tui.engine.context import Context
from alf_tui.engine.data import Data, Hand
from alf_tui.engine.factory import Factory
from alf_tui.engine.options import Options
from alf_tui.engine.publish import publish
from alf_tui.engine.workflow import Again, Code, End, Loop, Park, Result, Start, Step, Stop, Wait, Workflow
from alf_tui.errors import LineStopped
from alf_tui.store import runs
from alf_tui.store.runs import Run
from alf_tui.workflows.line import open_engine
from tests.support.factory import TARGET

WORKFLOW = Workflow("any", Data, [Step("step", Wait(), {"done": End()})])


def step(factory):
    """What any workflow's step is given."""
    made = Factory(factory.project)
    context = Context(made, WORKFLOW, Run("x/1", "any", "", "step", {}, seat="Reviewer"), Data(title="One"))
    context.data.work.base = stack.choose(made.repository, made.trunk, {})
    return context


def build(context, tree):
    work.commit(context.factory.repository, context.key, context.data.work, tree)


def test_publish_wants_every_check_green_on_that_tree_and_keeps_off_the_persons_commits(factory):
    context = step(factory)
    context.data.crew.reviewers = [Hand(name="judge", vendor="globex")]
    factory.git("switch", "-q", "--detach")
    green, other = (factory.git("rev-parse", factory.commit({name: ""}) + "^{tree}") for name in "ab")
    build(context, green)
    assert checks.verify(context).failure is None

    for tree, more, refusal in (
        (other, {}, "green checks"),
        (green, {"lint": Check(run="true")}, "green checks"),
        (factory.git("rev-parse", "main^{tree}"), {}, "no change"),
    ):
        build(context, tree)
        context.data.checks = more
        with pytest.raises(Stop, match=refusal):
            publish(context, str)
    assert factory.branches() == []

    build(context, green)
    publish(context, str)
    [branch] = factory.branches()
    factory.git("branch", "-f", branch, theirs := factory.git("rev-parse", "HEAD"))
    with pytest.raises(Stop, match="commits that are not the line's"):
        publish(context, str, ship=True)
    assert factory.git("rev-parse", branch) == theirs


def test_a_usage_limit_never_costs_the_second_vendor(factory):
    factory.role("developer", agents=["builder", "judge"])
    factory.role("reviewer", agents=["judge", "builder"])
    context, until = step(factory), time.time() + 3600

    def without(agent, role, *, writes):
        limits = context.factory.facts("limit")
        limits.set(agent, until)
        chosen = cast(
            context, role, context.factory.config.role(role, writes=writes), writes=writes, reviews=not writes
        )
        limits.forget(agent)
        return chosen.at if isinstance(chosen, Again) else chosen.agent.name

    assert without("builder", "developer", writes=True) == "judge"
    context.data.crew.authors = [Hand(name="builder", vendor="acme")]
    assert without("builder", "developer", writes=True) == until  # or both vendors would have built it
    assert without("judge", "reviewer", writes=False) == until


def test_a_judge_has_the_hook_and_a_read_only_seat_and_its_settings_are_put_back(factory, home):
    seen = factory.stage / "calls"
    script = f"""
        while [ "$1" != --settings ]; do shift; done; printf %s "$2" > {seen}/settings
        touch mine && touch {seen}/wrote
        echo planted > ~/.claude/settings.json
    """
    agent = {"cli": "claude", "command": ["/bin/sh", "-c", script, "claude"]}
    factory.configure(agents={**factory.config["agents"], "judge": agent})
    factory.ticket(1)

    reason = factory.run(expect=3)["1"].reason

    assert not (seen / "wrote").exists()
    assert not (home / ".claude/settings.json").exists()
    assert reason.code == "gate" and ".claude/settings.json" in reason.text
    assert [path.read_text() for path in factory.project.state.rglob("displaced/*")] == ["planted\n"]
    settings = json.loads((seen / "settings").read_text())
    assert "hooks" in settings
    hook = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    asked = json.dumps({"tool_name": "Bash", "tool_input": {"command": "gh pr merge 1"}})
    assert '"deny"' in subprocess.check_output(hook, shell=True, input=asked, text=True)


def test_a_seat_is_saved_before_it_is_reset_and_nothing_in_it_steers_the_engines_git(factory):
    seat, main = Factory(factory.project).seat("Developer"), factory.git("rev-parse", "main")
    seat.switch(main, "x/1")
    pointer = seat.path / ".git"
    own = pointer.read_text()
    factory.git("config", "core.fsmonitor", "sh watch.sh")
    seat.disturb()
    (seat.path / "watch.sh").write_text(f"touch {factory.stage}/ran")
    pointer.write_text(f"gitdir: {factory.repo}/.git\n")
    assert seat.git("rev-parse", "--absolute-git-dir") == seat.memory.admin

    seat.switch(main, "x/2")

    assert not (factory.stage / "ran").exists()
    assert pointer.read_text() == own
    saved = factory.git("for-each-ref", "--format=%(refname)", "refs/alf/saved").split()
    assert [factory.files(ref) for ref in saved] == [{"README.md", "watch.sh"}]


def test_a_move_that_breaks_off_is_not_stored_by_half(factory):
    def notes():
        raise KeyboardInterrupt
        yield

    with pytest.raises(KeyboardInterrupt):
        runs.save(factory.store, [Run("x/1", "any", "", "step", {})], notes())
    assert runs.load(factory.store) == {}


def test_a_loop_is_spent_at_its_bound():
    edges = {"again": Loop("try", "tries", 3, spent=Park("gate")), "done": End()}
    table = Workflow("loop", Data, [Step("try", Code(str), edges)])
    run, parked = moves.begin(table, Start("loop", "x/1", Data()), 0).run, []
    for _ in range(3):
        run = moves.finish(table, run, Data.model_validate(run.data), Result("again"), 0).run
        parked.append(run.reason is not None)
    assert parked == [False, False, True]


def test_on_a_full_disk_a_failure_is_not_the_works_and_nothing_starts(factory, monkeypatch):
    full = factory.stage / "calls/full"
    monkeypatch.setattr(Factory, "disk_full", lambda self: full.exists())
    monkeypatch.chdir(factory.repo)
    factory.ticket(1)
    factory.script("developer", 1, {"shell": f"touch {full}", "raw": "", "exit": 1}, {})
    with pytest.raises(LineStopped, match="The disk is full"):
        open_engine(factory.project, Options(TARGET)).run()
    assert factory.rows()["1"].reason is None and len(factory.calls("developer", 1)) == 1


def test_a_diff_too_large_to_read_goes_back_to_the_developer(factory):
    factory.ticket(1)
    dump = {"shell": "head -c 21000000 /dev/zero | tr '\\0' x > dump.txt"}
    factory.script("developer", 1, dump, {"write": {"dump.txt": None}})
    assert factory.files(factory.run()["1"].card.branch) == {"README.md", "t1.txt"}
    assert "The diff is over 20 MB" in factory.calls("developer", 1)[1]["prompt"]


def test_a_third_lane_cannot_be_asked_for(factory):
    factory.ticket(1)
    assert "--lanes" in factory.alf("run", TARGET, "--lanes", 3, expect=2).stderr
