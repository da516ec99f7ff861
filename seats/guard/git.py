"""Which git commands a job may run."""

import os
import re
import subprocess
from collections.abc import Sequence
from functools import cached_property

from seats.guard import reasons
from seats.guard.scratch import is_scratch, is_temporary
from seats.guard.shell import UNKNOWN

# The shim hands these straight to git. Being built in, none of them can be an alias.
READING = (
    *("status", "diff", "log", "show", "rev-parse", "rev-list", "ls-files", "ls-tree", "cat-file", "grep"),
    *(
        "blame",
        "describe",
        "shortlog",
        "merge-base",
        "show-ref",
        "for-each-ref",
        "check-ignore",
        "check-attr",
    ),
    *("diff-tree", "diff-index", "diff-files", "name-rev", "ls-remote", "archive", "var", "version", "help"),
    *("init", "clone", "hash-object", "range-diff", "cherry", "--version"),
)
VALUED = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env", "--attr-source")

_PUSHING = re.compile(r"push|send-pack|http-push|subtree .*\bpush|lfs push|svn dcommit|p4 submit")
_MERGING = ("merge", "pull", "mergetool")
_WRITING = (
    *(
        "add",
        "am",
        "bisect",
        "checkout",
        "cherry-pick",
        "commit",
        "fast-import",
        "fetch",
        "filter-branch",
        "gc",
    ),
    *(
        "mv",
        "pack-refs",
        "prune",
        "read-tree",
        "rebase",
        "repack",
        "reset",
        "restore",
        "revert",
        "rm",
        "stage",
    ),
    *("switch", "update-index", "update-ref"),
)
# For a command that both reads and writes: what its arguments look like when it reads.
_LISTING = r"(.* )?(-l|--list|--(no-)?(contains|merged)|--points-at)\b.*"
_READS_WITH = {
    "branch": rf"{_LISTING}|( ?(-[arv]+|--(all|remotes|verbose|show-current|no-\S+|(format|sort|color).*)))*",
    "tag": rf"{_LISTING}|( ?(-n\d*|--(format|sort).*))*",
    "config": r"(.* )?(-l|--list|--get\S*|list|get)( .*)?|(--(?!unset|remove|edit)\S+ )*[^-\s]\S*",
    "stash": r"(list|show).*",
    "worktree": r"list.*",
    "remote": r"(-v|--verbose)? ?((show|get-url).*)?",
    "reflog": r"(?!expire|delete|drop).*",
    "notes": r"((list|show).*)?",
    "replace": r"(-l.*|--list.*)?",
    "symbolic-ref": r"((-q|--quiet|--short) ?)*[^-\s]\S*( (-q|--quiet|--short))*",
}


class Call:
    """One git command line. `cwd` is None where the text does not tell."""

    def __init__(self, args: Sequence[str], cwd: str | None, program: str) -> None:
        at = 0
        while at < len(args) and args[at].startswith("-"):
            at += 2 if args[at] in VALUED else 1
        self.options, self.rest = list(args[:at]), list(args[at + 1 :])
        self.name = args[at] if at < len(args) else ""
        self.cwd, self.program = cwd, program

    def ask(self, *args: str) -> str | None:
        """Git's answer in the place where this call would act."""
        if self.cwd is None:
            return None
        try:
            asked = subprocess.run(
                [self.program, *self.options, *args],
                cwd=self.cwd,
                capture_output=True,
                stdin=subprocess.DEVNULL,
            )
        except OSError, ValueError:
            return None
        return None if asked.returncode else os.fsdecode(asked.stdout).removesuffix("\n")

    @cached_property
    def repository(self) -> str | None:
        return self.ask("rev-parse", "--path-format=absolute", "--git-common-dir")

    @property
    def folder(self) -> str | None:
        steps = [value for flag, value in zip(self.options, self.options[1:], strict=False) if flag == "-C"]
        folder = os.path.join(self.cwd or UNKNOWN, *steps)
        return None if UNKNOWN in folder else folder

    def alias(self) -> str | None:
        if self.name in (*READING, *_WRITING, *_MERGING, *_READS_WITH, "push", ""):
            return None
        given = (word.partition("=")[2] for word in self.options if word.startswith(f"alias.{self.name}="))
        return next(given, None) or self.ask("config", "--get", f"alias.{self.name}")

    def changes_nothing(self) -> bool:
        """Installers such as husky's set what is already set, and give up if that fails."""
        words = [word for word in self.rest if word != "--local"]
        return (
            self.name == "config"
            and len(words) == 2
            and self.ask("config", "--get", "--", words[0]) == words[1]
        )


def refusal(call: Call, shim_follows: bool) -> str | None:
    """With `shim_follows`, what cannot be told yet is left to the shim, which sees the command as it runs."""
    if call.name in READING or call.rest[:1] in (["-h"], ["--help"]):
        return None
    if call.name.startswith("credential"):
        return reasons.TOKEN
    if _PUSHING.match(" ".join([call.name, *call.rest])):
        folder = call.folder
        not_made_yet = shim_follows and folder and not call.repository and is_temporary(folder)
        return None if not_made_yet or _pushes_scratch(call) else reasons.PUSH
    if call.name in _MERGING:
        reason = reasons.MERGE
    elif call.name in _WRITING or not re.fullmatch(
        _READS_WITH.get(call.name, ".*"), " ".join(call.rest), re.S
    ):
        reason = reasons.WRITE
    else:
        return None
    if call.name == "config" and (call.changes_nothing() or _names_a_file(call.rest)):
        return None
    if call.repository is None:
        return reason if reason == reasons.MERGE and call.folder is None and not shim_follows else None
    return None if is_scratch(call.repository) else reason


def _names_a_file(args: Sequence[str]) -> bool:
    return any(word in ("-f", "--global") or word.startswith("--file") for word in args)


def _pushes_scratch(call: Call) -> bool:
    """From a throwaway repository to another: a clone under TMPDIR can still have a real remote."""
    if call.name != "push" or not call.repository or not is_scratch(call.repository):
        return False
    words = [
        word
        for before, word in zip(["", *call.rest], call.rest, strict=False)
        if not word.startswith("-") and before not in ("-o", "--push-option", "--receive-pack", "--exec")
    ]
    listing = (call.ask("config", "--list", "-z") or "").split("\0")
    settings = [entry.partition("\n")[::2] for entry in listing]

    def values(key: str) -> list[str]:
        return [value for name, value in settings if re.fullmatch(key, name)]

    names = words[:1] or [word.removeprefix("--repo=") for word in call.rest if word.startswith("--repo=")]
    # Rather than choose among defaults and rewrites as git would, ask it of every one.
    names = names or values(r"remote\.(pushdefault|.*\.(push)?url)|branch\..*\.(push)?remote")
    urls = [url for name in names for url in values(rf"remote\.{re.escape(name)}\.(push)?url") or [name]]
    for key, start in settings:
        if rewrite := re.fullmatch(r"url\.(.*)\.(push)?insteadof", key):
            urls += [rewrite[1] + url.removeprefix(start) for url in urls if url.startswith(start)]
    top = call.ask("rev-parse", "--show-toplevel") or call.repository
    paths = [os.path.expanduser(url.removeprefix("file://")) for url in urls]
    return all(
        UNKNOWN not in path and not re.match(r"[^/]*:", path) and is_scratch(os.path.join(top, path))
        for path in paths
    )
