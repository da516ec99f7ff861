"""Pinned open-source packages, fetched once into .tools/, so that the journeys themselves use no network."""

import hashlib
import json
import re
import shutil
import subprocess
import sys
import tarfile

from filelock import FileLock

from tests.support.machine import OUTER, ROOT, missing, system

_CACHE = ROOT / ".tools" / "downloads"
# Where this machine's package indexes are and how to trust them; HOME has the clients' own settings.
_INDEX = re.compile(r"(PIP|NPM_CONFIG|SSL_CERT|XDG_CONFIG)_.*|.*_(PROXY|CA_CERTS|CA_BUNDLE)|HOME|PATH", re.I)


def python(*pins, source=False):
    """A folder with their wheels and all that those need, or with their sdists alone."""

    def fetch(folder):
        _run(folder, sys.executable, "-m", "venv", "client")
        names = ",".join(pin.partition("==")[0] for pin in pins)
        kind = ["--no-deps", "--no-binary", names] if source else ["--only-binary", ":all:"]
        _run(folder, "client/bin/pip", "download", "-q", *kind, *pins)
        shutil.rmtree(folder / "client")

    return _cached([*pins, str(source), sys.version], fetch)


def node(name, version):
    """A tarball of the package, with all that it needs bundled in."""

    def fetch(folder):
        options = (
            "--install-strategy=nested",
            "--ignore-scripts",
            "--no-audit",
            "--no-fund",
            "--prefix",
            ".",
        )
        _run(folder, system("npm"), "install", *options, f"{name}@{version}")
        package = folder / "node_modules" / name
        manifest = json.loads((package / "package.json").read_text())
        manifest["bundleDependencies"] = list(manifest.get("dependencies", {}))
        (package / "package.json").write_text(json.dumps(manifest))
        with tarfile.open(folder / f"{name}.tgz", "w:gz") as archive:
            archive.add(package, "package")
        shutil.rmtree(folder / "node_modules")

    return _cached([name, version], fetch) / f"{name}.tgz"


def _cached(key, fetch):
    folder = _CACHE / hashlib.sha256(" ".join(key).encode()).hexdigest()[:12]
    _CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            partial = folder.with_name(f"{folder.name}-partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            fetch(partial)
            partial.rename(folder)
    return folder


def _run(folder, *argv):
    env = {name: value for name, value in OUTER.items() if _INDEX.fullmatch(name)}
    done = subprocess.run(argv, cwd=folder, env=env, capture_output=True, text=True)
    if done.returncode:
        missing(f"a package could not be downloaded: {done.stderr[-500:]}")
