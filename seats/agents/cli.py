"""What the adapters of installed coding CLIs have in common."""

import os
import re
import subprocess
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
lazy import shutil
lazy import tomllib

from seats.agents.adapter import Adapter, Agent, Presence
from seats.agents.prices import listed
from seats.jobs.reader import Note, Reader, json_object
from seats.jobs.spec import Report, Trouble
from seats.text import one_line

_PROBE_SECONDS = 60
# A person's settings may name a script or instructions that they keep beside them.
_AUTHORED = (".sh", ".py", ".js", ".mjs", ".ts", ".md", ".toml")
_SUBJECTS = ("command", "file_path", "filePath", "pattern", "path", "url")
_REFUSALS = ("signed_out", "billing", "usage_limit", "conversation_lost")


class Cli(Adapter):
    def priced(self, model: str) -> bool | None:
        return listed(self.behind(model)) or None

    def installed(self, agent: Agent) -> bool:
        return shutil.which(self.command(agent)[0]) is not None

    def probe(self, agent: Agent) -> Presence:
        try:
            version = re.search(r"\d+\.\d\S*(?<!\.)", self.ask(agent, "--version").stdout)
            signed_in, detail = self.sign_in(agent)
        except FileNotFoundError:
            how = f"npm install -g {self.package}" if self.package else f"there is no {self.program} on PATH"
            return Presence(False, False, detail=f"install it: {how}")
        except (OSError, subprocess.TimeoutExpired) as error:
            return Presence(False, False, detail=one_line(f"it does not run: {error}"))
        return Presence(True, signed_in, version[0] if version else "", detail)

    def sign_in(self, agent: Agent) -> tuple[bool, str]:
        """Whether it has a sign-in, and how that is billed or else how to get one."""
        raise NotImplementedError

    def command(self, agent: Agent) -> list[str]:
        return list(agent.command) or [str(self.program)]

    def ask(self, agent: Agent, *words: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [*self.command(agent), *words],
            cwd="/",  # away from any repository's settings
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_PROBE_SECONDS,
        )


def state_folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default).absolute()


def by_subscription(which: str) -> str:
    return f"billed to a subscription ({which})"


def by_key(which: str) -> str:
    return f"billed to an API key ({which})"


def settings_in(path: Path) -> dict[str, Any]:
    """A CLI's TOML, or JSON that may have comments. What cannot be read is for the CLI to complain of."""
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        if path.suffix == ".toml":
            return tomllib.loads(text)
    except OSError, ValueError:
        return {}
    for extra in (r"//[^\n]*|/\*.*?\*/", r",(?=\s*[}\]])"):
        text = re.sub(rf'("(?:\\.|[^"\\])*")|{extra}', r"\1", text, flags=re.DOTALL)
    return json_object(text) or {}


def setting(settings: object, *path: str) -> str | None:
    """The text at `path`, if the settings have that shape."""
    for key in path:
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings if isinstance(settings, str) else None


def own_files(folder: Path, names: Iterable[str]) -> tuple[str, ...]:
    """Make the CLI's `folder` if absent, and list what in it must stay as the person left it."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    authored = (name for name in os.listdir(folder) if name.endswith(_AUTHORED))
    return tuple(str(folder / name) for name in sorted({*names, *authored}))


def variables(source: Mapping[str, str], *prefixes: str) -> dict[str, str]:
    return {name: value for name, value in source.items() if name.startswith(prefixes)}


def option(flag: str, value: object) -> list[str]:
    return [] if value is None else [flag, str(value)]


def subject(given: object) -> str:
    """Of a tool's arguments, the one that says most."""
    found = (given.get(key) for key in _SUBJECTS) if isinstance(given, dict) else ()
    return next((str(value) for value in found if value), "")


def text_of(content: str | list[dict[str, Any]] | None) -> str:
    """A tool's result, which may come in blocks."""
    if isinstance(content, str):
        return content
    return "\n".join(block.get("text", f"[{block['type']}]") for block in content or ())


class EventReader(Reader):
    """For a CLI that prints one JSON event a line."""

    def __init__(self) -> None:
        self.envelope: dict[str, Any] | None = None
        self.trouble: Trouble | None = None
        self.detail = ""
        self.resets_at: float | None = None
        self._complaint = ""

    def event(self, event: dict[str, Any]) -> Iterable[Note]:
        raise NotImplementedError

    def conversation(self) -> dict[str, Any] | None:
        raise NotImplementedError

    def stdout(self, line: str) -> Iterable[Note]:
        event = json_object(line)
        return [("output", line)] if event is None else self.event(event)

    def stderr(self, line: str) -> Iterable[Note]:
        self._complaint = line.strip() or self._complaint
        return super().stderr(line)

    def finish(self, envelope: dict[str, Any] | None) -> None:
        self.envelope, self.trouble, self.detail = envelope, None, ""
        self.result_at = time.monotonic()

    def fail(self, trouble: Trouble, detail: str) -> None:
        self.finish(None)
        self.trouble, self.detail = trouble, detail
        self.hopeless = trouble in ("signed_out", "conversation_lost")

    def report(self) -> Report:
        # A CLI that fails before its first event explains itself on stderr.
        detail = self.detail or (self._complaint if self.result_at is None else "")
        # Refused before the model answered: that is known to be free.
        free = self.cost_usd is None and self.trouble in _REFUSALS and not self.turns
        return Report(
            envelope=self.envelope,
            conversation=None if self.trouble == "conversation_lost" else self.conversation(),
            cost_usd=0.0 if free else self.cost_usd,
            trouble=self.trouble,
            detail=one_line(detail, 500),
            resets_at=self.resets_at if self.trouble == "usage_limit" else None,
        )
