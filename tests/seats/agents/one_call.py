"""Makes one call of an agent as the engine would. The order and then the outcome are in FOLDER/call."""

import os
import pickle
import sys
import threading
from dataclasses import replace
from pathlib import Path

from seats.agents.registry import ADAPTERS
from seats.guard.install import install
from seats.jobs.job import Job
from seats.jobs.spec import JobSpec
from seats.sandbox.choose import choose
from seats.sandbox.credentials import is_secret
from seats.sandbox.environment import environment
from seats.sandbox.policy import Policy

folder, seat = Path(sys.argv[1]), Path.cwd()
agent, request, prompt, sandbox = pickle.loads((folder / "call").read_bytes())
guard = install(folder / "guard")
launch = ADAPTERS[agent.cli].launch(agent, replace(request, hook=guard.hook) if sandbox else request)
argv, refusals = launch.argv, None
seeded = {path: path.read_bytes() for path in map(Path, launch.protected) if path.is_file()}
env = {name: value for name, value in os.environ.items() if not is_secret(name, value)}
if sandbox:
    checkout, private = seat.with_name("checkout"), seat.with_name("private")
    policy = Policy(
        *(str(seat), request.writes, str(private), str(checkout / ".git"), str(checkout)),
        writable=launch.writable,
        readable=(str(request.inputs), str(folder / "guard")),
        protected=launch.protected,
    )
    (checkout / ".git").mkdir(parents=True, exist_ok=True)
    refusals = str(private / f"refusals-{folder.name}")
    env = environment(policy) | {"PATH": f"{guard.shims}:{env['PATH']}", "ALF_REFUSALS": refusals}
    argv = choose(sandbox).confine(policy, argv)
env |= {"CLAUDE_CODE_EFFORT_LEVEL": "low", "ANTHROPIC_MODEL": "haiku"} | launch.env  # the pins must win

job, events = Job(folder), []
job.start(JobSpec(argv, ".", env, prompt, request.caps, launch.reader, refusals))
exit = job.wait(lambda batch, _: events.extend(batch), threading.Event())
(folder / "call").write_bytes(pickle.dumps((exit, events, launch.argv, launch.protected, seeded)))
