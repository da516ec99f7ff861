import unicodedata

import pytest

from alf_tui.config.load import load
from alf_tui.errors import UsageError
from alf_tui.project import Project

CLEAN = """base: main
sandbox: off
setup: echo café
copy: [.env]
checks:
  test: true
  e2e: {run: make e2e, paths: [web/**], timeout: 20m, exclusive: true}
agents:
  opus: {cli: claude, model: opus, effort: high}
  mine: {cli: command, vendor: acme, command: [python3, /opt/agent.py], writable: [/var/tmp/agent]}
roles:
  developer: {agents: [opus, mine], timeout: 1h30m, max_usd: 8}
"""


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / ".alf").mkdir(exist_ok=True)
        (tmp_path / ".alf/config.yaml").write_bytes(content.encode() if isinstance(content, str) else content)
        return load(Project(tmp_path, tmp_path / ".git", tmp_path / "state"))

    return read


def test_values_are_read_as_they_are_meant(read):
    config = read(CLEAN)
    assert (config.sandbox, config.checks["test"].run, config.checks["e2e"].timeout) == ("off", "true", 1200)
    assert config.role("developer", writes=True).timeout == 5400
    assert config.role("simplifier", writes=True).agents == ["opus", "mine"]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", " \t\n\n"),
        CLEAN.replace(": ", ":\xa0"),
        CLEAN.rstrip(),
        unicodedata.normalize("NFD", CLEAN),
    ],
)
def test_however_it_was_saved_it_reads_the_same(read, saved):
    assert read(saved) == read(CLEAN)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("base: main\nlanez: 2\n", "line 2: unknown key lanez. Did you mean lanes?"),
        (CLEAN.replace("exclusive", "exclusiv"), "line 7: unknown key exclusiv. Did you mean exclusive?"),
        ("lanes: 3\n", "line 1: lanes: it should be less than or equal to 2"),
        ("lanes: 1\nlanes: 2\n", "line 2: lanes is already set on line 1"),
        ("checks:\n\ttest: x\n", "Indent with spaces"),
        (
            "checks:\n  test: {run: x, timeout: 20}\n",
            "line 2: checks.test.timeout: give a number with s, m or h",
        ),
        (CLEAN.replace("[opus, mine]", "[opos]"), "line 12: no agent is named opos. Did you mean opus?"),
        ("roles:\n  reveiwer: {}\n", "Did you mean reviewer?"),
        ("agents:\n  a: {cli: command, command: [x]}\n", "name its `vendor`"),
        ("copy: [../secret]\n", "inside the repository"),
        ("templates: {branch: '{{ id'}\n", "the template is broken"),
        ("templates: {branch: 'alf/{{ number }}'}\n", "number"),
        ("- a list\n", "key: value"),
        (CLEAN.encode("utf-16"), "Save it as UTF-8"),
        ("#" * 300_000, "over 200 KB"),
        (
            "".join(f"k{n}: &k{n} [{f'*k{n - 1}, ' * 9 if n else 'x'}]\n" for n in range(12)),
            "more than 20000 values",
        ),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_mistake_is_named(read, content, message):
    with pytest.raises(UsageError) as error:
        read(content)
    assert message in str(error.value)


def test_an_agents_command_may_lie_under_the_home_folder(read, home):
    agent = read(CLEAN.replace("/opt/agent.py", "~/agent.py, a~b")).agents["mine"].pinned("mine")
    assert agent.command == ("python3", f"{home}/agent.py", "a~b")
