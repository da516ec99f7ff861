"""Paths that reach beyond one ticket, and whether the ticket asked for them."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from alf_tui.gates.diff import FileChange
from alf_tui.gates.risk import matcher

_SAMPLES = tuple(
    f"!**/{folder}/**"
    for folder in ("test", "tests", "__tests__", "testdata", "fixtures", "examples", "node_modules")
)

# A hit stops the lane, so these are only the paths that are what they seem in nearly every repository.
GUARDED: Mapping[str, tuple[str, ...]] = {
    "contract": (
        *(
            f"{name}.{suffix}"
            for name in ("openapi", "swagger", "asyncapi")
            for suffix in ("json", "yaml", "yml")
        ),
        *(f"*.openapi.{suffix}" for suffix in ("json", "yaml", "yml")),
        "*.proto",
        "*.thrift",
        "*.avsc",
        "schema.graphql",
        "*.graphqls",
        *_SAMPLES,
    ),
    "registry": (
        "registry.json",
        "registry.yaml",
        "registry.yml",
        "registry.toml",
        ".npmrc",
        ".pypirc",
        *_SAMPLES,
    ),
    "migration": (
        "**/migrations/**/*.sql",
        "**/migrations/[0-9]*",
        "**/migrations/versions/*.py",
        "**/alembic/versions/*.py",
        "**/db/migrate/*",
        "**/db/migration/*",
        "!*.md",
        "!*.mdx",
        *_SAMPLES,
    ),
    "ci": (
        "/.github/workflows/",
        "/.github/actions/",
        "/.gitea/workflows/",
        "/.forgejo/workflows/",
        "/.gitlab-ci.yml",
        "/.circleci/",
        "/.buildkite/",
        "/.ci/",
        "/.travis.yml",
        "/azure-pipelines.yml",
        "/bitbucket-pipelines.yml",
        "/Jenkinsfile",
    ),
}

_CHANGE = r"(?:add|new|creat|drop|remov|delet|renam|alter|chang|extend|gain|introduc)\w*"
_ASKS = {
    "contract": r"contracts?|open ?api|swagger|asyncapi|proto(?:bufs?)?|g?rpcs?|graphql|thrift|avro|apis?"
    r"|endpoints?|(?:request|response) (?:body|field|schema)s?|(?:event|message) schemas?"
    r"|(?:get|post|put|patch|delete) `?/[\w{:]*",
    "registry": r"registry|registries|register(?:s|ed|ing)?",
    "migration": r"migrat\w+|database|db|schemas?|sql|columns?|foreign keys?|persist\w*|stor(?:e|es|ed|ing)"
    rf"|{_CHANGE}(?: \S+){{0,5}} (?:tables?|index|indexes|indices|fields?|models?|constraints?)"
    rf"|(?:tables?|models?) (?:\S+ ){{0,2}}{_CHANGE}",
    "ci": r"ci|continuous (?:integration|delivery|deployment)|(?:github|gitea) (?:actions?|workflows?)"
    r"|(?:build|test|release|deploy\w*|publish\w*|nightly|lint) (?:pipeline|workflow|matrix)s?|jenkins"
    r"|circleci|buildkite|travis|on (?:every|each) (?:push|pull request|pr)",
}
_FORBIDS = re.compile(
    r"\b(?:(?:do not|don['’]t|must not|should not|never|without|no need to|does not|doesn['’]t) "
    r"(?:\w+ )?(?:touch|chang|edit|modif|add|alter|updat|need|requir)\w*(?:(?![,;.] | but ).){0,80}"
    r"|no (?:\w+ ){0,2}?(?:changes?(?: to (?:the )?\S+)?|migrations?)\b"
    r"|without (?:an? |any )?(?:\w+ )?migrations?)"
)
_OUT_OF_SCOPE = re.compile(r"[#*_\s]*+(?:out of scope|non-goals|not in scope)\b")
_NEXT_PART = re.compile(r"\s*+(?:#+ |\*\*[^*]+(?::\*\*|\*\*:)|[-*+] \[[ x]\])")


def unasked(
    changes: Sequence[FileChange], ticket_text: str, guarded: Mapping[str, Sequence[str]]
) -> list[tuple[str, str]]:
    """(path, kind) for each guarded path that the ticket names neither by its place nor by its kind."""
    asked = _requests(ticket_text)
    paths = list(dict.fromkeys(path for change in changes for path in (change.path, change.old_path)))
    hits: dict[str, str] = {}
    allowed: set[str] = set()
    for kind, patterns in guarded.items():
        matched = list(matcher(*patterns).match_files(paths))
        words = _ASKS.get(kind) or re.escape(_fold(kind).replace("_", " ").removesuffix("s")) + "s?"
        if matched and re.search(rf"\b(?:{words})(?!\w)", asked):
            allowed.update(matched)
        for path in matched:
            hits.setdefault(path, kind)
    return [(p, hits[p]) for p in paths if p in hits and p not in allowed and not _is_named(p, asked)]


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _requests(ticket_text: str) -> str:
    """The ticket less what it rules out: `do not touch CI` does not ask for a change to CI."""
    kept, ruled_out = [], False
    for line in _fold(ticket_text).splitlines():
        ruled_out = bool(_OUT_OF_SCOPE.match(line)) or (ruled_out and not _NEXT_PART.match(line))
        if not ruled_out:
            kept.append(_FORBIDS.sub(";", " ".join(line.split())))
    return " ".join(kept)


def _is_named(path: str, asked: str) -> bool:
    file = PurePosixPath(_fold(path))
    names = [re.escape(file.name), re.escape(str(file))]
    for folder in map(str, file.parents[:-1]):
        # Any folder above it, if written as a path; `app` alone is a word, and `app/views.py` another file.
        slash = "/?" if "/" in folder or folder.startswith(".") else "/"
        names.append(re.escape(folder) + slash + "(?!/)")
    if file.parent.name:
        names.append(re.escape(file.parent.name) + r"(?:/|`|`? (?:folder|directory))")
    return bool(re.search(rf"(?<![\w-])(?:{'|'.join(names)})(?![\w-]|\.\w)", asked))
