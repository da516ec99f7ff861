"""The setup and checks that `init` finds in a project's files."""

import pytest

from alf_tui.config.toolchains import detect

PIP = "python3 -m venv --clear .venv && .venv/bin/pip install -q pytest"
PYTEST = {"test": ".venv/bin/python -m pytest -q"}
GROUPS = """[project]
[dependency-groups]
test = ["pytest", {include-group = "cover"}]
cover = ["coverage; python_version > '3'", {include-group = "test"}]
"""


@pytest.mark.parametrize(
    ("files", "setup", "checks"),
    [
        ({}, "", {}),
        ({"Makefile": "all:\ntest: all\n"}, "", {"test": "make test"}),
        ({"setup.py": "", "src/a/tests/test_a.py": ""}, f"{PIP} -e .", PYTEST),
        ({"setup.py": "", "tests/a.js": "", ".venv/lib/tests/test_a.py": ""}, f"{PIP} -e .", {}),
        (
            {"requirements/dev.txt": "", "requirements/docs.txt": "", "tests/unit/test_a.py": ""},
            f"{PIP} -r requirements/dev.txt",
            PYTEST,
        ),
        (
            {"requirements.txt": "django", "manage.py": "import django"},
            f"{PIP} -r requirements.txt",
            {"test": ".venv/bin/python manage.py test"},
        ),
        (
            {"pyproject.toml": GROUPS, "test_a.py": ""},
            f"""{PIP} 'coverage; python_version > '"'"'3'"'"'' -e .""",
            PYTEST,
        ),
        (
            {"pyproject.toml": GROUPS + "[tool.uv.workspace]", "uv.lock": "", "test_a.py": ""},
            "uv sync --all-packages --group test",
            {"test": "uv run --no-sync python -m pytest -q"},
        ),
        (
            {"package.json": '\ufeff{"scripts": {"lint": "eslint", "test": "echo no test specified"}}'},
            "npm install --no-package-lock",
            {"lint": "npm run lint"},
        ),
        (
            {"package.json": "{}", "pnpm-lock.yaml": "", "pnpm-workspace.yaml": ""},
            "pnpm install --frozen-lockfile",
            {"test": "pnpm -r run test"},
        ),
        ({"dev_requirements.txt": ""}, f"{PIP} -r dev_requirements.txt", {}),
        (
            {"package.json": '{"scripts": {"test": "react-scripts test"}}', "package-lock.json": ""},
            "npm ci",
            {"test": "CI=true npm run test"},
        ),
        ({"package.json": "[1", "pyproject.toml": "[1"}, PIP, {}),
        (
            {"Cargo.toml": "", "go.mod": ""},
            "cargo build --tests && go mod download",
            {"rust-test": "cargo test", "go-vet": "go vet ./...", "go-test": "go test ./..."},
        ),
    ],
)
def test_what_is_found(tmp_path, files, setup, checks):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    found = detect(tmp_path)
    assert (found.setup, found.checks) == (setup, checks)
