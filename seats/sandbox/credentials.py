"""Where a person's credentials are: in variables, in files of their own, and among settings."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

_SECRET_NAME = re.compile(
    r"TOKEN(?!S|IZER)|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|ASKPASS|COOKIE|WEBHOOK|APIKEY"
    r"|(^|_)(KEYS?|PASS|PAT|AUTH|AUTHORIZATION|JWT|DSN|SOCK|SOCKET|SESSION)($|_)"
    r"|^(GH|GITEA|GITLAB|GLAB|FORGEJO|BITBUCKET|SSH|GPG|AWS|AZURE|ARM|GCLOUD|CLOUDSDK|VAULT|OP|BW)_"
    r"|^(DBUS|KRB5|TMUX|ZELLIJ|KITTY|WEZTERM|VSCODE|GNOME_KEYRING|ACTIONS_)"
    r"|^(DOCKER_(HOST|CONFIG|CONTEXT|CERT_PATH)|CONTAINER_HOST|KUBECONFIG|GNUPGHOME|NETRC|PGPASSFILE)$"
    r"|^(DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|SWAYSOCK|I3SOCK|NVIM|STY|WSL_INTEROP)$",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"\b(gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|npm_[A-Za-z\d]{30,})")
# A token may stand alone before the `@`, so a name without a password goes too.
_URL_LOGIN = re.compile(r"(?<=://)(?<!ssh://)(?![^/\s]*\$\{)[^/\s\"']+@")
_WEB_LOGIN = re.compile(r"https?://[^/\s]+@")
_SECRET_SETTING = re.compile(
    r"^(?P<name>[ \t]*(\[.*?\]|export[ \t])?[ \t]*[^\s=\[#]*"
    r"(extraheader|helper|token|secret|password|pass|_auth|authident|(api|access)[-_]?key)(?:[ \t]*=|:[ \t]))"
    r"(?P<value>(.*\\\n)*.*)",
    re.IGNORECASE | re.MULTILINE,
)
# In a table on one line: `registry = { url = "…", token = "…" }`.
_SECRET_MEMBER = re.compile(
    r"""([{,][ \t]*"?\w*(?:token|password)"?[ \t]*[=:][ \t]*)(?:(["'])(?!\$).*?\2|[^\s"'$,}]+)""",
    re.IGNORECASE,
)
# A variable's name, or a helper that is only named: `store`, `!/usr/bin/gh auth git-credential`.
_HARMLESS = re.compile(
    r"""\s*("?\$\{\w+\}"?|store|cache.*|osxkeychain|libsecret|manager.*|\S+ auth git-credential|)\s*"""
)

_IN_HOME = (
    *(".ssh", ".gnupg", ".netrc", ".authinfo", ".git-credentials", ".git-credential-cache", ".gitcookies"),
    *(".gcm", ".password-store", ".1password", ".vault-token", ".pgpass", ".Xauthority", ".tea"),
    *(".aws", ".azure", ".oci", ".kube", ".docker", ".colima", ".lima", ".orbstack", ".rd", ".fly"),
    *(".gradle/gradle.properties", ".composer/auth.json"),
    *(".pypirc", ".gem/credentials", ".cargo/credentials", ".cargo/credentials.toml"),
    *(".terraform.d/credentials.tfrc.json", ".mozilla", ".thunderbird", ".bash_history", ".zsh_history"),
    *("Library/Cookies", "Library/Application Support/Google", "Library/Application Support/Firefox"),
)
_IN_XDG = {
    ("XDG_CONFIG_HOME", ".config"): (
        *("gh", "hub", "glab-cli", "tea", "github-copilot", "git/credentials", "gcloud", "doctl", "op"),
        *("pypoetry/auth.toml", "composer/auth.json"),
        *("containers/auth.json", "rclone", "sops", "google-chrome", "chromium", "BraveSoftware"),
    ),
    ("XDG_DATA_HOME", ".local/share"): ("keyrings", "kwalletd", "python_keyring", "uv/credentials"),
    ("XDG_CACHE_HOME", ".cache"): ("git/credential", "huggingface/token"),
}
_NAMED_BY = (
    *("GH_CONFIG_DIR", "GLAB_CONFIG_DIR", "GNUPGHOME", "NETRC", "PGPASSFILE", "XAUTHORITY", "SSH_AUTH_SOCK"),
    *("AWS_SHARED_CREDENTIALS_FILE", "AWS_WEB_IDENTITY_TOKEN_FILE", "AZURE_CONFIG_DIR", "CLOUDSDK_CONFIG"),
    *("GOOGLE_APPLICATION_CREDENTIALS", "KUBECONFIG", "DOCKER_CONFIG", "CLAUDE_CONFIG_DIR", "CODEX_HOME"),
)


def is_secret(name: str, value: str) -> bool:
    # A proxy goes with its password, or there is no network.
    if name.upper().endswith("_PROXY") and "TOKEN" not in name.upper():
        return False
    by_value = _TOKEN.search(value) or _WEB_LOGIN.search(value) or "PRIVATE KEY-----" in value
    return bool(_SECRET_NAME.search(name) or by_value) or name == "ALF_NOTIFY"


def xdg(variable: str, default: str) -> str:
    return os.environ.get(variable) or os.path.expanduser(f"~/{default}")


def stores(granted: tuple[str, ...]) -> Iterator[str]:
    """Files and folders that hold little but credentials, present or not."""
    home = os.path.expanduser("~")
    yield from (f"{home}/{name}" for name in _IN_HOME)
    for (variable, default), names in _IN_XDG.items():
        for folder in {xdg(variable, default), f"{home}/{default}"}:
            yield from (f"{folder}/{name}" for name in names)
    for variable in _NAMED_BY:
        if variable not in granted:
            yield from filter(os.path.isabs, os.environ.get(variable, "").split(os.pathsep))


def read(path: str) -> str:
    """A settings file, or nothing if there is none to read."""
    try:
        return os.fsdecode(Path(path).read_bytes()) if os.path.isfile(path) else ""
    except OSError:
        return ""


def redact(settings: str) -> str:
    """The text of a tool's or a shell's settings file, less its credentials."""

    def empty(found: re.Match[str]) -> str:
        return found[0] if _HARMLESS.fullmatch(found["value"]) else f'{found["name"]}""'

    emptied = _SECRET_MEMBER.sub(r'\1""', _SECRET_SETTING.sub(empty, settings))
    return _TOKEN.sub("", _URL_LOGIN.sub("", emptied))
