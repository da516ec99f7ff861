"""Each adapter's reading of captured and made-up streams, played back by a real job."""

import json
import random
from dataclasses import replace
from datetime import datetime

import pytest

from seats.agents.adapter import Agent, Request
from seats.agents.registry import ADAPTERS
from seats.jobs.reader import make_reader
from tests.seats.agents.envelopes import DONE, Outcome
from tests.seats.jobs.running import finish, start, working_in
from tests.support.machine import FIXTURES

STREAMS = FIXTURES / "streams"
HELLO = {"status": "done", "summary": "Wrote hello.txt"}
CODEX_REPLY = (800 * 8 + 200 * 0.4 + 50 * 40) / 1e6  # new, cached and output tokens, at the list price

# The envelope, the trouble and the cost.
EXPECTED = {
    "claude-401": (None, "signed_out", 0),
    "claude-429": (None, "usage_limit", 0),
    "claude-background-task": (HELLO, None, 0.00756),
    "claude-bad-result": (None, None, 0.0126),
    "claude-credit": (None, "billing", 0),
    "claude-hook-deny": (HELLO, None, 0.00504),
    "claude-max-budget": (None, "money", 0.00504),
    "claude-max-turns": (None, "turns", 0.00504),
    "claude-no-result": (None, None, 0.00504),
    "claude-resume-unknown": (None, "conversation_lost", 0),
    "claude-resume": (HELLO, None, 0.00252),
    "claude-signed-out": (None, "signed_out", 0),
    "claude-success": (HELLO, None, 0.00756),
    "claude-usage-limit": (None, "usage_limit", 0),
    "claude-usage-warning": (HELLO, None, 0.00252),
    "codex-401": (None, "signed_out", 0),
    "codex-429": (None, "usage_limit", 0),
    "codex-hook-deny": (HELLO, None, 3 * CODEX_REPLY),
    "codex-no-result": (None, None, CODEX_REPLY),
    "codex-quota": (None, "billing", 0),
    "codex-resume": (HELLO, None, 4 * CODEX_REPLY),  # with nothing known to be paid for
    "codex-sandbox-broken": (HELLO, None, 2 * CODEX_REPLY),
    "codex-success": (HELLO, None, 3 * CODEX_REPLY),
    "codex-unreachable": (None, None, None),
    "codex-usage-limit": (None, "usage_limit", 0),
    "pi-401": (None, "signed_out", 0),
    "pi-success": (HELLO, None, 0.01008),
}
OWN_STREAMS = ("claude", "codex", "pi")  # the other CLIs share the protocol's reader
CAPTURED = sorted(path.stem for path in STREAMS.glob("*.jsonl") if path.stem.split("-")[0] in OWN_STREAMS)


def lines_of(name):
    return (STREAMS / f"{name}.jsonl").read_text().splitlines()


@pytest.fixture
def reader_for(tmp_path):
    def reader_for(cli, conversation=None):
        adapter = ADAPTERS[cli]
        request = Request(Outcome.model_json_schema(), tmp_path / "inputs", True, True)
        agent = Agent(cli, cli, "vendor", adapter.model, adapter.effort, ("program",))
        return adapter.launch(agent, replace(request, conversation=conversation)).reader

    return reader_for


@pytest.fixture
def play(reader_for, tmp_path_factory):
    def play(cli, lines, then="true", conversation=None, **caps):
        folder = tmp_path_factory.mktemp("play")
        (folder / "stream").write_text("".join(f"{line}\n" for line in lines))
        ended = finish(start(folder, f"cat stream; {then}", reader=reader_for(cli, conversation), **caps))
        assert working_in(folder) == []
        return ended

    return play


def read(description, lines):
    reader = make_reader(description)
    for line in lines:
        list(reader.stdout(line))
    return reader.report()


@pytest.mark.parametrize("name", CAPTURED)
def test_a_captured_stream(play, name):
    exit, _ = play(name.split("-")[0], lines_of(name))
    envelope, trouble, cost = EXPECTED[name]
    report = exit.report
    assert (report.envelope, report.trouble, report.cost_usd) == (envelope, trouble, pytest.approx(cost))
    assert exit.ending == (trouble if trouble in ("turns", "money") else "exited")
    assert report.detail or not trouble
    if trouble == "conversation_lost":
        assert report.conversation is None
    else:
        assert report.conversation["id"] in lines_of(name)[0]


@pytest.mark.parametrize("cli", ["claude", "codex"])
def test_tool_calls_become_events(play, cli):
    _, events = play(cli, lines_of(f"{cli}-success"))
    tools = [event.text for event in events if event.kind == "tool"]
    assert "hello.txt" in tools[0]
    assert "/repo/" in tools[1]


def test_codex_pays_for_a_resumed_conversations_new_tokens_only(reader_for):
    first = read(reader_for("codex"), lines_of("codex-success"))
    second = read(reader_for("codex", first.conversation), lines_of("codex-resume"))
    assert second.cost_usd == pytest.approx(CODEX_REPLY)


def test_codex_answering_in_another_conversation_has_lost_this_one(reader_for):
    report = read(reader_for("codex", {"id": "another", "tokens": {}}), lines_of("codex-success"))
    assert (report.trouble, report.envelope, report.conversation) == ("conversation_lost", None, None)


def test_when_a_limit_ends(reader_for):
    assert read(reader_for("claude"), lines_of("claude-usage-limit")).resets_at == 1798920000
    for cli in ("claude", "codex"):
        assert read(reader_for(cli), lines_of(f"{cli}-429")).resets_at is None
    lines = lines_of("codex-usage-limit")
    today = datetime.fromtimestamp(read(reader_for("codex"), lines).resets_at)
    assert (today.hour, today.minute) == (20, 1)
    dated = [line.replace("at 8:00", "at Mar 2nd, 2027 8:00") for line in lines]
    assert read(reader_for("codex"), dated).resets_at == datetime(2027, 3, 2, 20, 1).timestamp()


@pytest.mark.parametrize("cli", ["claude", "codex"])
@pytest.mark.parametrize("failure", ["401", "429", "usage-limit"])
def test_a_tool_that_prints_error_events_is_no_trouble(reader_for, cli, failure):
    quoted = json.dumps("\n".join(lines_of(f"{cli}-{failure}")))[1:-1]
    lines = [line.replace('"hi', f'"{quoted}') for line in lines_of(f"{cli}-success")]
    assert lines != lines_of(f"{cli}-success")
    report = read(reader_for(cli), lines)
    assert (report.envelope, report.trouble) == (HELLO, None)


@pytest.mark.parametrize("cli", ["claude", "codex"])
def test_events_of_unknown_shapes_are_passed_over(play, cli):
    """Each captured event, many times over, with one value of another type."""
    chance = random.Random(1)

    def damaged(value):
        if not (value and isinstance(value, dict | list)) or chance.random() < 0.2:
            return chance.choice([None, 7, -1, 1e400, True, "text", [], [None], {}, {"type": 1}])
        key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = damaged(value[key])
        return value

    names = [name for name in CAPTURED if name.startswith(cli) and EXPECTED[name][1] is None]
    lines = [json.dumps(damaged(json.loads(line))) for name in names * 20 for line in lines_of(name)]
    exit, _ = play(cli, ["{", "[" * 100_000, '{"a":' * 100_000, *lines])
    assert exit.ending == "exited"
    assert exit.report


def at_work(cli):
    """Two turns and over a tenth of a cent, and then no result."""
    if cli == "command":
        return ['{"turns": 2, "cost_usd": 0.002}']
    if cli == "acp":
        return 2 * lines_of("opencode-acp")[:-1]
    return lines_of(f"{cli}-success")[:-1]


@pytest.mark.parametrize("cli", [*OWN_STREAMS, "acp", "command"])
@pytest.mark.parametrize(
    ("caps", "then", "ending"),
    [
        ({"timeout": 1}, "while :; do echo; sleep 0.1; done", "timeout"),
        ({"silence": 0.5}, "sleep 60", "silent"),
        ({"max_turns": 1}, "sleep 60", "turns"),
        ({"max_usd": 0.001}, "sleep 60", "money"),
        ({"max_output": 100_000}, "yes", "output"),
    ],
)
def test_every_cap_holds_for_every_adapter(play, home, cli, caps, then, ending):
    lines = at_work(cli)
    if cli == "codex":  # which has its tokens only in its own record until the end
        record = home / f".codex/sessions/2027/01/02/rollout-x-{json.loads(lines[0])['thread_id']}.jsonl"
        record.parent.mkdir(parents=True)
        info = {"total_token_usage": {"input_tokens": 1000, "output_tokens": 50}}
        record.write_text(json.dumps({"payload": {"type": "token_count", "info": info}}) + "\n")
    exit, _ = play(cli, lines, then, **caps)
    assert exit.ending == ending
    assert exit.report.cost_usd > 0.001


@pytest.mark.parametrize("cli", ["claude", "codex"])
def test_a_result_is_kept_when_the_cli_then_hangs(play, cli):
    exit, _ = play(cli, lines_of(f"{cli}-success"), "sleep 60", silence=1.5)
    assert (exit.ok, exit.report.envelope) == (True, HELLO)


@pytest.mark.parametrize("cli", ["claude", "codex"])
def test_a_cli_that_fails_before_its_first_event_is_quoted(play, cli):
    exit, _ = play(cli, [], "echo 'error: unknown option' >&2; exit 2")
    assert (exit.code, exit.report.detail, exit.report.cost_usd) == (2, "error: unknown option", None)


@pytest.mark.parametrize(
    ("lines", "envelope", "cost"),
    [
        (['{"status": "stop"}', json.dumps(DONE), "Goodbye", "[1]", "{oops"], DONE, None),
        (["\ufeff  " + json.dumps({**DONE, "cost_usd": 0.5}) + " \r"], DONE, 0.5),
        (['{"cost_usd": 0.25}', json.dumps(DONE)], DONE, 0.25),
        *(([json.dumps({**DONE, "cost_usd": odd})], DONE, None) for odd in (-1, "1", True, float("nan"))),
        (["You've hit your usage limit"], None, None),
    ],
)
def test_a_commands_envelope_is_its_last_object_on_stdout(play, lines, envelope, cost):
    report = play("command", lines, """echo '{"status": "stop"}' >&2""")[0].report
    assert (report.envelope, report.cost_usd, report.trouble) == (envelope, cost, None)
