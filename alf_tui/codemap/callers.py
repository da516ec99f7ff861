"""Who, outside a diff, uses what the diff changes. Names are matched, and imports say how sure a match is."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from alf_tui.codemap import terms
from alf_tui.codemap.edits import Edits
from alf_tui.codemap.facts import Definition
from alf_tui.codemap.imports import Module
from alf_tui.codemap.languages import LANGUAGES, language_of
from alf_tui.codemap.view import File, View
from alf_tui.gates.diff import FileChange, is_test
from seats.text import one_line

_ENTRIES = 40  # definitions and files that are looked into
_CANDIDATES = 2000  # files listed for one name
_OPENED = 150  # of those, how many are read
_SHOWN, _LINES = 8, 4  # files for one entry, and lines for one file
_CONSTRUCTOR = re.compile(r"__\w+__|constructor")

Places = dict[str, list[int]]


def callers(view: View, changes: Sequence[FileChange], limit: int) -> str:
    search = _Search(view, changes)
    subjects = sorted(search.subjects(), key=lambda subject: subject[0])
    blocks, room = [], limit - len("and 1000000 more changes, not looked into")
    for count, (_, file, definition) in enumerate(subjects):
        block = search.uses(file, definition) if definition else search.importers(file)
        if count >= _ENTRIES or len(block) >= room:
            blocks.append(f"and {len(subjects) - count} more changes, not looked into")
            break
        if block:
            blocks.append(block)
            room -= len(block) + 1
    return "\n".join(blocks) if room >= 0 else ""


class _Search:
    def __init__(self, view: View, changes: Sequence[FileChange]) -> None:
        self._view = view
        self._changes = {change.old_path: change for change in changes if change.status != "added"}
        self._edits = cache(lambda path: Edits(self._changes[path]))
        self._file, self._imports = cache(view.file), cache(view.imports)
        self._doors = cache(self._find_doors)

    def subjects(self) -> Iterator[tuple[tuple[bool, int], File, Definition | None]]:
        """What has changed, each with its rank: what is gone comes first, and tests last."""
        for path, change in self._changes.items():
            if file := language_of(path) and self._file(path):
                yield (is_test(path), 3 if change.status == "modified" else 0), file, None
                definitions = self._view.definitions(file)
                classes = {each.name: each for each in definitions if each.kind == "class"}
                touched = (
                    classes.get(each.owner, each)  # nobody calls a constructor by its own name
                    if each.name == each.owner or _CONSTRUCTOR.fullmatch(each.name)
                    else each
                    for each in self._edits(path).touched(definitions)
                )
                for each in dict.fromkeys(touched):
                    if each.kind not in ("impl", "module"):
                        yield (is_test(path), 1 if self._gone(file, each) else 2), file, each

    def uses(self, home: File, definition: Definition) -> str:
        view, name, doors = self._view, definition.name, self._doors(home)
        language, used = doors[0].language, [terms.term(terms.USES, name)]
        # Those that may have imported it, or that name its class, are read first.
        owner = [terms.term(terms.USES, definition.owner)] if definition.member else []
        near = set(view.having(used, [*_import_terms(doors), *owner], most=_CANDIDATES))
        rivals = set(view.having([terms.term(terms.DEFINES, name)], most=_CANDIDATES)) - {home}
        files = sorted(
            (file for file in {*near, *view.having(used, most=_CANDIDATES)} if _related(file, doors[0])),
            key=lambda file: (not (file in near or self._beside(file, home)), is_test(file.path), file.path),
        )
        private = is_test(home.path) or name[0] in "_#" or definition.owner.startswith("_")
        sure: Places = {}
        unsure: Places = {}
        for file in files[:_OPENED]:
            linked = self._beside(file, home) or (
                file in near
                and bool(self._import_lines(file, doors) or (owner and view.uses(file, definition.owner)))
            )
            if not linked and (private or file in rivals):
                continue  # it means something else by that name
            lines = view.uses(file, name)
            if definition.member and not language.packages:
                lines = [line for line in lines if line < 0]
            if file == home:
                lines = [line for line in lines if not definition.first <= abs(line) <= definition.last]
            self._place(sure if linked else unsure, file, map(abs, lines))
        said = [f"  used at {_listed(sure)}"] if sure else []
        if len(files) > _OPENED or (len(unsure) > _SHOWN and len(terms.words(name)) < 2):
            said.append("  the name is too common to follow everywhere")
        elif unsure:
            said.append(f"  the same name, with no import of it, at {_listed(unsure, _SHOWN // 2)}")
        how = "removed or renamed" if self._gone(home, definition) else "changed"
        title = one_line(f"{definition.title} ({home.path}:{definition.line}), {how}", 400)
        return "\n".join([title, *said]) if said else ""

    def importers(self, home: File) -> str:
        doors, change = self._doors(home)[:1], self._changes[home.path]
        files = self._view.having(_import_terms(doors), most=_CANDIDATES)
        places: Places = {}
        for file in sorted(files, key=lambda file: (is_test(file.path), file.path)):
            if file != home and _related(file, doors[0]):
                self._place(places, file, self._import_lines(file, doors))
        title = one_line(f"{home.path}, {change.status}", 400)
        return f"{title}\n  imported at {_listed(places)}" if places else ""

    def _gone(self, file: File, definition: Definition) -> bool:
        if not self._edits(file.path).removes(definition.line):
            return False
        named = re.compile(rf"(?<!\w){re.escape(definition.name)}(?!\w)")
        return not any(
            definition.name in text and named.search(text) for _, text in self._changes[file.path].added
        )

    def _find_doors(self, home: File) -> list[Module]:
        """Its own module, then the packages above it that import it, and so may hand its names on."""
        doors, folder = [Module(home.path, lambda path: bool(self._file(path)))], home.path
        while folder:
            folder = posixpath.dirname(folder)
            for name in doors[0].language.indexes:
                index = self._file(posixpath.join(folder, name))
                if index and index != home and self._import_lines(index, doors):
                    doors.append(Module(index.path, lambda path: bool(self._file(path))))
        return doors

    def _import_lines(self, file: File, doors: list[Module]) -> list[int]:
        imports = self._imports(file).items()
        return [line for module, line in imports if any(door.meant(file.path, module) for door in doors)]

    def _beside(self, file: File, home: File) -> bool:
        own = self._doors(home)[0]
        return file == home or (own.language.packages and posixpath.dirname(file.path) == own.folder)

    def _place(self, places: Places, file: File, lines: Iterable[int]) -> None:
        """As they are after the change, less those that it removes."""
        path = file.path
        if change := self._changes.get(path):
            path, lines = change.path, filter(None, map(self._edits(path).moved, lines))
        if left := sorted(set(lines)):
            places[path] = left


def _related(file: File, module: Module) -> bool:
    return LANGUAGES[language_of(file.path) or ""].family == module.language.family


def _import_terms(doors: list[Module]) -> list[str]:
    return [terms.term(terms.IMPORTS, ending) for door in doors for ending in door.endings]


def _listed(places: Places, most: int = _SHOWN) -> str:
    shown = [
        f"{one_line(path)}:{','.join(map(str, lines[:_LINES]))}{'…' * (len(lines) > _LINES)}"
        for path, lines in list(places.items())[:most]
    ]
    more = len(places) - most
    return " ".join(shown) + (f" and in {more} more file{'s' * (more > 1)}" if more > 0 else "")
