"""Settings files that tools need and that may hold tokens. A job gets a copy without them."""

import glob
import hashlib
import os
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from seats import files
from seats.sandbox.credentials import read, redact, xdg
from seats.sandbox.policy import Policy

_INCLUDE = re.compile(
    r'^([ \t]*(?:\[include.*\])?[ \t]*path[ \t]*=[ \t]*)"?([^"\n]+?)"?[ \t\r]*$', re.I | re.M
)
_KEY_FILE = re.compile(
    r"""(?:store[ \t]+--file[= \t]+|cookiefile[ \t]*=|(?:ssl|signing)key[ \t]*=|sshcommand.*[ \t]-i)[ \t]*"""
    r"""(?:\\?["']([^"'\\\n]+)|([^\s"']+))""",
    re.IGNORECASE,
)
_IN_HOME = (
    *(".profile", ".bash_profile", ".bashrc", ".zshenv", ".zprofile", ".zshrc"),
    *(".yarnrc", ".yarnrc.yml", ".bunfig.toml", ".cargo/config.toml", ".pip/pip.conf"),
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
    cleaner, env = _Cleaner(policy), os.environ
    config, home = xdg("XDG_CONFIG_HOME", ".config"), os.path.expanduser("~")

    repository = glob.escape(policy.git_dir)
    patterns = (
        "config",
        "config.worktree",
        "worktrees/*/config.worktree",
        *(f"modules{'/*' * depth}/config" for depth in (1, 2, 3)),
    )
    personal = [f"{config}/git/config", f"{home}/.gitconfig"]
    for path in (*personal, *(path for each in patterns for path in glob.glob(f"{repository}/{each}"))):
        cleaner.git(path)
    for path in (f"{config}/uv/uv.toml", f"{config}/.bunfig.toml", f"{policy.checkout}/.npmrc"):
        cleaner.plain(path)
    for name in _IN_HOME:
        cleaner.plain(f"{home}/{name}")

    variables = cleaner.found.variables
    personal = [env["GIT_CONFIG_GLOBAL"]] if env.get("GIT_CONFIG_GLOBAL") else personal
    if (in_use := [*map(cleaner.git, personal)]) != personal:
        both = variables["GIT_CONFIG_GLOBAL"] = f"{copies_folder(policy)}/gitconfig"
        files.update(Path(both), "".join(f'[include]\npath = "{path}"\n' for path in in_use))
    for variable, default, clean in (
        ("GIT_CONFIG_SYSTEM", "/etc/gitconfig", cleaner.git),
        ("npm_config_userconfig", env.get("NPM_CONFIG_USERCONFIG", f"{home}/.npmrc"), cleaner.plain),
        ("PIP_CONFIG_FILE", f"{config}/pip/pip.conf", cleaner.plain),
    ):
        if (copy := clean(path := env.get(variable, default))) != path:
            variables[variable] = copy
    usual = xdg("XDG_CONFIG_HOME", "Library/Preferences" if sys.platform == "darwin" else ".config")
    places = dict.fromkeys((f"{config}/pnpm", f"{usual}/pnpm"))
    for pnpm in filter(None, (*places, env.get("PNPM_CONFIG_HOME"))):  # the last is in use
        cleaner.folder("PNPM_CONFIG_HOME", pnpm, ("rc", "auth.ini", "config.yaml"))
    return cleaner.found


class _Cleaner:
    """Each method gives the file to use in place of `path`, which is itself if it holds no token."""

    def __init__(self, policy: Policy) -> None:
        self.found, self._folder = Settings(), copies_folder(policy)
        self._settled = set(map(os.path.realpath, policy.readable))

    def plain(self, path: str) -> str:
        return self._clean(path, redact)

    def folder(self, variable: str, path: str, names: Sequence[str]) -> None:
        """For a tool that can be led only to another folder, which then needs every one of its files."""
        in_use = {name: self.plain(f"{path}/{name}") for name in names}
        self.found.variables.pop(variable, None)
        if any(file != f"{path}/{name}" for name, file in in_use.items()):
            copy = self.found.variables[variable] = f"{self._folder}/{variable.lower()}"
            for name, file in in_use.items():
                files.update(Path(copy, name), read(file))

    def git(self, path: str) -> str:
        def included(line: re.Match[str]) -> str:
            return os.path.join(os.path.dirname(path), os.path.expanduser(line[2]))

        def rewrite(text: str) -> str:
            named = ((quoted or bare).removesuffix(".pub") for quoted, bare in _KEY_FILE.findall(text))
            self.found.key_files += filter(
                os.path.isabs, map(os.path.expanduser, map(os.path.expandvars, named))
            )
            moved = [path for path in map(included, _INCLUDE.finditer(text)) if self.git(path) != path]
            if not moved and redact(text) == text:
                return text
            # The copy lies elsewhere, so what it includes needs its whole path.
            return _INCLUDE.sub(lambda line: f'{line[1]}"{self.git(included(line))}"', redact(text))

        return self._clean(path, rewrite)

    def _clean(self, path: str, rewrite: Callable[[str], str]) -> str:
        if not os.path.isfile(path):
            return path
        real = os.path.realpath(path)
        if real not in self._settled:
            self._settled.add(real)
            if (cleaned := rewrite(text := read(real))) != text:
                self.found.copies[real] = (
                    f"{self._folder}/{hashlib.sha256(os.fsencode(real)).hexdigest()[:16]}"
                )
                files.update(Path(self.found.copies[real]), cleaned)
        return self.found.copies.get(real, path)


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
