"""The scripted agent behind Claude Code's command line, so that it has a conversation to resume."""

import json
import os
import subprocess
import sys


def hire(factory):
    agents = {
        name: {"cli": "claude", "command": [*agent["command"][:3], __file__, *agent["command"][3:]]}
        for name, agent in factory.config["agents"].items()
    }
    factory.configure(agents=agents)


def heard(factory):
    """Each call's `role`, and whether it was `fresh`."""
    return [json.loads(line) for line in (factory.stage / "calls/heard").read_text().splitlines()]


if __name__ == "__main__":
    agent, stage, name, *options = sys.argv[1:]
    role = os.environ["ALF_ROLE"]
    with open(f"{stage}/calls/heard", "a") as log:
        print(json.dumps({"role": role, "fresh": "--resume" not in options}), file=log)
    envelope = json.loads(subprocess.check_output([sys.executable, "-I", "-S", agent, stage, name]))
    print(json.dumps({"type": "system", "subtype": "init", "session_id": role}))
    print(json.dumps({"type": "result", "subtype": "success", "structured_output": envelope}))
