"""The workflow that `init --actions` writes."""

import json
import subprocess

import pytest
import yaml

from alf_tui.config import actions
from alf_tui.forges.marks import WORKFLOW_FILES
from tests.support.actions import SOURCE
from tests.support.hosts import program

AGENTS = {
    "builder": {"cli": "claude"},
    "judge": {"cli": "opencode", "model": "google/gemini-3.1-pro-preview"},
}


def on(factory, forge, host="github.com"):
    factory.git("remote", "add", "origin", f"https://{host}/team/shop.git")
    factory.configure(forge=forge, agents=AGENTS)
    return factory.repo / WORKFLOW_FILES[forge]


@pytest.mark.parametrize(
    ("forge", "host", "token"),
    [
        ("github", "github.com", "GH_TOKEN"),
        ("github", "git.example.com", "GH_ENTERPRISE_TOKEN"),
        ("gitea", "git.example.com", "GITEA_TOKEN"),
    ],
)
@pytest.mark.real
def test_it_passes_actionlint_and_keeps_outside_text_from_the_shell(factory, forge, host, token):
    path, target = on(factory, forge, host), 'milestone:v2 "é" $(id): #1'
    said = factory.alf("init", "--actions", "--source", SOURCE, "--target", target).stdout
    linted = subprocess.run([program("actionlint"), path], capture_output=True, text=True)
    assert (linted.returncode, linted.stdout) == (0, "")

    workflow = yaml.safe_load(path.read_text())
    [job] = workflow["jobs"].values()
    *setup, line = job["steps"]
    assert set(workflow[True]) == {"issues", "issue_comment", "push", "schedule", "workflow_dispatch"}  # `on`
    assert not any("${{" in step.get("run", "") or "$(id)" in step.get("run", "") for step in job["steps"])
    assert "github.event" not in json.dumps(job["steps"]) and "secrets." not in json.dumps(setup)
    assert line["env"]["ALF_RUN_TARGET"] == target and setup[0]["with"]["persist-credentials"] is False
    assert {token, "ANTHROPIC_API_KEY", "GEMINI_API_KEY"} <= line["env"].keys() and "GEMINI_API_KEY" in said
    assert job["concurrency"] == {"group": "alf-tui", "cancel-in-progress": False}
    writes = {name for name, level in job["permissions"].items() if level == "write"}
    assert workflow["permissions"] == {}
    assert writes == ({"contents", "issues", "pull-requests"} if forge == "github" else set())


@pytest.mark.parametrize(
    ("options", "why"),
    [
        (["--source", "alf-tui"], "by name"),
        (["--source", "git+https://me:password@example.com/team/alf-tui"], "no password"),
        (["--source", "./nope"], "does not exist"),
        (["--source", "./.."], "outside this repository"),
        (["--source", "./README.md"], "neither a wheel"),
        (["--source", SOURCE, "--target", "plan.md"], "no target on the forge"),
        (["--source", SOURCE, "--target", "label:${{ github.event.issue.title }}"], "an expression"),
    ],
)
def test_what_cannot_go_into_it_is_refused(factory, options, why):
    path = on(factory, "github")
    assert why in factory.alf("init", "--actions", *options, expect=2).stderr and not path.exists()


def test_a_source_in_the_repository_must_reach_the_runner(factory):
    path = on(factory, "github")
    factory.write({".gitignore": "dist/\n", "tools/alf/pyproject.toml": ""})
    (factory.repo / "dist").mkdir()
    (factory.repo / "dist/a.whl").touch()
    assert "ignored by git" in factory.alf("init", "--actions", "--source", "./dist/a.whl", expect=2).stderr
    factory.alf("init", "--actions", "--source", "./tools/alf")
    assert "./tools/alf" in path.read_text()


def test_it_asks_for_what_signs_kimi_in(factory):
    on(factory, "github")
    factory.configure(agents={**AGENTS, "builder": {"cli": "kimi"}})
    said = factory.alf("init", "--actions", "--source", SOURCE).stdout
    assert "KIMI_MODEL_API_KEY, KIMI_MODEL_BASE_URL" in said and "KIMI_API_KEY" not in said


def test_it_needs_a_forge_and_replaces_nothing_unasked(factory):
    assert "origin" in factory.alf("init", "--actions", "--source", SOURCE, expect=2).stderr
    path = on(factory, "gitea")
    factory.write({WORKFLOW_FILES["gitea"]: "mine"})
    config = factory.project.config_file.read_text()
    factory.alf("init", "--actions", "--source", SOURCE)
    assert path.read_text() == "mine"
    factory.alf("init", "--actions", "--source", SOURCE, "--force")
    assert SOURCE in path.read_text() and factory.project.config_file.read_text() == config


def test_the_source_is_what_the_installer_recorded(factory, tmp_path, monkeypatch):
    def installed(**record):
        folder = tmp_path / "site/alf_tui-0.1.0.dist-info"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "METADATA").write_text("Name: alf-tui\n")
        (folder / "direct_url.json").write_text(json.dumps(record))
        monkeypatch.syspath_prepend(folder.parent)
        return actions.installed_from()

    url, wheel = "https://example.com/team/alf-tui", "https://example.com/alf_tui-0.1.0-py3-none-any.whl"
    assert installed() is None and installed(url=wheel, archive_info={}) == wheel
    assert installed(url=url.replace("//", "//me:password@"), vcs_info={"commit_id": "0123abc"}) == SOURCE
    factory.git("remote", "add", "origin", url)
    assert installed(url=factory.repo.as_uri(), dir_info={}) is None  # origin does not have its commit
    factory.git("update-ref", "refs/remotes/origin/main", "HEAD")
    assert (
        installed(url=factory.repo.as_uri(), dir_info={}) == f"git+{url}@{factory.git('rev-parse', 'HEAD')}"
    )
