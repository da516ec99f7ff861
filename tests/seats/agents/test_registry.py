"""What every listed CLI has to say of itself, so that a new one cannot leave it out."""

import json

import pytest

from seats.agents.adapter import Agent, Request
from seats.agents.registry import ADAPTERS
from seats.sandbox.layout import layout
from seats.sandbox.policy import Policy
from tests.support.machine import ROOT

CLIS = [name for name, adapter in ADAPTERS.items() if adapter.program]
# Each of these, where it is set, takes the place of a folder in the home.
PLACES = "CLAUDE_CONFIG_DIR CODEX_HOME COPILOT_HOME FACTORY_HOME_OVERRIDE GEMINI_CLI_HOME KIMI_CODE_HOME"
PLACES += " PI_CODING_AGENT_DIR XDG_DATA_HOME"


@pytest.mark.parametrize("moved", [False, True])
@pytest.mark.parametrize("cli", CLIS)
def test_its_sign_in_is_hidden_from_other_jobs(cli, moved, home, tmp_path, monkeypatch):
    for name in PLACES.split() if moved else ():
        monkeypatch.setenv(name, str(home / name))
    adapter = ADAPTERS[cli]
    launch = adapter.launch(Agent(cli, cli, "acme", adapter.model), Request({}, tmp_path, True, True))
    seat, private, checkout = (str(tmp_path / name) for name in ("seat", "private", "checkout"))
    table = layout(Policy(seat, True, private, f"{checkout}/.git", checkout))
    assert {table.access(folder) for folder in launch.writable} == {"hidden"}


def test_a_runner_installs_the_version_that_the_tests_drive():
    pinned = json.loads((ROOT / "tests/support/tools.json").read_text())["dependencies"]
    tested = {adapter.package: adapter.tested for adapter in ADAPTERS.values() if adapter.package}
    assert tested and tested.items() <= pinned.items()
