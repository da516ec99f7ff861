"""A policy as one table of real paths, which each sandbox enforces in its own way."""

import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from seats.agents.registry import sign_ins
from seats.sandbox.credentials import stores
from seats.sandbox.environment import inherited
from seats.sandbox.policy import Policy
from seats.sandbox.settings import clean_settings, copies_folder

# `shared` is a place where other programs keep sockets. It is hidden, but for what the job is told to use.
Access = Literal["read", "write", "hidden", "shared"]

_SHARED = ("/tmp", "/var/tmp", "/run", "/var/run")
_PATH = re.compile(r"""(?<![\w.~/-])/[^\s:;,'"`|&<>()]+""")


@dataclass
class Layout:
    rules: dict[str, Access] = field(default_factory=lambda: {"/": "read"})
    protected: list[str] = field(default_factory=list)  # read-only within a writable folder, present or not
    copies: dict[str, str] = field(default_factory=dict)  # a hidden settings file: its copy without tokens
    links: dict[str, str] = field(default_factory=dict)  # symbolic links on the way to what is granted
    own: list[str] = field(default_factory=list)  # the seat and its private folder

    def ruling(self, path: str) -> str:
        """The most specific rule's path."""
        while path not in self.rules:
            path = path.rpartition("/")[0] or "/"
        return path

    def access(self, path: str) -> Access:
        return self.rules[self.ruling(path)]

    def visible(self, path: str) -> bool:
        return self.access(path) in ("read", "write")

    def ordered(self) -> list[tuple[str, Access]]:
        """Parents first, and without the rules that change nothing."""
        return [
            (path, access)
            for path, access in sorted(self.rules.items())
            if path != "/" and access != self.access(os.path.dirname(path))
            if self.visible(path) or self.visible(os.path.dirname(path)) or self._holds_a_grant(path)
        ]

    def socket_places(self) -> list[str]:
        """Where a job may reach Unix sockets: its own folders, and sockets that the policy names."""
        return [*self.own, *(path for path in self.rules if self.visible(path) and is_socket(path))]

    def is_foreign_socket(self, path: str) -> bool:
        return is_socket(path) and not any(within(path, place) for place in self.socket_places())

    def grant(self, path: str, access: Access) -> None:
        self.rules[os.path.realpath(path)] = access
        self.links.update(_links(path))

    def hide(self, paths: Iterable[str], access: Access = "hidden") -> None:
        self.rules.update((os.path.realpath(path), access) for path in paths if os.path.exists(path))

    def _holds_a_grant(self, folder: str) -> bool:
        return any(within(path, folder) and self.visible(path) for path in self.rules)


def within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def layout(policy: Policy, argv: Sequence[str] = ()) -> Layout:
    table, settings = Layout(), clean_settings(policy)
    os.makedirs(policy.private, exist_ok=True)
    home, checkout, git_dir = map(
        os.path.realpath, (os.path.expanduser("~"), policy.checkout, policy.git_dir)
    )
    table.own = [os.path.realpath(policy.seat), os.path.realpath(policy.private)]
    table.copies = settings.copies

    table.hide((*_SHARED, *(os.environ.get(name, "") for name in ("TMPDIR", "XDG_RUNTIME_DIR"))), "shared")
    shared = set(table.rules)
    for path in (home, checkout, git_dir):
        table.grant(path, "read")
    table.hide((*stores(policy.credentials), *sign_ins(policy.writable)))
    table.hide((*settings.key_files, *settings.copies, *policy.hidden))
    for path in _needed(policy, argv, shared):
        real = os.path.realpath(path)
        if table.access(real) == "shared" and real not in shared:
            table.rules[real] = "read"
        table.links.update(_links(path))

    for path in (*policy.readable, copies_folder(policy)):
        if os.path.exists(path) and not _in_reach(path, policy):
            table.grant(path, "read")
    # Where the home folder is itself the checkout, the agents' own folders have to lie in it.
    closed = [git_dir] if within(home, checkout) else [git_dir, checkout]
    for path in policy.writable:
        real = os.path.realpath(path)
        if real != checkout and not _in_reach(path, policy) and not any(within(real, c) for c in closed):
            if not os.path.splitext(path)[1]:  # a cache that no tool has made yet
                with suppress(OSError):
                    os.makedirs(path)
            if os.path.exists(path):
                table.grant(path, "write")
    table.grant(policy.seat, "write" if policy.writes else "read")
    table.grant(policy.private, "write")

    # Only ever less: a job may have made one of these a link to something hidden.
    protected = map(os.path.realpath, (f"{policy.seat}/.git", *policy.protected))
    table.protected = sorted({path for path in protected if table.access(path) == "write"})
    return table


def _in_reach(path: str, policy: Policy) -> bool:
    """A job could have put a link there, so that a rule for it would open some other place."""
    return within(path, policy.private) or within(path, policy.seat)


def _needed(policy: Policy, argv: Sequence[str], shared: set[str]) -> Iterator[str]:
    """What the job's command line and environment name in the shared places, and what runs the guard."""
    places = tuple(f"{place}/" for place in {*shared, *_SHARED} - {"/"})

    def named(texts: Iterable[str]) -> set[str]:
        paths = {path for text in texts for path in (text, *text.split(":"), *_PATH.findall(text))}
        there = {os.path.normpath(path) for path in paths if path.startswith(places)}
        return {path for path in there if os.path.isdir(path) or os.path.isfile(path)}

    yield "/etc/resolv.conf"
    yield from named([*inherited(policy).values(), sys.prefix, sys.base_prefix, sys.executable])
    yield from (os.path.dirname(path) for path in named(argv) if os.path.isfile(path))  # a script's modules
    yield from named(argv)


def _links(path: str) -> Iterator[tuple[str, str]]:
    if os.path.realpath(path) == path:
        return
    while path != "/":
        parent, name = os.path.split(path)
        if os.path.islink(path):
            yield os.path.join(os.path.realpath(parent), name), os.path.realpath(path)
        path = parent


def is_socket(path: str) -> bool:
    try:
        return stat.S_ISSOCK(os.stat(path).st_mode)
    except OSError:
        return False
