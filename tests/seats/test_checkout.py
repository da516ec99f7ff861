"""However a seat is switched, it holds just the commit."""

import os
import random
import time

import pytest

from seats import checkout
from seats.repository import Repository
from seats.seat import Seat

NAMES = ["a", "a/b", "a/b/c", "A", "d/e", "d/f", ":g*", "-h", "i j"]
MODES = ["100644", "100644", "100644", "100755", "120000"]


def held(folder):
    files = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return {
        str(path.relative_to(folder)): ("120000", os.readlink(path))
        if path.is_symlink()
        else ("100755" if path.stat().st_mode & 0o100 else "100644", path.read_text())
        for path in files
        if path.name != ".git"
    }


@pytest.mark.parametrize("large", [0, 1 << 30])
def test_from_any_commit_to_any_other(factory, tmp_path, monkeypatch, large):
    monkeypatch.setattr(checkout, "_LARGE_INDEX", large)
    repository, pick, files = Repository(factory.repo, factory.repo / ".git"), random.Random(1), {}
    seat = Seat(repository, tmp_path / "state", "Reviewer", writes=False)
    blobs = {text: repository.git("hash-object", "-w", "--stdin", stdin=text) for text in "xyz"}
    for number in range(40):
        for name in pick.sample(NAMES, pick.randint(1, 3)):
            clash = [
                each for each in files if f"{each}/".startswith(f"{name}/") or name.startswith(f"{each}/")
            ]
            files = {each: files[each] for each in files if each not in clash}
            if pick.random() < 0.7:
                files[name] = pick.choice(MODES), pick.choice("xyz")
        scratch = repository.git.but(index=tmp_path / f"index-{number}")
        entries = "".join(f"{mode} {blobs[text]}\t{name}\n" for name, (mode, text) in files.items())
        scratch("update-index", "--index-info", stdin=entries)
        seat.switch(repository.commit(scratch("write-tree"), [], "Next"), "work/1")
        assert held(seat.path) == files and not seat.git("status", "--porcelain")
        assert all(any(path.iterdir()) for path in seat.path.rglob("*") if path.is_dir())


def test_a_tip_is_never_stale(factory):
    repository, main = Repository(factory.repo, factory.repo / ".git"), "refs/heads/main"
    for number, then in enumerate([[], ["pack-refs", "--all"], ["pack-refs", "--all"], []]):
        commit = factory.commit({"a": str(number)})
        then and factory.git(*then)
        assert repository.tips(main) == {main: commit}
    factory.git("symbolic-ref", alias := "refs/heads/master", main)
    for number in range(2):
        commit = factory.commit({"b": str(number)})
        assert repository.tips(alias) == {alias: commit}


def test_a_switch_of_branches_is_noticed_at_once(factory, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 0)
    repository = Repository(factory.repo, factory.repo / ".git")
    factory.git("branch", "draft")
    before = repository.checkouts_stamp()
    factory.git("worktree", "add", "--detach", "../other")
    assert repository.checkouts_stamp() == before
    factory.git("switch", "draft", cwd=factory.repo.parent / "other")
    assert repository.checkouts_stamp() != before
