"""Telling from a project's files how it is set up and checked."""

import json
import re
import shlex
import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

_LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
}
_INSTALLS = {  # with a lock file, and without one
    "pnpm": ("pnpm install --frozen-lockfile", "pnpm install --no-lockfile"),
    "yarn": ("yarn install --frozen-lockfile", "yarn install"),
    "bun": ("bun install --frozen-lockfile", "bun install"),
    "npm": ("npm ci", "npm install --no-package-lock"),
}
_TEST_GROUPS = ("test", "tests", "testing", "dev")
_PYTHON_TESTS = ("test*.py", "*_test.py", "test*/**/*.py", "*/test_*.py", "*/tests/*.py", "*/*/tests/*.py")


@dataclass(frozen=True)
class Toolchain:
    setup: str = ""
    checks: dict[str, str] = field(default_factory=dict)


def detect(root: Path, committed: Callable[[str], bool] = lambda name: True) -> Toolchain:
    """`committed` says whether a file of the checkout will be in a seat too."""
    chains = {"python": _python(root), "node": _node(root, committed), "rust": _rust(root), "go": _go(root)}
    found = {kind: chain for kind, chain in chains.items() if chain}
    checks = {
        f"{kind}-{name}" if len(found) > 1 else name: command
        for kind, chain in found.items()
        for name, command in chain.checks.items()
    }
    if not checks and re.search(r"^test\s*:", _text(root / "Makefile"), re.MULTILINE):
        checks = {"test": "make test"}
    return Toolchain(" && ".join(chain.setup for chain in found.values() if chain.setup), checks)


def _text(path: Path) -> str:
    return path.read_text("utf-8-sig", "replace") if path.is_file() else ""


def _python(root: Path) -> Toolchain | None:
    lists = [*root.glob("*requirements*.txt"), *root.glob("requirements/*.txt")]
    names = sorted({str(path.relative_to(root)) for path in lists})
    requirements = [name for name in names if not re.search("doc|prod", name)] or names
    if not (requirements or any((root / name).exists() for name in ("pyproject.toml", "setup.py"))):
        return None
    project = {}
    with suppress(tomllib.TOMLDecodeError):
        project = tomllib.loads(_text(root / "pyproject.toml"))
    optional, groups = (
        project.get("project", {}).get("optional-dependencies", {}),
        project.get("dependency-groups", {}),
    )
    extras = [name for name in _TEST_GROUPS if name in optional]
    if (root / "uv.lock").exists():
        options = ["--all-packages"] * ("workspace" in project.get("tool", {}).get("uv", {}))
        options += [f"--extra {name}" for name in extras]
        options += [f"--group {name}" for name in _TEST_GROUPS if name in groups and name != "dev"]
        setup, python = " ".join(["uv sync", *options]), "uv run --no-sync python"
    elif (root / "poetry.lock").exists():
        setup, python = "poetry install", "poetry run python"
    else:
        wanted = ["pytest", *_group(groups, next((name for name in _TEST_GROUPS if name in groups), ""))]
        words = [*dict.fromkeys(wanted), *(word for name in requirements for word in ("-r", name))]
        if (root / "setup.py").exists() or {"project", "build-system"} & project.keys():
            words += ["-e", f".[{extras[0]}]" if extras else "."]
        # pip removes nothing, so without --clear one ticket's new dependency would be there for the next.
        setup = f"python3 -m venv --clear .venv && .venv/bin/pip install -q {shlex.join(words)}"
        python = ".venv/bin/python"
    if _text(root / "manage.py") and "pytest" not in "".join(map(_text, [*lists, root / "pyproject.toml"])):
        return Toolchain(setup, {"test": f"{python} manage.py test"})
    tests = (path for pattern in _PYTHON_TESTS for path in root.glob(pattern))
    tested = any(not path.relative_to(root).parts[0].startswith((".", "node_modules")) for path in tests)
    # As a module, pytest also finds a project that is not installed.
    return Toolchain(setup, {"test": f"{python} -m pytest -q"} if tested else {})


def _group(groups: dict[str, list[Any]], name: str) -> Iterator[str]:
    """A dependency group's requirements, with those of the groups that it includes."""
    others = {key: value for key, value in groups.items() if key != name}
    for entry in groups.get(name, []):
        yield from [entry] if isinstance(entry, str) else _group(others, entry.get("include-group", ""))


def _node(root: Path, committed: Callable[[str], bool]) -> Toolchain | None:
    try:
        package = dict(json.loads(_text(root / "package.json")))
        scripts = dict(package.get("scripts", {}))
    except ValueError, TypeError:
        return None
    lock = next((name for name in _LOCKS if (root / name).exists()), "")
    manager = _LOCKS.get(lock) or ("pnpm" if (root / "pnpm-workspace.yaml").exists() else "npm")
    locked, unlocked = _INSTALLS[manager]
    setup = locked if lock and committed(lock) else unlocked  # many libraries ignore their lock file
    checks = {
        name: f"{manager} run {name}"
        for name in ("lint", "typecheck", "test")
        if name in scripts and "no test specified" not in str(scripts[name])
    }
    if "react-scripts test" in str(scripts.get("test")):  # it would watch the files for ever
        checks["test"] = f"CI=true {checks['test']}"
    if "test" not in checks:  # a workspace often leaves its tests to its packages
        if (root / "pnpm-workspace.yaml").exists():
            checks["test"] = "pnpm -r run test"
        elif manager == "npm" and "workspaces" in package:
            checks["test"] = "npm run test --workspaces --if-present"
    return Toolchain(setup, checks)


def _rust(root: Path) -> Toolchain | None:
    return (
        Toolchain("cargo build --tests", {"test": "cargo test"}) if (root / "Cargo.toml").exists() else None
    )


def _go(root: Path) -> Toolchain | None:
    checks = {"vet": "go vet ./...", "test": "go test ./..."}
    return Toolchain("go mod download", checks) if (root / "go.mod").exists() else None
