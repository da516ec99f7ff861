"""What an adapter hands to a job, short of running it."""

import json
from pathlib import Path
from typing import Literal

import pytest
from pydantic import BaseModel, Field

from seats.agents.adapter import Agent, Request
from seats.agents.registry import ADAPTERS
from seats.agents.schema import resembles, strict, without_filler
from tests.seats.agents.envelopes import DONE, REVIEW, REVIEW_IN_FULL, Outcome, Review


@pytest.fixture
def launch(tmp_path):
    def launch(cli, writes=True, **fields):
        request = Request(Outcome.model_json_schema(), tmp_path / "inputs", writes, True, **fields)
        return ADAPTERS[cli].launch(Agent(cli, cli, "vendor", command=("program",)), request)

    return launch


def nodes(value):
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from nodes(child)


def test_a_strict_schema_requires_every_key_and_allows_no_other():
    schema = strict(Review.model_json_schema())
    objects = [node for node in nodes(schema) if node.get("type") == "object"]
    assert len(objects) == 3
    for node in objects:
        assert (node["required"], node["additionalProperties"]) == (list(node["properties"]), False)
    assert not [node for node in nodes(schema) if "default" in node or ("$ref" in node and len(node) > 1)]
    assert schema["$defs"]["Finding"]["properties"]["line"] == {
        "description": "From 1",
        "anyOf": [{"type": "integer", "minimum": 1}, {"type": "null"}],
    }


def test_nulls_that_stand_for_a_missing_key_go_and_real_ones_stay():
    assert without_filler(REVIEW_IN_FULL, Review.model_json_schema()) == REVIEW


def test_a_tagged_union_keeps_its_own_members_nulls():
    class Edit(BaseModel):
        kind: Literal["edit"]
        note: str = ""

    class Reply(BaseModel):
        kind: Literal["reply"]
        note: str | None

    class Verdict(BaseModel):
        action: Edit | Reply = Field(discriminator="kind")

    schema = Verdict.model_json_schema()
    assert len(strict(schema)["properties"]["action"]["anyOf"]) == 2
    for kind, note in (("edit", ""), ("reply", None)):
        sent = {"action": {"kind": kind, "note": None}}
        assert Verdict.model_validate(without_filler(sent, schema)).action.note == note


def test_free_keys_cannot_be_strict():
    class Scores(BaseModel):
        by_name: dict[str, int]

    with pytest.raises(ValueError, match="use a list of objects"):
        strict(Scores.model_json_schema())


@pytest.mark.parametrize(
    ("value", "answer"), [(DONE, True), ({**DONE, "status": "working"}, False), ({"summary": "a"}, False)]
)
def test_what_resembles_an_envelope(value, answer):
    assert resembles(value, Outcome.model_json_schema()) == answer


def test_a_command_gets_the_schema_as_a_file(launch):
    assert json.loads(Path(launch("command").env["ALF_SCHEMA"]).read_text()) == Outcome.model_json_schema()


def test_a_judging_claude_gets_no_editing_tool_even_if_its_role_names_one(launch):
    argv = launch("claude", writes=False, tools=("Read", "Edit", "Bash(git diff *)")).argv
    assert argv[argv.index("--tools") + 1] == "Read,Bash"
    assert argv[argv.index("--allowedTools") + 1] == "Read,Bash(git diff *)"


@pytest.mark.parametrize("cli", ["claude", "codex", "pi"])
def test_a_cli_with_a_pre_tool_hook_is_given_the_guards(launch, cli):
    made = launch(cli, hook="the-guard hook")
    assert any("the-guard hook" in word for word in (*made.argv, *made.env.values()))


def test_each_cli_gets_its_own_keys_only(launch, monkeypatch):
    keys = {"ANTHROPIC_API_KEY", "CODEX_API_KEY", "AWS_SECRET_ACCESS_KEY", "GH_TOKEN"}
    for key in keys:
        monkeypatch.setenv(key, "dummy")
    passed = {cli: keys & launch(cli).env.keys() for cli in ("claude", "codex", "command")}
    assert passed == {"claude": {"ANTHROPIC_API_KEY"}, "codex": {"CODEX_API_KEY"}, "command": set()}
    monkeypatch.setenv("CLAUDE_CODE_USE_BEDROCK", "1")
    assert "AWS_SECRET_ACCESS_KEY" in launch("claude").env


@pytest.mark.parametrize("cli", ADAPTERS)
def test_a_program_that_is_not_there(cli):
    agent = Agent("mine", cli, "vendor", command=("/no/such/program",))
    presence = ADAPTERS[cli].probe(agent)
    assert (ADAPTERS[cli].installed(agent), presence.installed, presence.signed_in) == (False, False, False)
    assert presence.detail
