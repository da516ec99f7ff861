"""The person's own `gh`, which holds the sign-in and makes each request."""

import json
import os
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from alf_tui.errors import UsageError
from alf_tui.forges.hosted.wire import DEADLINE, Answer
from alf_tui.project import CONFIG

_DECORATING = ("CLICOLOR_FORCE", "GH_FORCE_TTY", "GH_DEBUG", "DEBUG")
_NOT_SIGNED_IN = 4


def known_hosts() -> set[str]:
    """From its files. `gh auth token` would claim every host once GH_ENTERPRISE_TOKEN is set."""
    settings = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    try:
        hosts = yaml.safe_load(
            Path(os.environ.get("GH_CONFIG_DIR") or settings / "gh", "hosts.yml").read_text()
        )
    except OSError, ValueError, yaml.YAMLError:
        hosts = None
    return {str(host).lower() for host in [*(hosts or ()), os.environ.get("GH_HOST", "")]}


def send(host: str, method: str, path: str, body: Any, headers: Mapping[str, str]) -> Answer:
    options = [word for name, value in headers.items() for word in ("-H", f"{name}: {value}")]
    options += [] if body is None else ["--input", "-"]
    if not path.endswith("/logs"):
        return _api(host, method, path, body, options)
    # A log has colours in it, which a newer gh prints only when told to, with a flag that an older one lacks.
    answer = _api(host, method, path, body, [*options, "--allow-escape-sequences"])
    return (
        answer
        if answer.status or "unknown flag" not in answer.text
        else _api(host, method, path, body, options)
    )


def _api(host: str, method: str, path: str, body: Any, options: list[str]) -> Answer:
    env = {name: value for name, value in os.environ.items() if name not in _DECORATING}
    try:
        done = subprocess.run(
            ["gh", "api", "-i", "--hostname", host, "-X", method, *options, "--", path],
            input=b"" if body is None else json.dumps(body).encode(),
            env={**env, "GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1"},
            capture_output=True,
            timeout=DEADLINE,
            start_new_session=True,  # Ctrl-C must not stop it half-way
        )
    except FileNotFoundError:
        raise UsageError(
            f"gh is not installed. Install it and run `gh auth login`, or set `forge: local` in {CONFIG}."
        ) from None
    except subprocess.TimeoutExpired:
        return Answer(0, {}, f"no answer in {DEADLINE} seconds")
    head, _, text = done.stdout.decode(errors="replace").partition("\r\n\r\n")
    status = re.match(r"HTTP/\S+ (\d{3})", head)
    if not status:
        return Answer(
            401 if done.returncode == _NOT_SIGNED_IN else 0, {}, done.stderr.decode(errors="replace")
        )
    fields = (line.partition(":") for line in head.splitlines()[1:])
    return Answer(int(status[1]), {name.lower(): value.strip() for name, _, value in fields}, text)
