"""Settings files that tools need and that may hold tokens. A job gets a copy without them."""

import glob
import hashlib
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from seats import files
from seats.sandbox.credentials import read, redact, xdg
from seats.sandbox.policy import Policy

_INCLUDE = re.compile(
    r'^([ \t]*(?:\[include.*\])?[ \t]*path[ \t]*=[ \t]*)"?([^"\n]+?)"?[ \t\r]*$', re.I | re.M
)
_KEY_FILE = re.compile(
    r"""(?:store[ \t]+--file[= \t]+|cookiefile[ \t]*=|sslkey[ \t]*=|sshcommand.*[ \t]-i)[ \t]*"""
    r"""(?:\\?["']([^"'\\\n]+)|([^\s"']+))""",
    re.IGNORECASE,
)


@dataclass
class Settings:
    copies: dict[str, str] = field(default_factory=dict)  # a file that holds a token: its copy
    key_files: list[str] = field(default_factory=list)  # credentials that git's settings point to
    variables: dict[str, str] = field(default_factory=dict)  # these lead the tools to the copies


def copies_folder(policy: Policy) -> str:
    """Beside the private folder and not in it, where a job could swap a copy for a link."""
    return f"{policy.private}.settings"


def clean_settings(policy: Policy) -> Settings:
    found, folder = Settings(), copies_folder(policy)
    config, home = xdg("XDG_CONFIG_HOME", ".config"), os.path.expanduser("~")
    granted = set(map(os.path.realpath, policy.readable))
    seen: set[str] = set()

    def clean(path: str) -> str:
        """The file to use in place of `path`: itself, if neither it nor what it includes holds a token."""
        real = os.path.realpath(path) if os.path.exists(path) else None
        if real and real not in seen and real not in granted:
            seen.add(real)
            text = read(real)
            named = (quoted or bare for quoted, bare in _KEY_FILE.findall(text))
            found.key_files += (os.path.expandvars(os.path.expanduser(name)) for name in named)

            def included(line: re.Match[str]) -> str:
                return os.path.join(os.path.dirname(path), os.path.expanduser(line[2]))

            changed = [clean(included(line)) != included(line) for line in _INCLUDE.finditer(text)]
            redacted = redact(text)
            if redacted != text or any(changed):
                copy = f"{folder}/{hashlib.sha256(os.fsencode(real)).hexdigest()[:16]}"
                _keep(copy, _INCLUDE.sub(lambda line: f'{line[1]}"{clean(included(line))}"', redacted))
                found.copies[real] = copy
        return found.copies.get(real or "", path)

    named = os.environ.get("GIT_CONFIG_GLOBAL")
    personal = [f"{config}/git/config", f"{home}/.gitconfig"]
    for path in personal:
        clean(path)
    personal = [named] if named else personal
    if [*map(clean, personal)] != personal:
        found.variables["GIT_CONFIG_GLOBAL"] = f"{folder}/gitconfig"
        _keep(f"{folder}/gitconfig", "".join(f'[include]\npath = "{clean(path)}"\n' for path in personal))
    npmrc = os.environ.get("NPM_CONFIG_USERCONFIG") or os.environ.get("npm_config_userconfig")  # noqa: SIM112
    for variable, path in (
        ("GIT_CONFIG_SYSTEM", os.environ.get("GIT_CONFIG_SYSTEM", "/etc/gitconfig")),
        ("npm_config_userconfig", npmrc or f"{home}/.npmrc"),
        ("PIP_CONFIG_FILE", os.environ.get("PIP_CONFIG_FILE", f"{config}/pip/pip.conf")),
    ):
        if clean(path) != path:
            found.variables[variable] = clean(path)
    others = [f"{config}/uv/uv.toml", f"{config}/pnpm/rc", f"{policy.checkout}/.npmrc"]
    for path in (*others, f"{policy.git_dir}/config", f"{policy.git_dir}/config.worktree"):
        clean(path)
    for depth in ("*", "*/*", "*/*/*"):  # a submodule's name may have slashes
        for path in glob.glob(f"{glob.escape(policy.git_dir)}/modules/{depth}/config"):
            clean(path)
    return found


def with_clean_git(policy: Policy, copies: dict[str, str], argv: Sequence[str]) -> list[str]:
    """For a sandbox that can hide a file and not swap it. Git stops at a repository whose settings it
    cannot read, so the shim leads it to a folder of links with the copy among them."""
    copy = copies.get(os.path.realpath(f"{policy.git_dir}/config"))
    if not copy:
        return list(argv)
    view = Path(copies_folder(policy), "git")
    view.mkdir(exist_ok=True)
    for name in {*os.listdir(policy.git_dir)} - {*os.listdir(view)}:
        (view / name).symlink_to(copy if name == "config" else f"{policy.git_dir}/{name}")
    return ["/usr/bin/env", f"ALF_GIT_COMMON_DIR={view}", *argv]


def _keep(path: str, text: str) -> None:
    if not os.path.exists(path) or read(path) != text:
        files.write(Path(path), text)
