"""The person's repository: its objects and refs, and never their index or files."""

import math
import os
import re
import shlex
import tempfile
import threading
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

lazy import psutil

from seats.git import MARK, Git

OWN_REFS = "refs/alf"
_TRUSTED_FILTERS = {"git-lfs", "git-crypt"}
_NOBODY = {"user.name": "alf-tui", "user.email": "alf-tui@localhost"}


@dataclass(frozen=True)
class Merge:
    tree: str  # with conflict markers, if there are conflicts
    conflicts: Sequence[str]


class Repository:
    def __init__(self, checkout: Path, git_dir: Path) -> None:
        self.checkout, self.git_dir = checkout, git_dir
        self.lock = threading.RLock()  # around writes to shared refs, and making worktrees
        self.stirred = -math.inf  # when a seat was last switched or saved, by `time.monotonic`
        self._plain = Git(git_dir, checkout)
        self._known: tuple[int, dict[str, str], Git] | None = None
        self._tips: dict[Sequence[str], tuple[object, dict[str, str]]] = {}

    @property
    def git(self) -> Git:
        return self._configured()[2]

    @property
    def homes(self) -> list[Path]:
        """Where the person keeps what is not committed: their checkout, and then the main worktree."""
        main = self.git_dir.parent
        return [self.checkout, *([main] if self.git_dir.name == ".git" and main != self.checkout else [])]

    def setting(self, name: str) -> str | None:
        return self._configured()[1].get(name)

    def identity(self) -> dict[str, str]:
        return {name: self.setting(name) or nobody for name, nobody in _NOBODY.items()}

    def signs(self) -> bool:
        return (self.setting("commit.gpgsign") or "").lower() in ("true", "yes", "on", "1")

    def _configured(self) -> tuple[int, dict[str, str], Git]:
        stamp = (self.git_dir / "config").stat().st_ctime_ns
        if not self._known or self._known[0] != stamp:
            listed = self._plain.paths("config", "-z", "--list", "--show-scope")
            scoped = zip(listed[::2], listed[1::2], strict=True)
            # What the line itself puts on the command line, such as hooks off, is not the person's.
            entries = (entry.partition("\n") for scope, entry in scoped if not _is_ours(scope, entry))
            config = {name: value if given else "true" for name, given, value in entries}
            settings = [f"{name}={value}" for name, value in _NOBODY.items() if not config.get(name)]
            self._known = stamp, config, self._plain.but(settings=settings, env=_filters_off(config))
        return self._known

    def resolve(self, name: str) -> str | None:
        return self.git.attempt("rev-parse", "-q", "--verify", "--end-of-options", name)[1].strip() or None

    def refs(self, *patterns: str) -> dict[str, str]:
        listed = self.git("for-each-ref", "--format=%(refname) %(objectname)", *patterns)
        return dict(line.split(" ") for line in listed.split("\n") if line)

    def tips(self, *names: str) -> dict[str, str]:
        """Of these very refs. Git is asked again only when a file that could hold one has changed."""
        stamp, known = self._holding(names), self._tips.get(names)
        if known and known[0] == stamp:
            return known[1]
        found = self.refs(*names)
        if stamp == self._holding(names) and not any(text.startswith(b"ref:") for text in stamp[0]):
            self._tips[names] = stamp, found
        return found

    def _holding(self, names: Sequence[str]) -> tuple[list[bytes], object]:
        loose = [_content(self.git_dir / name) for name in (*names, "reftable/tables.list")]
        return loose, _version(self.git_dir / "packed-refs")

    def refs_stamp(self) -> float:
        """Differs after any branch has moved, at the cost of a few `stat` calls."""
        places = [self.git_dir / "packed-refs", self.git_dir / "reftable"]
        places += [
            Path(at)
            for kind in ("heads", "remotes", "alf-remote")
            for at, _, _ in os.walk(self.git_dir / "refs" / kind)
        ]
        latest = 0.0
        for place in places:
            with suppress(FileNotFoundError):
                latest = max(latest, place.stat().st_ctime)
        return time.time() if abs(time.time() - latest) < 2 else latest  # a file system's clock is coarse

    def fork(self, one: str, other: str) -> str | None:
        return self.git.attempt("merge-base", one, other, ok=(0, 1, 128))[1].strip() or None

    def move(self, ref: str, to: str, *, expect: str | None = None) -> None:
        """With `expect` it fails unless the ref is there now; an empty one means that it must be new."""
        with self.lock:
            old = () if expect is None else (expect,)
            self.git("update-ref", "--no-deref", "--create-reflog", "-m", "alf-tui", ref, to, *old)

    def last_move(self, ref: str) -> str | None:
        """Where `move` last put this ref, as its log has it."""
        log = self.git.attempt("log", "-g", "--format=%H %gs", ref, "--", ok=(0, 128))[1]
        return next((line.split()[0] for line in log.splitlines() if line.endswith(" alf-tui")), None)

    def rescue(self, commit: str) -> str:
        """Keep a commit that nothing else will refer to."""
        ref = f"{OWN_REFS}/saved/{commit[:12]}"
        self.move(ref, commit)
        return ref

    def checked_out(self) -> dict[str, str]:
        """The worktree of each branch that one has checked out, or is rebasing."""
        found, place = {}, ""
        for entry in self.git.paths("worktree", "list", "--porcelain", "-z"):
            kind, _, value = entry.partition(" ")
            if kind == "worktree":
                place = value
            elif kind == "branch":
                found[value] = place
        for pattern in ("rebase-*/head-name", "worktrees/*/rebase-*/head-name"):
            for name in self.git_dir.glob(pattern):
                found[name.read_text().strip()] = "a rebase"
        return found

    def checkouts_stamp(self) -> object:
        """Differs after a switch of branches, which moves no ref. The clock is for reftable and rebases."""
        heads = (_content(admin / "HEAD") for admin in (self.git_dir, *self.git_dir.glob("worktrees/*")))
        return [head for head in heads if head.startswith(b"ref:")], time.time() // 60

    def commit(self, tree: str, parents: Iterable[str], message: str, *, sign: bool = False) -> str:
        options = [word for parent in parents for word in ("-p", parent)]
        text = message.replace("\0", "").encode(errors="replace").decode().rstrip() + "\n"
        return self.git("commit-tree", "-S" if sign else "--no-gpg-sign", *options, tree, stdin=text)

    def tree(self, commit: str) -> str:
        return self.git("rev-parse", f"{commit}^{{tree}}")

    def contains(self, commit: str, ancestor: str) -> bool:
        return commit == ancestor or self.git.attempt("merge-base", "--is-ancestor", ancestor, commit)[0] == 0

    def changed(self, old: str, new: str) -> list[str]:
        return self.git.paths("diff-tree", "-r", "-z", "--name-only", old, new)

    def patch(self, old: str, new: str, limit: int) -> str | None:
        options = ("-r", "-p", "-M", "--no-color", "--no-ext-diff", "--no-textconv")
        return self.git.bounded("diff-tree", *options, old, new, limit=limit)

    def read(self, commit: str, path: str) -> str | None:
        code, text = self.git.attempt("cat-file", "blob", f"{commit}:{path}", ok=(0, 128))
        return None if code else text

    def search(self, commit: str, text: str) -> list[str]:
        """The files that hold this one line of text."""
        found = self.git.attempt("grep", "-lzIF", "--no-color", "--no-textconv", "-e", text, commit)[1]
        return [name.partition(":")[2] for name in found.split("\0")[:-1]]

    def merge(self, ours: str, theirs: str) -> Merge:
        """Without a work tree."""
        options = ("--write-tree", "-z", "--name-only", "--no-messages", "--allow-unrelated-histories")
        code, said = self.git.attempt("merge-tree", *options, ours, theirs)
        tree, *conflicts = filter(None, said.split("\0"))
        return Merge(tree, conflicts or (["(renamed folders)"] if code else []))

    def replay(self, old_base: str, tree: str, onto: str) -> Merge:
        """The change from `old_base` to `tree`, made on `onto`, whatever their histories are."""
        # merge-tree takes no merge base before git 2.40, so both sides are given it as their parent.
        sides = (self.commit(f"{side}^{{tree}}", [old_base], "replay") for side in (onto, tree))
        return self.merge(*sides)

    def graft(self, tree: str, source: str, paths: Iterable[str]) -> str:
        """`tree`, with these paths as they are in `source`."""
        wanted = set(paths)
        fields = self.git.paths("diff-tree", "-r", "-z", tree, source)
        changes = ((line.split(), path) for line, path in zip(fields[::2], fields[1::2], strict=True))
        entries = "".join(f"{line[1]} {line[3]}\t{path}\0" for line, path in changes if path in wanted)
        with tempfile.TemporaryDirectory() as folder:
            scratch = self.git.but(index=Path(folder, "index"))
            scratch("read-tree", tree)
            scratch("update-index", "-z", "--replace", "--index-info", stdin=entries)
            return scratch("write-tree")

    def clear_locks(self, candidates: Iterable[Path]) -> None:
        """Remove those of the line's own locks that a killed engine's git left behind."""
        locks = [lock for lock in candidates if lock.exists()]
        for _ in range(300):
            if not any(lock.exists() for lock in locks) or not self._still_running():
                break
            time.sleep(0.1)
        for lock in locks:
            lock.unlink(missing_ok=True)

    def _still_running(self) -> bool:
        lines = (process.info["cmdline"] or [] for process in psutil.process_iter(["cmdline"]))
        return any(MARK in line and str(self.git_dir) in line[1] for line in lines)


def _content(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""


def _version(path: Path) -> object:
    """Of a file that is only ever replaced."""
    with suppress(FileNotFoundError):
        found = path.stat()
        return found.st_ino, found.st_size, found.st_ctime_ns
    return None


def _is_ours(scope: str, entry: str) -> bool:
    return scope == "command" and entry.startswith("core.")


def _filters_off(config: dict[str, str]) -> dict[str, str]:
    """A filter runs in the seat, where `./clean.sh` or `python -m strip` would be an agent's code."""
    off = []
    for key, command in config.items():
        if named := re.fullmatch(r"(filter\..+)\.(clean|smudge|process)", key):
            with suppress(ValueError, IndexError):
                if os.path.basename(shlex.split(command)[0]) in _TRUSTED_FILTERS:
                    continue
            off += [(key, ""), (f"{named[1]}.required", "false")]
    if not off:
        return {}
    env = {"GIT_CONFIG_COUNT": str(len(off))}  # unlike `-c`, this holds any name
    for number, (key, value) in enumerate(off):
        env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return env
