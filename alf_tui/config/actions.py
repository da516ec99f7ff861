"""The workflow file that runs the line on GitHub Actions or Gitea Actions."""

import json
import re
import subprocess
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import unquote, urlsplit

import jinja2

from alf_tui.branches.trunk import Trunk
from alf_tui.config.schema import Config
from alf_tui.errors import UsageError
from alf_tui.forges.choose import forge_name
from alf_tui.forges.marks import COMMAND, WORKFLOW_FILES
from alf_tui.forges.origin import origin_of, parse
from alf_tui.forges.targets import on_a_forge
from alf_tui.project import CONFIG, Project
from seats.agents import providers
from seats.agents.registry import ADAPTERS
from seats.repository import Repository

# pip looks anything else up by name, and somebody else may own that name.
_SOURCE = re.compile(r"git\+https?://[^\s@/]+/\S+|https://[^\s@/]+/\S+\.(?:whl|tar\.gz|zip)(?:#\S+)?|\./\S*")
_GIVE_SOURCE = (
    "Give --source git+https://HOST/OWNER/alf-tui@COMMIT, the https address of a wheel,"
    " or ./PATH in this repository, with no password in it."
)


def workflow(project: Project, config: Config, target: str | None, source: str | None) -> tuple[Path, str]:
    """Its place and its text."""
    repository = Repository(project.checkout, project.git_dir)
    forge, origin = forge_name(repository, config.forge), origin_of(repository)
    if forge not in WORKFLOW_FILES or not origin:
        raise UsageError(
            f"--actions needs an `origin` on GitHub or Gitea, and `forge:` in {CONFIG} to say so."
        )
    if target:
        on_a_forge(target)
    if not (source := source or installed_from()):
        raise UsageError(
            f"A runner has to install alf-tui, and where this one came from is not known. {_GIVE_SOURCE}"
        )
    if not _SOURCE.fullmatch(source):
        raise UsageError(
            f"alf-tui is on no package index, so a runner cannot install it by name. {_GIVE_SOURCE}"
        )
    if source.startswith("./"):
        _check_path(repository, source)
    packages: list[str] = []
    keys: list[str] = []
    for name, agent in config.agents.items():
        if (adapter := ADAPTERS[agent.cli]).package:
            packages.append(f"{adapter.package}@{adapter.tested or 'latest'}")
            keys += adapter.keys or providers.key_names(providers.provider_of(agent.pinned(name).model))[:1]
    environment = jinja2.Environment(
        variable_start_string="<<", variable_end_string=">>", trim_blocks=True, keep_trailing_newline=True
    )
    environment.filters["text"] = _text
    text = environment.from_string(Path(__file__).with_name("actions.yml.j2").read_text()).render(
        github=forge == "github",
        origin=origin,
        base=Trunk(repository, config.base).name,
        command=COMMAND,
        target=target,
        source=source,
        packages=list(dict.fromkeys(packages)),
        keys=list(dict.fromkeys(key for key in keys if key[0].isalpha())),
    )
    return project.checkout / WORKFLOW_FILES[forge], text


def _check_path(repository: Repository, source: str) -> None:
    """The runner has only what is committed."""
    path = (repository.checkout / source).resolve()
    if not path.is_relative_to(repository.checkout.resolve()):
        fault = "is outside this repository"
    elif not path.exists():
        fault = "does not exist, from the top of this repository"
    elif not ((path / "pyproject.toml").is_file() or path.name.endswith((".whl", ".tar.gz", ".zip"))):
        fault = "is neither a wheel nor a folder with a pyproject.toml"
    elif not repository.git("ls-files", "--cached", "--others", "--exclude-standard", "--", str(path)):
        fault = "is ignored by git"
    else:
        return
    raise UsageError(f"{source} {fault}, so a runner cannot install it. {_GIVE_SOURCE}")


def still_to_do(text: str, config: Config) -> Iterator[str]:
    """What the person has to see to before this workflow can run."""
    if needed := re.findall(r"\{\{ secrets\.(\w+) \}\}", text):
        yield f"Give the repository these secrets: {', '.join(needed)}."
    if "github.token" in text:
        yield (
            "Allow Actions to create pull requests, in the repository's settings. Drafts start no CI"
            " unless you also give it a token of your own as the secret ALF_TOKEN."
        )
    if own := [name for name, agent in config.agents.items() if not ADAPTERS[agent.cli].package]:
        yield f"Add a step that installs your own agents: {', '.join(own)}."
    yield f"Then label an issue {config.labels.ready}."


def installed_from() -> str | None:
    """What pip or uv recorded. A clone counts if its commit is on its own origin."""
    record = json.loads(distribution("alf-tui").read_text("direct_url.json") or "{}")
    url, commit = record.get("url", ""), record.get("vcs_info", {}).get("commit_id")
    if url.startswith("file:") and (folder := Path(unquote(urlsplit(url).path), ".git")).exists():

        def git(*args: str) -> str:
            return subprocess.run(
                ["git", *args], cwd=folder.parent, capture_output=True, text=True
            ).stdout.strip()

        pushed = git("branch", "-r", "--contains", commit or "HEAD", "--list", "origin/*")
        url, commit = git("remote", "get-url", "origin"), pushed and (commit or git("rev-parse", "HEAD"))
    if commit and (origin := parse(url)):
        return f"git+{origin.site}/{origin.repo}@{commit}"
    return url if "archive_info" in record and _SOURCE.fullmatch(url) and "?" not in url else None


def _text(value: str) -> str:
    """As a YAML string in which the runner finds no expression."""
    if "${{" in value:
        raise UsageError(f"{value} cannot go into a workflow, which would take its ${{{{ for an expression.")
    return json.dumps(value, ensure_ascii=False)
