"""An editor that checks a file against the JSON Schema agrees with the loader."""

import json

import pytest
import yaml
from jsonschema import Draft202012Validator

from alf_tui.config import editors
from alf_tui.config.load import parse
from alf_tui.errors import UsageError
from alf_tui.project import Project
from tests.docs.reference import SCHEMA, as_an_editor_reads, config_keys

TAKEN = """
# base: main
{}
{base: 2024, poll: 1h 30m, lanes: "1", sandbox: off, docs: off, setup: true}
{poll: 1.5M, docs: false, copy: .env, bots: one, env: {PORT: 3000, DEBUG: true, UNSET: }}
{checks: , roles: {developer: }, limits: , verify: {}}
checks: {test: true, e2e: {run: make e2e, paths: web/**, timeout: 20m, exclusive: Yes}}
agents: {mine: {cli: command, vendor: acme, command: [agent, 1], writable: /var/tmp/agent}}
roles: {reviewer: {agents: codex, max_usd: 0.5, mcp: {db: {command: serve, args: [--port, 1]}}}}
{stages: {qa: Medium, simplify: off}, risk: {high: billing/**}, routes: [{agents: {developer: codex}}]}
tasks: {explore: on, fix: false, retro: OFF, review: {throttle: 10m, every: 2}}
tasks: [explore, fix]
verify: {flags: NEW_CART}
verify: {flags: [A, B]}
verify: {flags: {A: {off: 0, blue: b}}}
{preview: {deploy: ship, stop: true}, intake: {trusted: cron, port: 8787}, related: {api: ../api}}
"""
REFUSED = """
chekcs: {test: x}
checks: {test: {run: x, timeuot: 1m}}
checks: {test: {paths: web/**}}
roles: {developer: {max_dollars: 1}}
agents: {mine: {cli: cluade}}
agents: {mine: {model: opus}}
routes: [{agents: {}, label: ui}]
tasks: {explore: perhaps}
tasks: {explore: {crom: x}}
poll: 60
poll: a minute
lanes: 3
docs: perhaps
sandbox: on
stages: {qa: never}
risk: {critical: billing/**}
related: {the api: ../api}
copy: {a: b}
"""


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path, tmp_path / ".git", tmp_path / "state")


@pytest.mark.parametrize("text", TAKEN.strip().splitlines())
def test_what_the_loader_takes_is_valid(text, project):
    parse(text, project)
    for reading in (as_an_editor_reads(text), yaml.safe_load(text.replace("off", "'off'"))):
        Draft202012Validator(SCHEMA).validate(reading)


@pytest.mark.parametrize("text", REFUSED.strip().splitlines())
def test_a_mistake_is_one_to_both(text, project):
    with pytest.raises(UsageError):
        parse(text, project)
    assert not Draft202012Validator(SCHEMA).is_valid(as_an_editor_reads(text))


def test_every_key_is_described():
    keys = dict(config_keys())
    assert {"copy", "roles.NAME.timeout", "routes[].risk", "tasks.NAME.cron"} <= set(keys)
    assert [key for key, about in keys.items() if not about.get("description", "").endswith(".")] == []


def test_the_first_line_of_a_configuration_leads_to_the_schema(project):
    editors.write(project)
    written = json.loads((project.config_file.parent / editors.MODELINE.partition("$schema=")[2]).read_text())
    Draft202012Validator.check_schema(written)
    assert written == SCHEMA
