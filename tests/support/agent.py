"""A `command` agent that plays the takes that a test has scripted. See `Factory.script`.

It starts some thousand times in a run of the tests, so it imports next to nothing.
"""

import json
import os
import sys
import time

stage, name = sys.argv[1:3]
role, ticket = os.environ["ALF_ROLE"], os.environ["ALF_TICKET"]
call = {key[4:].lower(): value for key, value in os.environ.items() if key.startswith("ALF_")}
call |= {"agent": name, "prompt": sys.stdin.read(), "at": time.time()}

with open(f"{stage}/calls/{role}-{ticket}.jsonl", "a+") as log:
    log.seek(0)
    earlier = len(log.readlines())
    log.write(json.dumps(call) + "\n")

takes = [{}]
for script in filter(os.path.exists, (f"{stage}/{role}-{each}.json" for each in ("any", ticket))):
    with open(script) as file:
        takes = json.load(file)
take = takes[min(earlier, len(takes) - 1)]

for path, text in take.get("write", {f"t{ticket}.txt": f"{ticket}\n"} if role == "developer" else {}).items():
    if text is None:
        os.unlink(path)
    else:
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        with open(path, "w") as file:
            file.write(text)
if "shell" in take:
    import subprocess

    subprocess.run(take["shell"], shell=True)
if "until" in take:
    print(f"waiting for {take['until']}", flush=True)
    open(f"{stage}/calls/at-{take['until']}", "a").close()
    while not os.path.exists(f"{stage}/{take['until']}"):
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
