"""A mistake gets one message that names its cause, and exit code 2."""

import json
import os
import re
import subprocess
import sys

import pytest

from alf_tui.config.load import parse
from alf_tui.errors import UsageError
from alf_tui.project import Project
from tests.support.factory import ALF, TARGET, eventually
from tests.support.machine import system


def refusal(factory, *args, **options):
    done = factory.alf(*args, expect=2, **options)
    assert done.stdout == "" and len(done.stderr.splitlines()) == 1
    return done.stderr


@pytest.mark.parametrize(
    "args", [["run", "x"], ["board"], ["init"], ["doctor"], ["show", "1"], ["clean"], []]
)
def test_no_repository(factory, args):
    assert "not in a git repository" in refusal(factory, *args, cwd=factory.stage)


@pytest.mark.parametrize("args", [["run", "x"], ["init"], ["doctor"]])
def test_no_commits(factory, args):
    factory.git("init", "-q", cwd=factory.stage)
    assert "no commits" in refusal(factory, *args, cwd=factory.stage)


def test_a_bad_configuration(factory):
    factory.write({".alf/config.yaml": "chekcs:\n  test: x\n"})
    assert "line 1: unknown key chekcs. Did you mean checks?" in refusal(factory, "run", TARGET)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model: opus", "unknown key model. It belongs under agents.NAME."),
        ("agents:\n  a: {cli: claude, max_usd: 3}", "unknown key max_usd. It belongs under roles.NAME."),
        ("limits:\n  lanes: 1", "line 2: unknown key lanes. It belongs at the top"),
        ("checks:\ntest: pytest", "line 2: unknown key test. Indent it, if it belongs under checks."),
        ("checks:\n  - pytest", "as in `checks: {test: pytest -q}`"),
        ("setup: [a, b]", "join several with &&"),
        ("lanes:2", "a space after each colon"),
        ("setup: echo a: b", "Put a value in quotes"),
    ],
)
def test_a_slip_in_the_configuration_is_told_how_to_mend_it(tmp_path, text, message):
    with pytest.raises(UsageError, match=re.escape(message)):
        parse(text, Project(tmp_path, tmp_path, tmp_path))


def test_no_agent_installed(factory, monkeypatch, tmp_path):
    factory.ticket(1)
    factory.write({".alf/config.yaml": "sandbox: off\n"})
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to("/usr/bin/git")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert "No coding agent is installed" in refusal(factory, "run", TARGET)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["run", "nowhere"], "There is no"),
        (["nowhere"], "There is no"),
        (["run", "#12"], "a forge's target"),
        (["baord"], "Did you mean `alf-tui board`?"),
        (["aprove", "1"], "Did you mean `alf-tui approve 1`?"),
        (["merge", "1"], "The line never merges"),
        (["help"], "Did you mean `alf-tui --help`?"),
        (["Export", "loans"], "`alf-tui plan 'Export loans'`"),
        (["README.md", ".git"], "takes one target"),
        (["run", ".scrach/work/isues"], f"Did you mean {TARGET}?"),
        (["demo"], "`alf-tui demo --headless` works without one"),
        (["show", "7"], "No row has the key or id 7"),
        (["pause"], "not running"),
        ([], "needs a terminal"),
    ],
)
def test_a_wrong_word(factory, args, message):
    factory.ticket(1)
    assert message in refusal(factory, *args)


@pytest.mark.parametrize("args", [["--help"], ["board"], ["show", "1"], ["ready", TARGET]])
def test_light_commands_load_nothing_heavy(factory, args):
    factory.ticket(1, what="Write it.\n\n**Labels:** ui")
    done = subprocess.run(
        [sys.executable, "-X", "importtime", ALF, *args], cwd=factory.repo, capture_output=True
    )
    loaded = {line.rpartition(b"|")[2].strip() for line in done.stderr.splitlines()}
    assert b"click" in loaded and not loaded & {b"textual", b"pydantic", b"git", b"jinja2"}


def test_the_demo_plays_to_its_end_and_leaves_nothing(tmp_path, monkeypatch, home):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    done = subprocess.run([ALF, "demo", "--headless"], cwd=home, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    rest = done.stdout
    asks = ("end with a total?", "Approve this spec?", "Approve this plan of 4 tickets")
    for said in ("scripted agents", *asks, "PARK", "sent to be fixed", "4 done"):
        _, found, rest = rest.partition(said)
        assert found, said
    assert not [*tmp_path.iterdir(), *home.iterdir()]


def test_a_run_with_no_target_names_the_one_that_builds_what_is_left(factory):
    factory.ticket(1)
    factory.ticket(2, 1)
    factory.script("developer", 1, {"say": {"status": "stop", "stop": "out_of_scope"}}, {})
    factory.run(expect=3)
    factory.alf("unpark", 1)
    assert "`alf-tui run work/issues` builds them" in factory.alf("run", cwd=factory.repo / ".scratch").stdout
    assert "builds them" not in factory.alf("run", ".scratch/work/issues", "--budget", 0).stdout


@pytest.mark.parametrize("module", ["click", "alf_tui.errors", "alf_tui.store.board"])
def test_ctrl_c_while_it_loads_shows_no_traceback(factory, module):
    code = f"""
import signal, sys

class Pressed:
    def find_spec(self, name, *_):
        if name == "{module}":
            sys.meta_path.remove(self)
            signal.raise_signal(signal.SIGINT)

sys.meta_path.insert(0, Pressed())
import alf_tui.__main__
"""
    done = subprocess.run([sys.executable, "-c", code, "board"], cwd=factory.repo, capture_output=True)
    assert (done.returncode, done.stderr.strip()) == (130, b"")


def test_a_command_that_no_engine_has_taken_shows_on_its_row(factory):
    factory.ticket(1)
    factory.ticket(2, 1)
    factory.script("developer", 1, {"say": {"status": "stop", "stop": "out_of_scope"}}, {})
    factory.run(expect=3)
    factory.alf("unpark", 1)

    def waiting():
        return [row["waiting"] for row in json.loads(factory.alf("board", "--json").stdout)["rows"]]

    assert waiting() == [["unpark"], []]
    assert "unpark, once the line runs" in factory.alf("show", 1).stdout
    factory.run()
    assert waiting() == [[], []] and "once the line runs" not in factory.alf("show", 1).stdout


@pytest.mark.parametrize(
    ("closed", "args", "code", "said"),
    [
        (".alf", ["run", TARGET], 2, "config.yaml cannot be read"),
        (".alf", ["task"], 2, "config.yaml cannot be read"),
        (".alf", ["init"], 2, "config.yaml cannot be read"),
        (".alf", ["init", "--force"], 2, "config.yaml cannot be read"),
        (".alf/workflows", ["trust"], 2, ".alf/workflows cannot be read"),
        (".alf/workflows/mine.py", ["trust"], 2, "mine.py cannot be read"),
        (".scratch", ["ready", TARGET], 2, "Cannot read"),
        ("wish.md", ["plan", "wish.md"], 2, "Cannot read wish.md"),
    ],
)
def test_what_may_not_be_read_is_not_taken_to_be_missing(factory, closed, args, code, said):
    factory.ticket(1)
    factory.write({".alf/workflows/mine.py": "", "wish.md": "Export loans."})
    (factory.repo / closed).chmod(0)
    ordinary = [system("unshare"), "--map-user=1", "--map-group=1"] if os.getuid() == 0 else []
    done = subprocess.run([*ordinary, ALF, *args], cwd=factory.repo, capture_output=True, text=True)
    (factory.repo / closed).chmod(0o700)
    assert done.returncode == code and said in done.stderr
    assert done.stderr.endswith(": Permission denied.\n")


def break_link(path):
    if path.exists():
        path.rename(path.with_name("elsewhere"))
    path.symlink_to("moved")


@pytest.mark.parametrize("link", [".alf", ".alf/config.yaml"])
@pytest.mark.parametrize("args", [["run", TARGET], ["init"], ["init", "--force"]])
def test_a_broken_link_is_not_taken_for_no_configuration(factory, link, args):
    factory.ticket(1)
    break_link(factory.repo / link)
    assert f"{os.path.basename(link)} is a link to moved, which is missing" in refusal(factory, *args)


def test_a_broken_link_is_not_taken_for_no_prompts_of_your_own(factory):
    factory.ticket(1)
    break_link(factory.repo / ".alf/prompts")
    assert "prompts is a link to moved" in factory.run(expect=3)["1"].reason.text
    assert not factory.calls("developer", 1)


@pytest.mark.parametrize("link", [".alf", ".alf/config.yaml", ".alf/workflows"])
def test_a_running_line_names_a_link_that_breaks_and_goes_on(factory, link):
    def warned():
        factory.alf("resume", expect=None)  # which wakes it
        return "is a link to moved" in " ".join(factory.board().warnings())

    factory.ticket(1)
    (factory.repo / ".alf/workflows").mkdir()
    with factory.running("--watch") as line:
        factory.wait_for(1, "DONE")
        break_link(path := factory.repo / link)
        eventually(warned)
        path.with_name("elsewhere").rename(path.with_name("moved"))
        eventually(lambda: not warned())
        assert line.poll() is None


def test_a_ticket_that_links_to_itself_is_refused_alone(factory):
    factory.ticket(1)
    (factory.repo / TARGET / "02-loop.md").symlink_to("02-loop.md")
    good, loop = json.loads(factory.alf("ready", TARGET, "--json", expect=3).stdout)["tickets"]
    assert good["ready"] and loop["problems"][0]["code"] == "unreadable"
    assert "levels of symbolic links" in refusal(factory, "ready", f"{TARGET}/02-loop.md")
