"""Which host and repository `origin` names."""

import re
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from seats.repository import Repository

_SCP = re.compile(r"(?:[^@/]+@)?([\w][\w.-]*):(?!//)(.+)")
_GITHUB = ("ssh.github.com", "www.github.com")


@dataclass(frozen=True)
class Origin:
    host: str  # without a port
    site: str  # where its pages are: a scheme, host, port and any sub-path. Never a password
    repo: str  # owner/name


def origin_of(repository: Repository) -> Origin | None:
    """None if there is no `origin`, or if it is a folder."""
    if not (url := repository.setting("remote.origin.url")):
        return None
    # The second has been through `insteadOf`.
    return parse(url) or parse(repository.git("remote", "get-url", "origin"))


def parse(url: str) -> Origin | None:
    if short := _SCP.fullmatch(url := url.strip()):
        url = f"ssh://{short[1]}/{short[2]}"
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    path = [word for word in unquote(parts.path).rstrip("/").removesuffix(".git").split("/") if word]
    repo, host = "/".join(path[-2:]), parts.hostname
    if not host or not re.fullmatch(r"[\w.-]+/[\w.-]+", repo):
        return None
    if parts.scheme in ("http", "https"):
        site = "/".join([f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}", *path[:-2]])
    elif "ssh" in parts.scheme or parts.scheme == "git":
        host = _behind_alias(host)
        site = f"https://{host}"
    else:
        return None
    return Origin("github.com", "https://github.com", repo) if host in _GITHUB else Origin(host, site, repo)


def _behind_alias(host: str) -> str:
    """People with two accounts give github.com another name in their ssh configuration."""
    if host != "github.com":
        with suppress(OSError, subprocess.TimeoutExpired):
            said = subprocess.run(
                ["ssh", "-G", "--", host], input="", capture_output=True, text=True, timeout=5
            )
            if (real := re.search(r"^hostname (\S+)", said.stdout, re.M)) and real[1].endswith("github.com"):
                return real[1]
    return host
