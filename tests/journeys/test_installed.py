"""What a user installs: the wheel, built from the sdist, away from this checkout."""

import os
import subprocess
import sys
import sysconfig
import tarfile
import venv
import zipfile
from email import message_from_bytes

import pytest

from tests.support.factory import TARGET
from tests.support.machine import ROOT

PACKAGES = ("alf_tui", "screens", "seats", "widgets")


def build(kind, source, into):
    command = [sys.executable, "-I", "-m", "hatchling", "build", "-t", kind, "-d", into / kind]
    subprocess.run(command, cwd=source, check=True, capture_output=True)
    return next((into / kind).iterdir())


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    with tarfile.open(build("sdist", ROOT, folder)) as sdist:
        sdist.extraction_filter = getattr(tarfile, "data_filter", None)
        sdist.extractall(folder / "source")
    with zipfile.ZipFile(build("wheel", next((folder / "source").iterdir()), folder)) as made:
        yield made


@pytest.fixture(scope="module")
def python(wheel, tmp_path_factory):
    """It borrows the libraries of this one, but not the link to the checkout that lies among them."""
    folder = tmp_path_factory.mktemp("installed")
    venv.create(folder, symlinks=True)
    libraries = next(folder.glob("lib/*/site-packages"))
    wheel.extractall(libraries)
    (libraries / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin/python"


def alf(python, *args, cwd):
    done = subprocess.run([python, "-m", "alf_tui", *args], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_wheel_holds_every_file_of_the_packages_and_no_other(wheel):
    ours = {
        str(path.relative_to(ROOT))
        for package in PACKAGES
        for path in (ROOT / package).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    about = {name.partition("/")[2]: name for name in wheel.namelist() if ".dist-info/" in name}
    assert set(wheel.namelist()) - set(about.values()) == ours
    assert b"alf-tui = alf_tui.cli:main" in wheel.read(about["entry_points.txt"])
    metadata = message_from_bytes(wheel.read(about["METADATA"]))
    assert (metadata["Name"], metadata["Requires-Python"]) == ("alf-tui", ">=3.15")


def test_it_drafts_in_a_repository_whose_packages_have_the_names_of_its_own(
    python, make_factory, monkeypatch
):
    factory = make_factory({f"{name}/__init__.py": "raise SystemExit('theirs')\n" for name in PACKAGES[1:]})
    factory.ticket(1)
    monkeypatch.setenv("PYTHONPATH", os.curdir)
    where = subprocess.check_output([python, "-c", "import alf_tui, seats; print(seats)"], cwd=factory.repo)
    assert str(python.parents[1]) in where.decode()
    alf(python, "run", TARGET, cwd=factory.repo)
    assert factory.flags() == {"1": "DONE"}


@pytest.mark.real
def test_it_plays_the_demo(python, home):
    assert "4 done" in alf(python, "demo", "--headless", cwd=home)
