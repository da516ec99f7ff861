"""From what a ticket says blocks it to ticket ids. What cannot be read for certain is handed back."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath
from urllib.parse import unquote

MAX_RANGE = 1_000
MAX_STATEMENT = 20_000

NUMBER = r"\d{1,18}+(?!\d)(?:\.\d{1,9}+){0,5}+(?:[a-z](?![^\W_]))?"

_MARK = r"(?:(?:task|ticket|issue|slice)s?[ -]?)?(?:#|no\. ?|t-?)?"
_REFERENCE = re.compile(rf"({_MARK})({NUMBER})(?![a-z\d%])")
_RANGE_END = re.compile(
    rf"(?:(?:[-–—]|\.{{2,3}}|~){_MARK}"
    rf"|(?: ?[-–—] ?| to | through | thru ){_MARK}(?={NUMBER}(?:$| ?[^\w -]| and )))"
    rf"({NUMBER})(?![\w-])"
)
_FILE = re.compile(rf"((?:[\w.~-]*+/)*)({NUMBER})((?:[-_](?=[\w-]*?[^\W\d])[\w-]++)?)(\.md\b)?(?:#[\w-]*)?")
_ISSUE_URL = re.compile(r"https?://\S{1,300}?/issues/(\d{1,18})(?![\w-]|\.\w)[^\s,;]*")
_LINK = re.compile(r"\[([^\[\]]{0,300})\]\(<?([^()<>]{1,500})>?\)")
_BRACKETS = re.compile(r" ?\(([^()]*)\)")
_FILLER = re.compile(
    r"(?:(?:blocked (?:by|on)|depends on|after|needs|requires|waits? for|both|also|and|only|the):? )*+"
    r"(?:(?:tasks|tickets|issues): )?"
)
_SEPARATOR = re.compile(r" ?(?:[;,、&+|→。]|->|\.(?= |$)|(?<=\d)/(?=[#t]?\d)| / | (?:and|then|plus) ) ?")
_NONE = re.compile(
    r"\W*(?:none|nothing|n/a|nil|no (?:\w+ )?(?:blockers?|dependenc\w+|deps)|not blocked|can start"
    r"|no(?=$|[.,] \D| [-–—(]))(?!\w)|[-–—−\[\] .]*$"
)
_EXCEPTION = re.compile(r"\b(?:except|other than|apart from|besides|beyond|until|only|but (?:needs|after))\b")
_NOT_AN_EDGE = re.compile(r"\b(?:parallel|independent(?:ly)?|not|(?:un)?blocks|see)\b")
_MENTION = re.compile(rf"(?<![\w./-])({_MARK})({NUMBER})(?![a-z\d%])")
_LINKING_WORD = re.compile(r" (?:for|because|since|as|which|must|is|are|has|provides|adds|first|being)\b")
_WORD = re.compile(r"[^\W_]+")


def ticket_id(number: str) -> str:
    """`03` is `3`, and `1.04` is `1.4`."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", unicodedata.normalize("NFKC", number).lower())


@dataclass(frozen=True)
class Statement:
    """A paragraph or list item under Blocked by."""

    text: str
    aside: bool = False  # placed like a remark, so it need not name a ticket


@dataclass
class Reading:
    ids: list[str] = field(default_factory=list)  # known or not
    unclear: list[str] = field(default_factory=list)  # words that name no ticket, or may name one


class Directory:
    """The tickets that a statement can name, as (id, title, file)."""

    def __init__(self, tickets: Iterable[tuple[str, str, str]]) -> None:
        self._tickets = list(tickets)
        self._by_id = {id: (title, source) for id, title, source in self._tickets}

    def __contains__(self, id: str) -> bool:
        return id in self._by_id

    def slug(self, id: str) -> tuple[str, ...]:
        return _slug(self._by_id[id][1]) if id in self else ()

    def names(self, id: str) -> list[tuple[str, ...]]:
        return [name for name in (_words(self._by_id[id][0]), self.slug(id)) if name] if id in self else []

    def named(self, words: tuple[str, ...]) -> set[str]:
        return self._by_name.get(words, set())

    def between(self, first: str, last: str) -> list[str] | None:
        """The tickets of a range, whose numbers may have gaps. None if it makes no sense."""
        if id_order(first) >= id_order(last):
            return None
        if first not in self or last not in self:
            return [first, last]
        start = bisect_left(self._sorted, id_order(first), key=id_order)
        end = bisect_right(self._sorted, id_order(last), key=id_order)
        if end - start > MAX_RANGE:
            return None
        return [id for id in self._sorted[start:end] if id.count(".") in (first.count("."), last.count("."))]

    @cached_property
    def _by_name(self) -> dict[tuple[str, ...], set[str]]:
        found: dict[tuple[str, ...], set[str]] = {}
        for id, title, source in self._tickets:
            for name in filter(None, (_words(title), _slug(source))):
                found.setdefault(name, set()).add(id)
        return found

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self._by_id, key=id_order)


def id_order(id: str) -> tuple[list[int], str]:
    return [int(digits) for digits in re.findall(r"\d+", id)], id


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(_BRACKETS.sub("", _fold(text[:500]))))


def _slug(source: str) -> tuple[str, ...]:
    stem = PurePath(source).stem
    number = re.match(NUMBER, stem)
    return _words(stem[number.end() :]) if number else ()


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def resolve(statements: Iterable[Statement], own_id: str, directory: Directory) -> Reading:
    reading = Reading()
    doubts: list[tuple[str, str]] = []  # tickets mentioned in passing, and where
    said_none = False
    for statement in statements:
        if len(statement.text) > MAX_STATEMENT:
            reading.unclear.append(statement.text)
            continue
        reader = _Reader(statement, directory)
        reading.ids += reader.ids
        if reader.unclear:
            reading.unclear.append(statement.text)
        if not (statement.aside and said_none):
            doubts += [(id, statement.text) for id in reader.mentioned]
        said_none = said_none or not (statement.aside or reading.ids)
    settled = {own_id, *reading.ids}
    reading.unclear += [text for id, text in doubts if id not in settled]
    return Reading(sorted(set(reading.ids), key=id_order), list(dict.fromkeys(reading.unclear)))


class _Reader:
    """Reads one statement from left to right: a reference, perhaps a remark on it, a separator, and again."""

    def __init__(self, statement: Statement, directory: Directory) -> None:
        self.ids: list[str] = []
        self.mentioned: list[str] = []
        self.unclear = False
        self._directory = directory
        self._text = text = _plain(statement.text)
        self._at = 0
        self._titled = False  # whether the last number had its ticket's title after it
        if not text:
            self.unclear = not (statement.aside or _NONE.match(_fold(statement.text)))
        elif _NONE.match(text) and not self._title():
            if exception := _EXCEPTION.search(text):
                self._note_mentions(text[exception.end() :])
        else:
            self._at, self.ids = 0, []
            self._read(statement.aside)

    def _read(self, aside: bool) -> None:
        text, in_remark = self._text, aside
        while self._at < len(text):
            start, self._titled = self._at, False
            found = self._title() or self._reference(in_remark)
            if not found and (filler := _FILLER.match(text, start)) and filler[0]:
                self._at = filler.end()
                found = self._title() or self._reference(in_remark)
            while found and self._next_in_row():
                pass
            separator = _SEPARATOR.search(text, self._at)
            remark = text[self._at : separator.start() if separator else len(text)]
            if not found and (bracketed := re.search(r"\(([^()]*)\)$", remark)):
                inner = _Reader(Statement(bracketed[1]), self._directory)
                self.ids += inner.ids
                found, remark = bool(inner.ids), remark[: bracketed.start()]
            if denial := _NOT_AN_EDGE.search(remark):
                if _MENTION.search(remark, denial.end()):  # `parallel with 2, 3 and 4` is one remark
                    separator = re.compile(r"; ?|\. ").search(text, self._at)
                remark = remark[: denial.start()]
            self._note_mentions(_BRACKETS.sub("", remark))
            if not found and not in_remark and (remark.strip() or denial) and not (denial and self.ids):
                self.unclear = True
            if found:
                in_remark = self._titled or bool(_WORD.search(_BRACKETS.sub("", remark)))
            mark = separator[0].strip() if separator else ""
            in_remark = aside or (mark != ";" and (in_remark or mark in (".", "。")))
            self._at = separator.end() if separator else len(text)
        self.unclear = self.unclear or not (self.ids or aside)

    def _next_in_row(self) -> bool:
        """`#1 #2`: references with only a space between them."""
        start = self._at
        self._at += 1
        if self._text[start : start + 1] == " " and self._reference(in_remark=True):
            return True
        self._at = start
        return False

    def _ahead(self) -> Iterable[tuple[tuple[str, ...], int]]:
        """Each run of words from here on, longest first, with where it ends."""
        found = list(_WORD.finditer(self._text, self._at, self._at + 300))
        words = tuple(word[0] for word in found)
        return ((words[:n], found[n - 1].end()) for n in range(len(found), 0, -1))

    def _title(self) -> bool:
        if (number := _REFERENCE.match(self._text, self._at)) and ticket_id(number[2]) in self._directory:
            return False
        for words, end in self._ahead():
            ids = self._directory.named(words)
            if ids and re.match(r"$| ?[^\w -]| - | (?:and|then|plus|ticket) ", self._text[end : end + 8]):
                self.unclear = self.unclear or len(ids) > 1
                self.ids += ids if len(ids) == 1 else ()
                self._at = end
                return True
        return False

    def _reference(self, in_remark: bool) -> bool:
        text, start = self._text, self._at
        number = _REFERENCE.match(text, start)
        if number and (last := _RANGE_END.match(text, number.end())):
            ids = self._directory.between(ticket_id(number[2]), ticket_id(last[1]))
            if in_remark and not _is_marked(number):
                return False
            self.ids += ids or ()
            self.unclear = self.unclear or not ids
            self._at = last.end()
            return True
        if (file := _FILE.match(text, start)) and (file[3] or file[4]):
            return self._file(file, in_remark)
        if not number:
            return False
        id, self._at = ticket_id(number[2]), number.end()
        names = self._directory.names(id) if text[self._at :][:1] not in ("", ",", ";") else []
        title_end = next((end for words, end in self._ahead() if words in names), None) if names else None
        if title_end and not _SEPARATOR.match(text, self._at):
            self._at, self._titled = title_end, True
        elif not (_is_marked(number) or self._stands_alone(names, start, in_remark)):
            self._at = start
            self.mentioned += [id] if id in self._directory else []
            return False
        self.ids.append(id)
        return True

    def _stands_alone(self, names: list[tuple[str, ...]], start: int, in_remark: bool) -> bool:
        """Whether the bare number just read is a ticket's, and not the 3 of `3 days` or `sizes 2, 3`."""
        rest = self._text[self._at : self._at + 200]
        if in_remark and re.search(r"[a-z] [\d, ]*\d(?:,|,? and) $", self._text[max(0, start - 40) : start]):
            return False
        if re.match(r"$| ?[:(·|—–✅]| - | #?\d", rest) or _SEPARATOR.match(rest):
            return True
        said = set(_WORD.findall(_SEPARATOR.split(rest)[0]))
        echoes_title = any(len(word) > 3 and word in said for name in names for word in name)
        return echoes_title or (not in_remark and bool(_LINKING_WORD.match(rest)))

    def _file(self, file: re.Match[str], in_remark: bool) -> bool:
        id, slug = ticket_id(file[2]), _words(file[3])
        own = self._directory.slug(id)
        if slug and own and slug != own:
            if in_remark and not (file[4] or file[2].startswith("0")):
                return False  # as in `30-day`
            # The same number in another folder, or from before a renumbering, is another ticket.
            if file[1].strip("./") or self._directory.named(slug) - {id} or not set(slug) & set(own):
                self.unclear, self._at = True, file.end()
                return True
        elif in_remark and not (own or file[4] or file[2].startswith("0")):
            return False
        self.ids.append(id)
        self._at = file.end()
        return True

    def _note_mentions(self, remark: str) -> None:
        for found in _MENTION.finditer(remark):
            before = remark[max(0, found.start() - 12) : found.start()]
            if _is_marked(found) or re.search(r"(?:^|\b(?:or|after|needs|requires|with|also|on)) ?$", before):
                id = ticket_id(found[2])
                self.mentioned += [id] if id in self._directory or found[1] else []


def _is_marked(number: re.Match[str]) -> bool:
    """`#3`, `Task 3` and `03` can only be tickets; `3` could be anything."""
    return bool(number[1] or re.match(r"0\d", number[2]))


def _plain(text: str) -> str:
    """Folded, with each link as what it points to, and without markup or remarks in brackets."""
    text = _LINK.sub(_link_target, _fold(text)).replace("\0", "")
    text = _ISSUE_URL.sub(r"#\1", re.sub(r"[`*\"“”«»\[\]<]|(?<!-)>|\\(?=\W)|(?<!\w)_+|_+(?!\w)", "", text))
    kept: list[str] = []
    for _ in range(3):  # brackets within brackets
        text = _BRACKETS.sub(lambda found: _bracketed(found[1], kept), text)
    text = re.sub("\0(\\d+)\0", lambda found: f" ({kept[int(found[1])]})", text)
    return re.sub(r"^[^\w#./~(-]+", "", " ".join(text.split()))


def _bracketed(inner: str, kept: list[str]) -> str:
    if re.match(rf"(?:and|also|plus) (?:needs |requires )?{_MARK}\d", inner):
        return f", {inner}"
    if _REFERENCE.fullmatch(inner):  # as in `the schema work (#3)`
        kept.append(inner)
        return f"\0{len(kept) - 1}\0"
    return ""


def _link_target(link: re.Match[str]) -> str:
    target = _fold(unquote(link[2])).replace(" ", "-")
    file = _FILE.fullmatch(target)
    return target if _ISSUE_URL.match(target) or (file and file[4]) else link[1]
