"""The demo's agent. It calls no model: it plays the first take in `script.toml` that fits the moment."""

import json
import os
import subprocess
import sys
import time
import tomllib
from pathlib import Path
from typing import Any


def fits(take: dict[str, Any], prompt: str) -> bool:
    if (take["role"], take["ticket"]) != (os.environ["ALF_ROLE"], os.environ["ALF_TICKET"]):
        return False
    path, text = take.get("if_file_has", ("README.md", ""))
    return take.get("if_prompt_has", "") in prompt and text in Path(path).read_text()


def main() -> None:
    pace, prompt = float(sys.argv[1]), sys.stdin.read()
    takes = tomllib.loads(Path(__file__).with_name("script.toml").read_text("utf-8"))["take"]
    take = next(take for take in takes if fits(take, prompt))

    def say(line: str) -> None:
        print(line, flush=True)
        time.sleep(pace)

    say("[scripted] Reading the ticket")
    for line in take.get("says", ()):
        say(line)
    for path, text in take.get("writes", {}).items():
        say(f"Writing {path}")
        Path(path).write_text(text)
        tests = subprocess.run([sys.executable, "-B", "-m", "unittest", "-q"], capture_output=True, text=True)
        say(f"Running the tests: {tests.stderr.splitlines()[-1]}")
    reach = {"contract": None, "shared_paths": None, "decisions": None, **take.get("reach", {})}
    review = {"approach": "sound", "reach": reach, "findings": take.get("findings", [])}
    report = {"status": "done", "evidence": take.get("evidence")} if "writes" in take else review
    print(json.dumps({**report, "summary": take["summary"], "cost_usd": 0}))


if __name__ == "__main__":
    main()
