"""What the line adds to its agents' own cost, in time, starts, tokens and memory. See docs/performance.md."""

import json
import math
import random
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress

import psutil

from alf_tui.store import jobs
from alf_tui.tickets.graph import chain_lengths
from benchmarks import inputs, instant
from benchmarks.figures import Figure, against
from tests.engine.talker import heard, hire
from tests.screens.terminal import Terminal
from tests.support.factory import ALF, TARGET, Factory, finding, found
from tests.support.machine import ROOT

PEERS = ROOT / ".tools/peers"
NODE = shutil.which("node") or "node"
SLEEP = 2.5  # seconds that each agent of the schedule takes
_QUOTED = re.compile(r"^<([\w-]+)[^>]*>$.*?^</\1>$", re.M | re.S)  # the ticket, the diff, the map…


def _ours(made: Factory, tickets: int, after: int = 0) -> instant.Measured:
    instant.queue(made, dict.fromkeys(range(after + 1, after + tickets + 1), ()))
    return instant.run(made, tickets)


def _sandcastle(made: Factory, tickets: int) -> instant.Measured:
    return instant.measure(made, [NODE, PEERS / "sandcastle.mjs", str(tickets)], tickets)


def small() -> Iterator[Figure]:
    pairs = []
    for _ in range(7):
        with instant.project(400) as made:
            pairs.append((_ours(made, 20), _sandcastle(made, 20)))
    yield against("a ticket, 400 files", [(ours.each, peer.each) for ours, peer in pairs], 1 / 2, 1 / 4)
    whole = [(ours.seconds, peer.seconds) for ours, peer in pairs]
    yield against("all 20 tickets, from a first start to the exit", whole, None, None)


def large() -> Iterator[Figure]:
    cold, warm = [], []
    for _ in range(3):
        with instant.project(30_000) as made:
            first, peer = _ours(made, 10).each, _sandcastle(made, 10).each
            made.alf("map")
            cold.append((first, peer))
            warm.append((_ours(made, 10, after=10).each, peer))
    yield against("a ticket, 30,000 files", warm, 1 / 5, 1 / 10)
    yield against("the same, while the first code map is being built", cold, 1 / 5, 1 / 10)


def schedule() -> Iterator[Figure]:
    """No two lanes can take less than half of the work, or less than the longest chain."""
    pairs = []
    for seed in range(3):
        pick = random.Random(seed)
        graph = {n: pick.sample(range(1, n), min(n - 1, pick.randrange(4))) for n in range(1, 21)}
        chain = 1 + max(chain_lengths({str(n): [*map(str, graph[n])] for n in graph}).values())
        with instant.project(sleep=SLEEP) as made:
            instant.queue(made, graph)
            began = instant.run(made, len(graph), lanes=2)
        pairs.append((began.seconds, max(math.ceil(len(graph) / 2), chain) * 2 * SLEEP))
    yield against("random graphs of 20 tickets, against the two-lane bound", pairs, 1.10, 1.03)


def starts() -> Iterator[Figure]:
    """Counted by a stand-in for Claude Code. A `command` agent keeps no conversation to go on with."""
    for what, takes in (("clean", [found()]), ("fixed once", [found(finding()), found()])):
        with inputs.home() as home, inputs.project(home) as made:
            hire(made)
            made.ticket(1)
            made.script("reviewer", 1, *takes)
            made.run()
            calls = heard(made)
        seated = sum(call["role"] in ("developer", "reviewer") for call in calls)
        yield Figure(f"agent starts for a ticket, {what}", [sum(call["fresh"] for call in calls)], "", 2)
        yield Figure("  calls that neither build nor review", [len(calls) - seated], "", 0)


def prompts() -> Iterator[Figure]:
    with inputs.home() as home, inputs.project(home) as made:
        made.commit(inputs.code(40))
        made.ticket(1, what="Renew a loan.")
        made.run()
        for job in jobs.of_run(made.store, "work/1"):
            if job.kind == "agent":
                text = (made.project.job(job.id) / "prompt.md").read_text()
                (schema,) = (made.project.state / "inputs" / job.seat).glob("*.json")
                own, extra = (
                    _tokens(_QUOTED.sub("", text)),
                    _tokens(json.dumps(json.loads(schema.read_text()))),
                )
                note = f"and {extra} in the envelope's schema"
                yield Figure(
                    f"the line's own words in a {job.step} prompt", [own], " tokens", 1500, 800, note
                )


def _tokens(text: str) -> int:
    return int(subprocess.check_output([NODE, PEERS / "tokens.mjs"], input=text.encode()))


def memory() -> Iterator[Figure]:
    """The app and all that it keeps running, less the agents. Shared pages count once."""
    samples, apps = [], []
    for _ in range(3):
        with instant.project(sleep=60) as made:
            instant.queue(made, dict.fromkeys(range(1, 26), ()))
            with Terminal([ALF, TARGET], made.repo) as terminal:
                while len(jobs.unended(made.store)) < 2:
                    terminal.rest(0.1)
                terminal.rest(5)
                samples.append(sum(map(_share, [terminal.process, *terminal.process.children(True)])) / 1e6)
                apps.append(terminal.process.memory_info().rss / 1e6)
    yield Figure(
        "memory with two lanes live", samples, " MB", 90, 60, f"the app's own RSS: {max(apps):.0f} MB"
    )


def _share(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return 0 if process.name() in ("sh", "sleep") else process.memory_full_info().pss
    return 0


CASES = {case.__name__: case for case in (small, large, schedule, starts, prompts, memory)}
