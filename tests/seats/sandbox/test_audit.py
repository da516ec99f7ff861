import os
import shutil
import subprocess
import sys

import pytest

from seats.sandbox.audit import DISPLACED, remember, restore
from tests.seats.sandbox.place import plant


@pytest.fixture
def paths(home):
    plant(home / "agent/settings.json", "mine")
    plant(home / "agent/hooks/a.sh", "hook").chmod(0o755)
    plant(home / "dotfiles/AGENTS.md", "rules")
    (home / "agent/AGENTS.md").symlink_to("../dotfiles/AGENTS.md")
    return [home / "agent" / name for name in ("settings.json", "hooks", "AGENTS.md", "absent.json")]


def state(home):
    return {
        path: (
            path.lstat().st_mode,
            os.readlink(path) if path.is_symlink() else path.is_file() and path.read_text(),
        )
        for path in home.rglob("*")
    }


@pytest.mark.parametrize(
    ("script", "changed"),
    [
        ("touch settings.json", []),
        ("printf evil > settings.json", ["agent/settings.json"]),
        ("rm settings.json; mkfifo settings.json", ["agent/settings.json"]),
        ("ln -sf ../dotfiles/AGENTS.md settings.json", ["agent/settings.json"]),
        ("echo x > absent.json", ["agent/absent.json"]),
        ("mkfifo absent.json", ["agent/absent.json"]),
        ("echo x > hooks/b.sh; chmod 0 hooks", ["agent/hooks"]),
        ("chmod -x hooks/a.sh", ["agent/hooks"]),
        ("rm -r hooks; ln -s ../dotfiles hooks", ["agent/hooks"]),
        ("echo x >> AGENTS.md", ["dotfiles/AGENTS.md"]),
        ("rm -r ../agent", ["agent/AGENTS.md", "agent/hooks", "agent/settings.json"]),
    ],
)
def test_whatever_a_job_did_is_undone(paths, home, tmp_path, script, changed):
    before = state(home)
    remember(paths, tmp_path)
    subprocess.run(script, shell=True, cwd=home / "agent", check=True)
    assert restore(tmp_path) == [str(home / name) for name in changed]
    assert state(home) == before


def test_it_survives_a_crash_and_each_call_can_be_repeated(paths, tmp_path):
    first = "import sys; from seats.sandbox.audit import remember; remember(sys.argv[2:], sys.argv[1])"
    subprocess.run([sys.executable, "-c", first, tmp_path, *paths], check=True)
    paths[0].write_text("changed")
    remember(paths, tmp_path)
    assert restore(tmp_path) == [str(paths[0])]
    assert paths[0].read_text() == "mine"
    assert [path.read_text() for path in (tmp_path / DISPLACED).iterdir()] == ["changed"]
    paths[0].write_text("the person's later edit")
    assert restore(tmp_path) == [str(paths[0])]
    assert paths[0].read_text() == "the person's later edit"


def test_one_lane_does_not_bring_back_what_the_other_changed(paths, tmp_path):
    remember(paths, tmp_path / "one")
    paths[0].write_text("changed")
    remember(paths, tmp_path / "two")
    assert restore(tmp_path / "one") == [str(paths[0])]
    assert restore(tmp_path / "two") == []
    assert paths[0].read_text() == "mine"


def test_nothing_to_remember(tmp_path):
    shutil.rmtree(tmp_path)
    remember([], tmp_path)
    assert restore(tmp_path) == []
