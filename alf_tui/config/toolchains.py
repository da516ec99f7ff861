"""Telling from a project's files how it is set up and checked."""

import json
import re
import tomllib
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

_NODE = {
    "pnpm-lock.yaml": ("pnpm", "pnpm install --frozen-lockfile"),
    "yarn.lock": ("yarn", "yarn install --frozen-lockfile"),
    "bun.lock": ("bun", "bun install --frozen-lockfile"),
    "package-lock.json": ("npm", "npm ci"),
    "package.json": ("npm", "npm install --no-package-lock"),
}
_TEST_GROUPS = ("test", "tests", "testing", "dev")


@dataclass(frozen=True)
class Toolchain:
    setup: str = ""
    checks: dict[str, str] = field(default_factory=dict)


def detect(root: Path) -> Toolchain:
    found = {kind.__name__[1:]: chain for kind in (_python, _node, _rust, _go) if (chain := kind(root))}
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
    packaged = any((root / name).exists() for name in ("pyproject.toml", "setup.py"))
    requirements = sorted(path.name for path in root.glob("requirements*.txt") if "doc" not in path.name)
    if not (packaged or requirements):
        return None
    project = {}
    with suppress(tomllib.TOMLDecodeError):
        project = tomllib.loads(_text(root / "pyproject.toml"))
    extras = [
        name for name in _TEST_GROUPS if name in project.get("project", {}).get("optional-dependencies", {})
    ]
    if (root / "uv.lock").exists():
        setup, run = "uv sync" + "".join(f" --extra {name}" for name in extras), "uv run --no-sync "
    elif (root / "poetry.lock").exists():
        setup, run = "poetry install", "poetry run "
    else:
        groups = project.get("dependency-groups", {})
        listed: list[object] = next((groups[name] for name in _TEST_GROUPS if name in groups), [])
        wanted = [
            f"'{each}'" for each in listed if isinstance(each, str) and "'" not in each and each != "pytest"
        ]
        wanted += [f"-r {name}" for name in requirements if re.fullmatch(r"[\w.-]+", name)]
        if (root / "setup.py").exists() or {"project", "build-system"} & project.keys():
            wanted.append(f"-e '.[{extras[0]}]'" if extras else "-e .")
        setup, run = (
            " ".join(["python3 -m venv .venv && .venv/bin/pip install -q pytest", *wanted]),
            ".venv/bin/",
        )
    tested = any(next(root.glob(pattern), None) for pattern in ("test*", "*/test_*.py", "*/tests"))
    return Toolchain(setup, {"test": f"{run}pytest -q"} if tested else {})


def _node(root: Path) -> Toolchain | None:
    try:
        scripts = dict(json.loads(_text(root / "package.json")).get("scripts", {}))
    except (ValueError, TypeError, AttributeError):
        return None
    manager, setup = next(pair for name, pair in _NODE.items() if (root / name).exists())
    real = [
        name for name in ("lint", "typecheck", "test") if "no test specified" not in scripts.get(name, "")
    ]
    return Toolchain(setup, {name: f"{manager} run {name}" for name in real if name in scripts})


def _rust(root: Path) -> Toolchain | None:
    return (
        Toolchain("cargo build --tests", {"test": "cargo test"}) if (root / "Cargo.toml").exists() else None
    )


def _go(root: Path) -> Toolchain | None:
    checks = {"vet": "go vet ./...", "test": "go test ./..."}
    return Toolchain("go mod download", checks) if (root / "go.mod").exists() else None
