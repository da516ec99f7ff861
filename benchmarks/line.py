"""What the line adds to a ticket, with instant agents, one lane and default settings, beside sandcastle.

python benchmarks/line.py [--tickets 20] [--files 400] [--pairs 5]
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil

ALF = Path(sys.executable).with_name("alf-tui")
PEER = Path(__file__).parents[1] / ".tools/peers/sandcastle.mjs"
BUILD = 'cat >/dev/null; echo x > "t$ALF_TICKET.txt"; echo \'{"status": "done", "summary": "Built."}\''
REVIEW = 'cat >/dev/null; echo \'{"approach": "sound", "summary": "", "reach": {}, "findings": []}\''


def repository(folder, files, tickets, env):
    agents = {
        name: {"cli": "command", "vendor": name, "command": ["/bin/sh", "-c", script]}
        for name, script in (("build", BUILD), ("review", REVIEW))
    }
    roles = {"developer": {"agents": ["build"]}, "reviewer": {"agents": ["review"]}}
    content = {f"src/d{number // 100}/f{number}.py": f"x = {number}\n" for number in range(files)}
    content[".alf/config.yaml"] = json.dumps({"checks": {"test": "true"}, "agents": agents, "roles": roles})
    for number in range(1, tickets + 1):
        text = f"# File {number}\n\n**What to build:** A file.\n\n**Blocked by:** None\n\n- [ ] It is there\n"
        content[f"../tickets/{number}-file.md"] = text
    for path, text in content.items():
        (folder / path).resolve().parent.mkdir(parents=True, exist_ok=True)
        (folder / path).resolve().write_text(text)
    for command in (
        "init -q",
        "add -A",
        "config user.name b",
        "config user.email b@localhost",
        "commit -qm Start",
    ):
        subprocess.run(["git", *command.split()], cwd=folder, env=env, check=True)


def measure(command, files, tickets):
    """In a new repository: seconds to the first branch, seconds for each later one, and peak megabytes."""
    with tempfile.TemporaryDirectory() as temporary:
        folder, env = Path(temporary, "repo"), {"HOME": temporary, "PATH": "/usr/bin:/bin"}
        repository(folder, files, tickets, env)
        began, memory, null = time.time(), 0, subprocess.DEVNULL
        process = psutil.Popen(command, cwd=folder, env=env, stdout=null, stderr=null)
        while process.poll() is None:
            memory = max(memory, process.memory_info().rss >> 20)
            time.sleep(0.1)
        times = sorted(path.stat().st_mtime for path in folder.glob(".git/refs/heads/alf/*/*"))
    if process.returncode or len(times) != tickets:
        sys.exit(
            f"{command[0]} exited with {process.returncode}, and made {len(times)} of {tickets} branches"
        )
    return times[0] - began, (times[-1] - times[0]) / (tickets - 1), memory


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tickets", type=int, default=20)
    parser.add_argument("--files", type=int, default=400)
    parser.add_argument("--pairs", type=int, default=5)
    given = parser.parse_args()
    commands = {
        "alf-tui": [ALF, "run", "../tickets", "--lanes", "1", "--budget", str(given.tickets)],
        "sandcastle": [shutil.which("node"), PEER, str(given.tickets)],
    }
    pairs = [
        [measure(each, given.files, given.tickets) for each in commands.values()] for _ in range(given.pairs)
    ]
    print(f"{given.files} files, {given.tickets} tickets, {given.pairs} pairs")
    for name, runs in zip(commands, zip(*pairs, strict=True), strict=True):
        first, each, memory = map(median, zip(*runs, strict=True))
        print(f"  {name}: the first after {first:.1f} s, then {each * 1000:.0f} ms each; {memory:.0f} MB")
    ratios = [ours[1] / theirs[1] for ours, theirs in pairs]
    print(f"  ratio {median(ratios):.2f}, from {min(ratios):.2f} to {max(ratios):.2f}")


if __name__ == "__main__":
    main()
