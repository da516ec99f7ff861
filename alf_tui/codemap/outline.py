"""The files and definitions that a text is most likely about, as an outline of bounded size."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from alf_tui.codemap import terms
from alf_tui.codemap.build import weight
from alf_tui.codemap.facts import Definition
from alf_tui.codemap.languages import language_of
from alf_tui.codemap.view import File, View
from seats.text import one_line

_READ = 30_000  # characters of the text
_ASKED = 60  # of its words, and as many of its names
_COMMON = 400  # a term in this many files says too little to be worth following
_WEIGHED, _OPENED, _FEW = 120, 20, 6  # files
_A_FILE = 10  # definitions shown
_NAME = re.compile(r"[^\W\d]\w+")
_AS_CODE = re.compile(r"`[^`\n]{1,200}`|\b\w+\(|\b\w+(?:\.\w{2,})+")
_CODE_LIKE = re.compile(r"_|[a-z][A-Z]|[A-Z]{2}[a-z]")
_PATH = re.compile(r"(?<![\w./@-])[\w./@-]+\.\w+")
_FILLER = frozenset(
    terms.words(
        "a about acceptance after all also an and any are as at be been before blocked build but by can"
        " criteria do does each for from has have how if in into is it its may more must no none not of on"
        " one only or should so than that the their them then there these they this to was we what when"
        " where which while who will with would you"
    )
)


class _Asked:
    """A text's terms, each with how much a hit says."""

    def __init__(self, view: View, text: str) -> None:
        names = Counter(_NAME.findall(text))
        marked = set(_NAME.findall(" ".join(_AS_CODE.findall(text))))
        self.code = [name for name in names if name in marked or _CODE_LIKE.search(name)][:_ASKED]
        self.paths = [path.removeprefix("./") for path in _PATH.findall(text) if language_of(path)][:_ASKED]
        said = Counter(w for name in names.elements() for w in terms.words(name) if w not in _FILLER)
        wanted = {terms.term(terms.FILE_NAME, path.rpartition("/")[2]): 1.0 for path in self.paths}
        for name in self.code:
            wanted |= {terms.term(terms.DEFINES, name): 4, terms.term(terms.USES, name): 0.5}
        for word, times in said.most_common(_ASKED):
            stress = 1 + math.log(times) / 2
            wanted |= {terms.WORD + word: stress, terms.PATH_WORD + word: 1.5 * stress}
        self.hits = {term: ids for term, ids in view.postings(wanted, _COMMON).items() if len(ids) < _COMMON}
        self.worth = {
            term: wanted[term] * math.log1p(view.size / len(ids)) for term, ids in self.hits.items()
        }
        self._words = {term[1:]: worth for term, worth in self.worth.items() if term[0] == terms.WORD}
        self._names = {name: self.worth.get(terms.term(terms.DEFINES, name), 0) for name in self.code}

    def cites(self, file: File) -> bool:
        return any(f"/{file.path}".endswith(f"/{path}") for path in self.paths)

    def score(self, definition: Definition) -> float:
        words = definition.words.split()
        hit = [self._words[word] for word in words if word in self._words]
        score = (sum(hit) * len(hit) / len(words) if hit else 0) + self._names.get(definition.name, 0)
        return score / 2 if definition.kind in ("field", "variable") else score


def outline(view: View, about: str, limit: int) -> str:
    asked, blocks, room = _Asked(view, about[:_READ]), list[str](), limit + 1
    for file, scored in _ranked(view, asked):
        lines = [one_line(file.path, 300), *_lines(scored)]
        while lines and (size := sum(len(line) + 1 for line in lines)) > room:
            lines.pop()
        if not lines or (blocks and scored and len(lines) == 1):
            break
        blocks.append("\n".join(lines))
        room -= size
    return "\n".join(blocks)


def _ranked(view: View, asked: _Asked) -> Iterator[tuple[File, list[tuple[float, Definition]]]]:
    """Terms choose the files to open, and then what is defined in those settles their order."""
    by_word, by_rest = defaultdict[int, float](float), defaultdict[int, float](float)
    for term, ids in asked.hits.items():
        scores, worth = by_word if term[0] == terms.WORD else by_rest, asked.worth[term]
        for number in ids:
            scores[number] += worth
    likely = heapq.nlargest(_WEIGHED, sorted({*by_word, *by_rest}), key=lambda n: by_word[n] / 2 + by_rest[n])
    named = (number for term, ids in asked.hits.items() if term[0] == terms.FILE_NAME for number in ids)
    found = [*view.files({*likely, *named}), *filter(None, map(view.file, asked.paths))]
    rough = {
        # A long file has most words somewhere.
        file: math.inf
        if asked.cites(file)
        else weight(file.path) * (by_rest[file.id] + by_word[file.id] / (1 + file.size / 30) ** 0.5)
        for file in found
    }
    opened = {
        file: _scored(view, asked, file)
        for file in sorted(rough, key=lambda f: (-rough[f], f.path))[:_OPENED]
    }

    def fine(file: File) -> float:
        return rough[file] + weight(file.path) * sum(heapq.nlargest(2, (score for score, _ in opened[file])))

    for file in sorted(opened, key=fine, reverse=True):
        yield file, opened[file]
    if len(opened) < _FEW:
        yield from (
            (file, _scored(view, asked, file)) for file in view.foremost(_OPENED) if file not in opened
        )


def _scored(view: View, asked: _Asked, file: File) -> list[tuple[float, Definition]]:
    return [(asked.score(each), each) for each in view.definitions(file) if each.kind != "local"]


def _lines(scored: list[tuple[float, Definition]]) -> Iterator[str]:
    """The best definitions in the file's order, each under those that it is in."""

    def rank(at: int) -> tuple[float, bool, int]:
        score, each = scored[at]
        return -score, each.kind in ("field", "variable") or each.name.startswith("_"), each.depth

    shown: set[int] = set()
    for at in heapq.nsmallest(_A_FILE, range(len(scored)), key=rank):
        depth = scored[at][1].depth + 1
        while at >= 0 and depth:
            if scored[at][1].depth < depth:
                shown.add(at)
                depth = scored[at][1].depth
            at -= 1
    for at in sorted(shown):
        each = scored[at][1]
        yield f"{each.line:>6} {'  ' * each.depth}{one_line(each.signature)}"
    if len(scored) > len(shown):
        yield f"       and {len(scored) - len(shown)} more"
