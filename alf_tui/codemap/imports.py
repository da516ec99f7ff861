"""Imports as paths with slashes, such as `a/b` or `../b`, and the files that they mean."""

import posixpath
import re
from collections.abc import Callable, Iterator

from alf_tui.codemap.languages import LANGUAGES, Language, language_of

_ALIAS = re.compile(r"\s+as\s+\w+")
_SUFFIX = re.compile(r"(?:\.[cm]?[jt]sx?)?$")


def modules(family: str, text: str) -> Iterator[str]:
    """Every module that an import may mean: in `from a import b`, b may be one too."""
    if family == "py":
        plain = _ALIAS.sub("", re.sub(r"#.*|[\\()]", " ", text))
        source, *listed = re.split(r"\bimport\b", plain, maxsplit=1)
        names = ["".join(name.split()).replace(".", "/") for name in "".join(listed).split(",")]
        if source := "".join(source.split()).removeprefix("from"):
            dots = len(source) - len(source.lstrip("."))
            up = ["."] if dots == 1 else [".."] * (dots - 1)
            source = "/".join([*up, *filter(None, source.split("."))])
            yield source
        yield from (posixpath.join(source, name) for name in names if name not in ("", "*"))
    elif family == "rs":
        for path in _unfolded(_ALIAS.sub("", re.sub(r"//.*", "", text))):
            if path[0] not in ("std", "core", "alloc"):
                # The first part may be a crate, and the last an item.
                inner = [part for part in path if part not in ("crate", "self", "super")]
                yield from map("/".join, filter(None, (inner, inner[:-1], inner[1:], inner[1:-1])))
    elif family == "java":
        yield text.replace(".", "/")
        if (outer := text.rpartition(".")[0]).rpartition(".")[2][:1].isupper():  # a class's member
            yield outer.replace(".", "/")
    elif family == "js":
        yield re.sub(r"^[@~#]/|/index$|/$", "", _SUFFIX.sub("", text[1:-1], count=1))
    else:
        yield text[1:-1]


def _unfolded(text: str) -> Iterator[list[str]]:
    """The paths of `a::{b, c::d}`."""
    opened: list[list[str]] = [[]]
    path: list[str] = []
    for token in [*re.findall(r"\w+|[{},]", text), ","]:
        if token == "{":
            opened.append([*opened[-1], *path])
        elif token not in "},":
            path.append(token)
            continue
        elif path:
            yield [*opened[-1], *path]
        if token == "}" and len(opened) > 1:
            opened.pop()
        path = []


class Module:
    """A file as imports name it. No build file is read, so an absolute import matches by its end."""

    def __init__(self, path: str, exists: Callable[[str], bool]) -> None:
        self.language: Language = LANGUAGES[language_of(path) or ""]
        self.folder, name = posixpath.split(path)
        whole = self.language.family == "go" or name in self.language.indexes
        self.path = self.folder if whole else path.rpartition(".")[0].removesuffix(".d")
        parts = self.path.split("/")
        # `import json` is not `app/json.py` if `app` is a package.
        self._names = {
            "/".join(parts[at:])
            for at in range(len(parts))
            if not (at and self.language.family == "py" and exists("/".join([*parts[:at], "__init__.py"])))
        }
        self.endings = {parts[-1], ""}  # what an import of it can end in; nothing, if that is dots
        if self.language.family == "java":  # a whole package
            self._names |= {name.rpartition("/")[0] for name in self._names if "/" in name}
            self.endings.add(posixpath.basename(self.folder))

    def meant(self, importer: str, module: str) -> bool:
        if module.startswith("."):
            return posixpath.normpath(posixpath.join(posixpath.dirname(importer), module)) == (
                self.path or "."
            )
        if self.language.family == "go":
            return "/" in module and module.endswith(f"/{self.path}")
        return module in self._names
