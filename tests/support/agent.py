"""A `command` agent that plays the takes that a test has scripted. See `Factory.script`."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

stage, name = Path(sys.argv[1]), sys.argv[2]
role, ticket = os.environ["ALF_ROLE"], os.environ["ALF_TICKET"]
call = {key[4:].lower(): value for key, value in os.environ.items() if key.startswith("ALF_")}
call |= {"agent": name, "prompt": sys.stdin.read(), "at": time.time()}

log = stage / "calls" / f"{role}-{ticket}.jsonl"
earlier = len(log.read_bytes().splitlines()) if log.exists() else 0
with log.open("a") as file:
    file.write(json.dumps(call) + "\n")

scripts = [stage / f"{role}-{each}.json" for each in (ticket, "any")]
takes = next((json.loads(path.read_text()) for path in scripts if path.exists()), [{}])
take = takes[min(earlier, len(takes) - 1)]

for path, text in take.get("write", {f"t{ticket}.txt": f"{ticket}\n"} if role == "developer" else {}).items():
    if text is None:
        Path(path).unlink()
    else:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(text)
if "shell" in take:
    subprocess.run(take["shell"], shell=True)
if "until" in take:
    print(f"waiting for {take['until']}", flush=True)
    (stage / "calls" / f"at-{take['until']}").touch()
    while not (stage / take["until"]).exists():
        time.sleep(0.02)
time.sleep(take.get("sleep", 0))

done = {"status": "done", "summary": f"Built ticket {ticket}."}
clean = {"approach": "sound", "summary": "Reads well.", "reach": {}, "findings": []}
builds = os.environ["ALF_SEAT"].startswith("Developer")
if "raw" in take:
    print(take["raw"])
else:
    print(
        json.dumps(
            {
                **(done if builds else clean),
                **take.get("say", {}),
            }
        )
    )
sys.exit(take.get("exit", 0))
