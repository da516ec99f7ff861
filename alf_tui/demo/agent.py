"""The demo's agent. It calls no model: it plays the first take in `script.toml` that fits the moment."""

import json
import os
import re
import subprocess
import sys
import time
import tomllib
from pathlib import Path
from typing import Any

_MOMENT = {"role", "step", "ticket"}


def fits(take: dict[str, Any], prompt: str) -> bool:
    if any(take[name] != os.environ[f"ALF_{name.upper()}"] for name in take.keys() & _MOMENT):
        return False
    path, text = take.get("if_file_has", (None, ""))
    return take.get("if_prompt_has", "") in prompt and (not path or text in Path(path).read_text())


def envelope(take: dict[str, Any], prompt: str) -> dict[str, Any]:
    if "reply" in take:
        threads = re.findall(r"^Thread (\d+), ", prompt, re.M)
        return {"verdicts": [{"thread": int(n), "kind": "question", "reply": take["reply"]} for n in threads]}
    if "envelope" in take:
        given: dict[str, Any] = {"question": None, **take["envelope"]}  # TOML has no null
        if re.search("The person sent this (spec|plan) back", prompt):
            given["summary"] += "\n\nA script cannot follow your note, so only this line is new."
        return given
    reach = {"contract": None, "shared_paths": None, "decisions": None, **take.get("reach", {})}
    review = {"approach": "sound", "reach": reach, "findings": take.get("findings", [])}
    report = {"status": "done", "evidence": take.get("evidence")} if "writes" in take else review
    return {**report, "summary": take["summary"]}


def main() -> None:
    pace, prompt = float(sys.argv[1]), sys.stdin.read()
    takes = tomllib.loads(Path(__file__).with_name("script.toml").read_text("utf-8"))["take"]
    take = next(take for take in takes if fits(take, prompt))

    def say(line: str) -> None:
        print(line, flush=True)
        time.sleep(pace)

    say(f"[scripted] Reading the {'request' if 'envelope' in take else 'ticket'}")
    for line in take.get("says", ()):
        say(line)
    for path, text in take.get("writes", {}).items():
        say(f"Writing {path}")
        Path(path).write_text(text)
        tests = subprocess.run([sys.executable, "-B", "-m", "unittest", "-q"], capture_output=True, text=True)
        say(f"Running the tests: {tests.stderr.splitlines()[-1]}")
    print(json.dumps({**envelope(take, prompt), "cost_usd": 0}))


if __name__ == "__main__":
    main()
