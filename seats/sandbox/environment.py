"""A job's environment: the person's own, less its credentials, and with caches that no other seat shares."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from seats import files
from seats.guard.scratch import MARK
from seats.sandbox.credentials import is_secret
from seats.sandbox.policy import Policy
from seats.sandbox.settings import clean_settings

# Package managers link files out of their caches, so a shared one would let a seat edit another's packages.
_PRIVATE = {
    "tmp": ("TMPDIR", "TMP", "TEMP", "CLAUDE_CODE_TMPDIR", "SPAWN_WRAP_SHIM_ROOT"),  # the last is nyc's
    "run": ("XDG_RUNTIME_DIR",),
    "state": ("XDG_STATE_HOME",),
    "cache": ("XDG_CACHE_HOME",),
    "cache/uv": ("UV_CACHE_DIR",),
    "cache/uv-tools": ("UV_TOOL_DIR",),
    "cache/pip": ("PIP_CACHE_DIR",),
    "cache/poetry": ("POETRY_CACHE_DIR",),
    "cache/hatch": ("HATCH_DATA_DIR",),
    "cache/pipenv": ("WORKON_HOME",),
    "cache/pre-commit": ("PRE_COMMIT_HOME",),
    "cache/npm": ("npm_config_cache",),
    "cache/node-gyp": ("npm_package_config_node_gyp_devdir",),
    "cache/pnpm-home": ("PNPM_HOME",),  # its store is in here
    "cache/pnpm-store": ("pnpm_config_store_dir",),
    "cache/corepack": ("COREPACK_HOME",),
    "cache/yarn": ("YARN_CACHE_FOLDER",),
    "cache/yarn-global": ("YARN_GLOBAL_FOLDER",),
    "cache/bun": ("BUN_INSTALL_CACHE_DIR",),
    "cache/deno": ("DENO_DIR",),
    "cache/cargo": ("CARGO_HOME",),
    "cache/go": ("GOPATH",),
    "cache/go/pkg/mod": ("GOMODCACHE",),
    "cache/go-build": ("GOCACHE",),
    "cache/gradle": ("GRADLE_USER_HOME",),
    "cache/nuget": ("NUGET_PACKAGES",),
    "cache/composer": ("COMPOSER_CACHE_DIR",),
    "cache/ccache": ("CCACHE_DIR",),
}
_REPLACED = {"NPM_CONFIG_STORE_DIR", *(name.upper() for names in _PRIVATE.values() for name in names)}
# These would lead a tool from the seat back to the person's checkout, or make it wait for a terminal.
_ELSEWHERE = {"OLDPWD", "PWD", "VIRTUAL_ENV", "UV_PROJECT", "UV_PROJECT_ENVIRONMENT", "CARGO_TARGET_DIR", "_"}
_GIT_KEPT = ("GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_SSL_CA", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM")
# In bubblewrap the cache and the seat are two mounts, and uv would warn that it cannot link them.
_DEFAULTS = {"UV_LINK_MODE": "copy"} if sys.platform == "linux" else {}
_FIXED = {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", "GIT_PAGER": "cat"}


def inherited(policy: Policy) -> dict[str, str]:
    """What a job keeps of this process's environment."""
    return {
        name: value
        for name, value in os.environ.items()
        if name in policy.credentials or not (_misleads(name) or is_secret(name, value))
    }


def environment(policy: Policy) -> dict[str, str]:
    """It also makes the folders that it names."""
    private = Path(policy.private)
    for folder in (".", "tmp", "run", "state", "cache", MARK):
        _make(private / folder)
    with suppress(FileNotFoundError):  # the last job may have locked its own door
        os.chmod(policy.seat, os.stat(policy.seat).st_mode | 0o700)
    _lend_cargo_settings(private / "cache" / "cargo")
    places = {name: f"{private}/{folder}" for folder, names in _PRIVATE.items() for name in names}
    if os.path.exists(f"{policy.seat}/pnpm-lock.yaml"):  # before pnpm 11; npm warns of it at every start
        places["npm_config_store_dir"] = places["pnpm_config_store_dir"]
    if os.path.isdir(f"{policy.git_dir}/lfs"):  # even `git diff` makes LFS write to its store
        storage = {"COUNT": "1", "KEY_0": "lfs.storage", "VALUE_0": f"{private}/cache/lfs"}
        places |= {f"GIT_CONFIG_{name}": value for name, value in storage.items()}
    seat = {"PWD": policy.seat, "ALF_WORKTREE": policy.seat}
    return (
        _DEFAULTS
        | _installed()
        | inherited(policy)
        | places
        | clean_settings(policy).variables
        | _FIXED
        | seat
    )


def _misleads(name: str) -> bool:
    if name.startswith("GIT_"):
        return not name.startswith((*_GIT_KEPT, "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH"))
    return name in _ELSEWHERE or name.upper() in _REPLACED


def _installed() -> dict[str, str]:
    """Browsers that the person installed lie in the cache that the job no longer sees as its own."""
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    places = {
        "PLAYWRIGHT_BROWSERS_PATH": f"{cache}/ms-playwright",
        "CYPRESS_CACHE_FOLDER": f"{cache}/Cypress",
    }
    return {name: path for name, path in places.items() if os.path.isdir(path)}


def _lend_cargo_settings(cargo_home: Path) -> None:
    """Cargo keeps its settings, such as a mirror, in the same folder as its cache."""
    theirs = Path(os.environ.get("CARGO_HOME") or os.path.expanduser("~/.cargo"), "config.toml")
    link = cargo_home / "config.toml"
    if theirs.exists():
        _make(cargo_home)
        if not os.path.lexists(link):
            link.symlink_to(theirs)


def _make(folder: Path) -> None:
    """Whatever an earlier job left in its place."""
    if folder.is_symlink() or not folder.is_dir():
        files.remove(folder)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)
