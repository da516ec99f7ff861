"""What the line adds to a ticket, with instant agents, one lane and default settings.

python benchmarks/line.py [--tickets 20] [--files 400]
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

ALF = Path(sys.executable).with_name("alf-tui")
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
    for command in ("init -q", "add -A", "-c user.name=b -c user.email=b@localhost commit -qm Start"):
        subprocess.run(["git", *command.split()], cwd=folder, env=env, check=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tickets", type=int, default=20)
    parser.add_argument("--files", type=int, default=400)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder, env = Path(temporary, "repo"), {"HOME": temporary, "PATH": "/usr/bin:/bin"}
        repository(folder, given.files, given.tickets, env)
        command = [ALF, "run", "../tickets", "--lanes", "1", "--budget", str(given.tickets)]
        began, memory = time.time(), []
        engine = psutil.Popen(
            command, cwd=folder, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        while engine.poll() is None:
            if resident := engine.memory_info().rss:
                memory.append(resident >> 20)
            time.sleep(0.1)
        whole = time.time() - began
        board = subprocess.run([ALF, "board", "--json"], cwd=folder, env=env, capture_output=True, check=True)
        rows = [row for row in json.loads(board.stdout)["rows"] if row["flag"] == "DONE"]
        times = sorted((folder / ".git/refs/heads" / row["branch"]).stat().st_mtime for row in rows)
    print(f"{len(rows)} of {given.tickets} tickets drafted on {given.files} files in {whole:.1f} s")
    each = (times[-1] - times[0]) / (len(times) - 1)
    print(f"first draft after {times[0] - began:.2f} s; then {each * 1000:.0f} ms each")
    print("engine memory by fifths, MB:", *(memory[len(memory) * part // 5 - 1] for part in range(1, 6)))
    sys.exit(len(rows) != given.tickets)


if __name__ == "__main__":
    main()
