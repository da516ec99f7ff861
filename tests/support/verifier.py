"""A `command` agent that walks the sample shop with real requests, and reports what it got.

A `verifier.json` on the stage makes it misbehave: `bare` leaves no evidence, `skip` says nothing of the
state with that value of COUPONS, `waive` calls that state N/A, and `until` waits for `Factory.release`.
"""

import json
import os
import sys
import time
from http.client import HTTPConnection
from pathlib import Path

stage, evidence, flag = Path(sys.argv[1]), Path(os.environ["ALF_EVIDENCE"]), os.environ.get("COUPONS")
habits = json.loads(script.read_text()) if (script := stage / "verifier.json").exists() else {}
with (stage / "calls" / "verifier-any.jsonl").open("a") as log:
    log.write(json.dumps({"flag": flag, "url": os.environ["ALF_URL"], "prompt": sys.stdin.read()}) + "\n")
if until := habits.get("until"):
    (stage / "calls" / f"at-{until}").touch()
    while not (stage / until).exists():
        time.sleep(0.02)

total = "90" if flag else "100"
cells = []
for journey, path in enumerate(["/order", "/receipt"], 1):
    connection = HTTPConnection(os.environ["ALF_URL"].removeprefix("http://"), timeout=60)
    connection.request("GET", path)
    answer = connection.getresponse()
    body, name = answer.read().decode(), f"{path[1:]}.txt"
    if not habits.get("bare"):
        (evidence / name).write_text(f"GET {path}\n{answer.status}\n{body}\n")
    cell = {"journey": journey, "result": "PASS", "saw": f"{path} shows {total}.", "evidence": [name]}
    if answer.status != 200 or total not in body:
        saw = f"{path} answers {answer.status}\nIt should show a total of {total}, and gave {body}."
        cell |= {"result": "FAIL", "saw": saw, "stage": "plan"}
    if habits.get("waive", 0) == flag:
        cell = {"journey": journey, "result": "N/A", "saw": "The flag is off."}
    cells.append(cell)
print(json.dumps({"cells": [] if habits.get("skip", 0) == flag else cells}))
