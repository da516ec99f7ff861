"""What a job may ask of a forge: through `gh` and its kin, over HTTP, or with an MCP tool."""

import re
from collections.abc import Sequence

from seats.guard import reasons
from seats.guard.shell import UNKNOWN

CLIENTS = ("gh", "glab", "tea", "hub")

_GH = (
    *(
        "api",
        "attestation",
        "auth",
        "browse",
        "cache",
        "completion",
        "config",
        "gist",
        "help",
        "issue",
        "label",
    ),
    *("org", "pr", "project", "release", "repo", "ruleset", "run", "search", "secret", "status", "variable"),
    *("version", "workflow", ""),
)
_PULLS = ("pr", "mr", "pull", "pulls")
# Their values are not commands or flags, even if they look it: `--title --draft`.
_VALUED = (
    *("-R", "--repo", "--hostname", "-t", "--title", "--subject", "-b", "--body", "-F", "--body-file", "-B"),
    *("--base", "-H", "--head", "--header", "-l", "--label", "-q", "--jq", "--template", "-T", "--milestone"),
    *("--assignee", "--reviewer", "--project"),
)
_ENDPOINT = re.compile(
    r"/repos/\S+/(pulls|merges?|merge-upstream|git/refs|contents|branches)\b|/merge_requests|api\.github\.com/graphql"
)
_SENDS = re.compile(r"-[a-zA-Z]*[dFT]|--(data|json|form|upload-file|post-|body-)")
_TOOLS = {
    r"(^|_)(auto_?)?merge_?(pull|pr$|branch|merge|$)": reasons.MERGE,
    r"(request|pr|git)_merge|update_pull_request_branch": reasons.MERGE,
    r"(^|_)(git_push|push$|push_(files|branch|commit)|create_or_update_file)": reasons.PUSH,
    r"ready_for_review|mark_.*ready|(request|pr)_ready": reasons.READY,
    r"approve_(pull|merge|pr$)|(request|pr)_approve": reasons.APPROVE,
}


def client_refusal(program: str, args: Sequence[str]) -> str | None:
    own = [word for before, word in zip(["", *args], args, strict=False) if before not in _VALUED]
    flags = [word for word in own if word.startswith("-")]
    group, verb, *_ = [*(word for word in own if not word.startswith("-")), "", ""]
    if args and args[-1] == "--help" and flags == ["--help"]:
        return None
    if group == "api":
        return _api_refusal(args)
    if group in _PULLS:
        if verb in ("merge", "m", "accept", "update-branch"):
            return reasons.MERGE
        if (verb == "ready" and not _is_on(flags, "--undo")) or _is_on(flags, "--ready"):
            return reasons.READY
        if verb in ("approve", "lgtm") or (verb == "review" and _is_on(flags, "--approve", "a")):
            return reasons.APPROVE
    if (group in _PULLS and verb in ("create", "new", "c", "revert")) or group == "pull-request":
        return None if _is_on(flags, "--draft", "d") else reasons.CREATE
    if (group, verb) in (("repo", "sync"), ("release", "create")) or group == "push" or "--push" in flags:
        return reasons.PUSH
    if group == "auth" and (verb != "status" or "-t" in flags or "--show-token" in flags):
        return reasons.TOKEN
    if group == "merge":
        return reasons.MERGE
    return reasons.UNKNOWN if program == "gh" and group not in _GH else None


def _is_on(flags: Sequence[str], long: str, short: str = "") -> bool:
    """The last mention counts: `--draft --draft=false`."""
    pattern = long + (rf"|-[acdefrw]*{short}[a-zA-Z]*" if short else "")
    values = [flag.partition("=")[2] for flag in flags if re.fullmatch(pattern, flag.partition("=")[0])]
    return bool(values) and values[-1].lower() not in ("false", "f", "0")


def _method(args: Sequence[str]) -> str | None:
    given = re.findall(r"\x01(?:-[a-zA-Z]*?X|--method|--request)[=\x01]?(\w+|\0)", "\x01".join(["", *args]))
    return given[-1].upper() if given else None


def _api_refusal(args: Sequence[str]) -> str | None:
    if any(word.strip("/").endswith("graphql") for word in args):
        unseen = rf"--input|query=(@|{UNKNOWN})"
        return reasons.API if re.search(rf"\bmutation\b|{unseen}", " ".join(args)) else None
    has_body = any(re.match(r"-i?[fF]|--(raw-)?field|--input", word) for word in args)
    return None if (_method(args) or ("POST" if has_body else "GET")) in ("GET", "HEAD") else reasons.API


def http_refusal(args: Sequence[str]) -> str | None:
    """For curl and wget. A project's own server on loopback is none of the guard's business."""
    urls = [
        word for word in args if _ENDPOINT.search(word) and not re.search(r"localhost|127\.0\.0\.1", word)
    ]
    method = _method(args) or ("POST" if any(map(_SENDS.match, args)) else "GET")
    return reasons.API if urls and method not in ("GET", "HEAD") else None


def tool_refusal(name: str, given: dict[str, object]) -> str | None:
    tool = re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", name.rpartition("__")[2]).lower()
    if re.match(r"(get|list|search|read|view)_", tool):
        return None
    for pattern, reason in _TOOLS.items():
        if re.search(pattern, tool):
            return reason
    if not re.search(r"pull|merge_request|review|(^|_)pr($|_)", tool):
        return None
    action = {str(given.get(key)).lower() for key in ("method", "action", "event", "state")}
    if action & {"approve", "approved"}:
        return reasons.APPROVE
    if "merge" in action:
        return reasons.MERGE
    if re.search(r"(create|open)_(pull_request|merge_request|pr)$", tool) or (
        "create" in action and "review" not in tool
    ):
        return None if given.get("draft") is True else reasons.CREATE
    return reasons.READY if given.get("draft") is False else None
