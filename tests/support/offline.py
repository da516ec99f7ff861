"""Run a command line where the real agent CLIs can reach a scripted model and nothing else.

done = run_offline(["alf-tui", "run", "tickets"], cwd=repo, home=home,
                   claude=[shell("echo hi > a.txt"), envelope({...})], codex=[envelope({...})])
done.returncode, done.stdout, done.stderr, done.requests["claude"], done.unused["codex"]

Claude and codex are always there. Any other is installed and signed in if it has a script, as in `pi=[]`.
"""

import ctypes
import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from dataclasses import dataclass
from functools import cache
from pathlib import Path

URL = "http://127.0.0.1:8471"  # any port is free in a new namespace
KEYS = {"ANTHROPIC_API_KEY": "dummy-anthropic-key", "CODEX_API_KEY": "dummy-codex-key"}
NO_KEYS = dict.fromkeys(KEYS)
CLAUDE_PLAN = {"ANTHROPIC_API_KEY": None, "CLAUDE_CODE_OAUTH_TOKEN": "dummy-plan-token"}

SONNET = "claude-sonnet-4-6"
MODELS = {
    "gemini": "gemini-2.5-pro",
    "opencode": f"anthropic/{SONNET}",
    "pi": f"anthropic/{SONNET}",
    "droid": f"custom:{SONNET}",
    "copilot": SONNET,
    "kimi": SONNET,
}
_DROID_MODEL = {"model": SONNET, "provider": "anthropic", "baseUrl": f"{URL}/droid", "apiKey": "dummy-key"}
# What leads each to the scripted model: variables, and settings under HOME.
_VARIABLES = {
    "gemini": {"GOOGLE_GEMINI_BASE_URL": f"{URL}/gemini", "GEMINI_API_KEY": "dummy-gemini-key"},
    "opencode": {"OPENCODE_DISABLE_MODELS_FETCH": "1"},
    "droid": {"FACTORY_API_KEY": "dummy-factory-key"},
    "copilot": {
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_TYPE": "anthropic",
        "COPILOT_PROVIDER_BASE_URL": f"{URL}/copilot",
        "COPILOT_PROVIDER_API_KEY": "dummy-copilot-key",
    },
    "kimi": {
        "KIMI_MODEL_NAME": SONNET,
        "KIMI_MODEL_PROVIDER_TYPE": "anthropic",
        "KIMI_MODEL_BASE_URL": f"{URL}/kimi",
        "KIMI_MODEL_API_KEY": "dummy-kimi-key",
        "KIMI_LOOP_MAX_ATTEMPTS_PER_STEP": "1",
    },
}
_SETTINGS = {
    "gemini": {
        ".gemini/settings.json": {"general": {"maxAttempts": 1}, "privacy": {"usageStatisticsEnabled": False}}
    },
    "opencode": {
        ".config/opencode/opencode.json": {
            "$schema": "https://opencode.ai/config.json",
            "provider": {"anthropic": {"options": {"baseURL": f"{URL}/opencode/v1"}}},
        }
    },
    "pi": {
        ".pi/agent/models.json": {"providers": {"anthropic": {"baseUrl": f"{URL}/pi"}}},
        ".pi/agent/settings.json": {"retry": {"enabled": False}},
    },
    "droid": {".factory/settings.json": {"customModels": [{**_DROID_MODEL, "id": MODELS["droid"]}]}},
}


@dataclass
class Done:
    returncode: int
    stdout: str
    stderr: str
    requests: dict  # for each CLI, what the model was asked: a list of {"headers", "body"}
    unused: dict  # for each CLI, the replies that were never asked for


def settle(home, cli):
    """Give `home` the settings that lead `cli` to the scripted model, unless it has its own."""
    for name, settings in _SETTINGS.get(cli, {}).items():
        if not (path := Path(home, name)).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(settings))


def run_offline(argv, *, cwd, home, env=None, timeout=120, **scripts):
    """Calls that share `home` share conversations. A None in `env` removes a variable."""
    from tests.support.machine import bare_environment, outside, pinned, system

    outside("the agents")
    scripts = {cli: list(script) for cli, script in {"claude": (), "codex": (), **scripts}.items()}
    with tempfile.TemporaryDirectory() as scratch:
        # Codex needs node, but not the folder that node is in, where the machine's own agents may be.
        programs, temp, exchange = (Path(scratch, name) for name in ("bin", "tmp", "exchange.json"))
        programs.mkdir()
        temp.mkdir()
        (programs / "node").symlink_to(system("node"))
        variables = bare_environment(home)
        for name in (*scripts, "pnpm"):
            (programs / name).symlink_to(pinned(name).resolve())
            variables |= _VARIABLES.get(name, {})
            settle(home, name)
        variables |= {
            **KEYS,
            "PATH": f"{programs}:{variables['PATH']}",
            # Should this clone lie in /tmp, a sandbox shows only what of it a variable names.
            "PINNED_TOOLS": str(pinned("claude").parents[2]),
            "TMPDIR": str(temp),
            "ANTHROPIC_BASE_URL": URL,
            "OPENAI_BASE_URL": f"{URL}/v1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            **(env or {}),
        }
        exchange.write_text(
            json.dumps({"argv": list(map(str, argv)), "scripts": scripts, "timeout": timeout})
        )
        ran = subprocess.run(
            [*_unshare(), sys.executable, "-E", "-s", __file__, exchange],
            cwd=cwd,
            env={name: value for name, value in variables.items() if value is not None},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
        seen = json.loads(exchange.read_text())
    assert "requests" in seen, f"{argv} did not run to its end:\n{ran.stdout}\n{ran.stderr}"
    requests = {cli: [r for r in seen["requests"] if r["cli"] == cli] for cli in scripts}
    return Done(seen["code"], ran.stdout, ran.stderr, requests, seen["unused"])


@cache
def _unshare():
    from tests.support.machine import missing, system

    # Without privilege, a user namespace lends what it takes to bring loopback up.
    for flags in (["--net"], ["--net", "--map-current-user", "--keep-caps"]):
        command = [system("unshare"), *flags]
        if subprocess.run([*command, "true"], capture_output=True).returncode == 0:
            return command
    return missing("this machine allows no network namespace")


def _inside(exchange):
    from model_server import ModelServer  # beside this file, which runs here as a script

    siocsifflags, up, pr_cap_ambient, clear_all = 0x8914, 1, 47, 4
    with socket.socket() as handle:
        fcntl.ioctl(handle, siocsifflags, struct.pack("16sH22x", b"lo", up))
    # Bubblewrap refuses to run with capabilities that it does not expect.
    ctypes.CDLL(None).prctl(pr_cap_ambient, *map(ctypes.c_ulong, (clear_all, 0, 0, 0)))
    order = json.loads(exchange.read_text())
    server = ModelServer(int(URL.rpartition(":")[2]), order["scripts"])
    threading.Thread(target=server.serve_forever, daemon=True).start()
    code = subprocess.run(order["argv"], timeout=order["timeout"]).returncode
    exchange.write_text(json.dumps({"code": code, "requests": server.requests, "unused": server.scripts}))
    os._exit(0)


if __name__ == "__main__":
    _inside(Path(sys.argv[1]))
