"""What a diff hints at, for the Reviewer and the draft. None of it blocks."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from alf_tui.gates.diff import FileChange, Line, is_code, is_test
from alf_tui.gates.secrets import redact
from seats.text import one_line

MAX_ITEMS = 20
_MAX_LINE = 500  # past this it is minified or data

_NAMED_TEST = re.compile(
    r"\s*+(?:(?:async )?def (test\w*)|func (?:\([^)]*\) )?((?:Test|Fuzz)\w*)\(|public void (test\w+)\("
    r"""|[xf]?(?:it|test)(?:\.\w+)*\(\s*(["'`])(.+?)\4)"""
)
_TEST_ATTRIBUTE = re.compile(r"\s*+(?:#\[(?:\w+::)?(?:rs)?test\b|@(?:Parameterized|Repeated)?Test\b)")
_FUNCTION = re.compile(r"\b(?:fn|void|fun) (\w+)")
_ASSERTION = re.compile(
    r"^\s*+assert\b|\bassert\w*+!?\s?[(.]|\.assert_\w+\(|\bexpect(?:\.\w+)?\((?<!\.expect\()|\.should\b"
    r"|\bpytest\.(?:raises|warns)\b|\bt\.(?:Error|Fatal|Fail)\w*\(|\brequire\.[A-Z]\w*\(|\bverify\("
)
_EMPTY_ASSERTION = re.compile(
    r"\s*+(?:assert (?:True|1)\b|(?:self\.)?assert(?:True|!)?\((?i:true)\)|expect\(true\))"
)
_SKIP = re.compile(
    r"\bpytest\.(?:mark\.)?(?:skip|skipif|xfail)\b|@(?:unittest\.)?(?:skip(?:If|Unless)?|expectedFailure)\b"
    r"|\.skipTest\(|\braise (?:unittest\.)?SkipTest"
    r"|\b(?:it|test|describe|suite)\.(?:skip|skipIf|todo|fixme|only)\b"
    r"|^\s*+(?:x(?:it|test|describe)|fdescribe)\(|\bt\.Skip(?:f|Now)?\(|#\[ignore\b|@(?:Disabled|Ignore)\b"
)
_COMMENT = re.compile(r"\s*+(?:#(?!\[)|//|/?\*)")
_STRING = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'""")
_TODO = re.compile(r"(?:#|//|/\*|<!--|^\s*+\*|--).*?(?<![`\w])(?:TODO|FIXME|XXX|HACK)\b(?![.`]\w|`)")
_STUB = re.compile(
    r"\braise NotImplementedError\b|\b(?:todo|unimplemented)!\(|\bNotImplementedException\b|\bTODO\("
    r"|\b(?:throw new \w+|panic!?)\("
    r"\s*[\"'`](?i:[^\"'`]*(?:not (?:yet )?implemented|unimplemented|todo))"
)
_MOCK = re.compile(
    r"\b(?:Magic|Async)?Mock\(|\b(?:mock|mocker)\.patch\b|(?:@|with )patch[.(]|\bmonkeypatch\.setattr\("
    r"|\b(?:jest|vi)\.(?:mock|fn|spyOn)\(|\bsinon\.(?:stub|mock)\(|\bMockito\.mock\(|= mock\("
    r"|@Mock(?:Bean)?\b|\bgomock\.New|#\[automock|\bmock! ?\{"
)


@dataclass
class _Test:
    """A test whose first line the diff adds or removes, with those of its lines that went with it."""

    name: str
    number: int
    body: list[Line] = field(default_factory=list)


def weakened_tests(changes: Sequence[FileChange]) -> list[str]:
    """Tests that were deleted or skipped, and those that lost assertions."""
    code = [c for c in changes if is_code(c.old_path) and _may_hold_tests(c.old_path)]
    arrivals = [(c.path, test) for c in changes if is_code(c.path) for test in _tests(c.added)]
    names = Counter(test.name for _, test in arrivals)
    departures = {test.name for change in code for test in _tests(change.removed)}
    # A test under a new name may be an old one: it took its place, or it has its lines.
    new_names = [(path, test) for path, test in arrivals if test.name not in departures]
    spare = Counter(_tidy(line) for c in changes for line in c.added if _is_assertion(line))
    items = []
    for change in code:
        if not (is_code(change.path) and _may_hold_tests(change.path)):
            items.append(_item(change.path, 1, f"moved out of the tests, from {change.old_path}"))
        deleted = []
        for test in _tests(change.removed):
            if names[test.name]:
                names[test.name] -= 1
            elif not _was_renamed(test, change, new_names):
                deleted.append(test)
        if len(deleted) > 3:
            items.append(_item(change.old_path, deleted[0].number, f"{len(deleted)} tests deleted"))
        else:
            items += [_item(change.old_path, test.number, f"test deleted: {test.name}") for test in deleted]
        items += _lost_assertions(change, {line.number for test in deleted for line in test.body}, spare)
    for change, line in _new_lines(changes):
        if _may_hold_tests(change.path) and _SKIP.search(_bare(line)):
            what = "other tests skipped" if re.search(r"\.only\b|fdescribe", line.text) else "test skipped"
            items.append(_item(change.path, line.number, f"{what}: {line.text}"))
    return _bounded(items)


def edited_checks(changes: Sequence[FileChange], commands: Mapping[str, str]) -> list[str]:
    """Changed files that a check's command names, or that define what it runs."""
    items = []
    for name, command in commands.items():
        words = {word.removeprefix("./") for word in re.findall(r"[\w./-]+", command)}
        words |= {"Makefile"} if "make" in words else set()
        for change in (change for change in changes if change.status != "added"):
            script = change.path == "package.json" and any(
                re.match(r'\s*"([\w:-]+)":', line.text) and line.text.split('"')[1] in words
                for line in change.removed
            )
            if script or (change.path in words and not is_test(change.path)):
                items.append(_item(change.path, 1, f"changed, and the check {name} runs it"))
    return items


def loose_ends(changes: Sequence[FileChange]) -> list[str]:
    """New TODOs, then stubs, then mocks, of which one a file is shown."""
    todos, stubs = [], []
    mocks: dict[str, list[Line]] = {}
    for change, line in _new_lines(changes):
        if _TODO.search(line.text) and _TODO.search(_STRING.sub('""', line.text)):
            todos.append(_item(change.path, line.number, f"new TODO: {line.text}"))
        elif _STUB.search(line.text) and _is_stub(change, line):
            stubs.append(_item(change.path, line.number, f"stub: {line.text}"))
        elif _MOCK.search(_bare(line)):
            mocks.setdefault(change.path, []).append(line)
    mocked = [
        _item(
            path, first.number, f"{f'{len(more) + 1} new mocks, first' if more else 'new mock'}: {first.text}"
        )
        for path, (first, *more) in sorted(mocks.items(), key=lambda item: is_test(item[0]))
    ]
    return _bounded(todos + stubs + mocked)


def _may_hold_tests(path: str) -> bool:
    return is_test(path) or path.endswith(".rs")  # Rust keeps them beside the code


def _tests(lines: Sequence[Line]) -> list[_Test]:
    tests: list[_Test] = []
    current, marked, previous = None, False, -1
    for line in lines:
        if line.number != previous + 1:
            current = None
        previous, text = line.number, line.text[:_MAX_LINE]
        marked = marked or bool(_TEST_ATTRIBUTE.match(text))
        if found := _NAMED_TEST.match(text) or (marked and _FUNCTION.search(text)):
            current, marked = _Test(found[found.lastindex or 0], line.number), False
            tests.append(current)
        if current:
            current.body.append(line)
    return tests


def _was_renamed(test: _Test, change: FileChange, new_names: list[tuple[str, _Test]]) -> bool:
    """If so, its successor is taken off `new_names`."""
    body = _substance(test)
    for n, (path, other) in enumerate(new_names[:500]):
        if body:
            same = 2 * sum(_tidy(line) in body for line in other.body[1:]) > len(body)
        else:  # only its first line changed
            same = path == change.path and not _substance(other)
        if same:
            del new_names[n]
            return True
    return False


def _substance(test: _Test) -> set[str]:
    return {text for line in test.body[1:] if len(text := _tidy(line)) > 4 and text[0] not in "@#"}


def _lost_assertions(change: FileChange, reported: set[int], spare: Counter[str]) -> Iterator[str]:
    """Hunk by hunk, so that a new test elsewhere in the file hides nothing. One that moved is not lost."""
    removed = {line.number: line for line in change.removed if _is_assertion(line)}
    if not removed:
        return
    added = {line.number for line in change.added if _is_assertion(line)}
    for hunk in re.finditer(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))?", change.patch, re.M):
        old, old_count, new, new_count = (int(number or 1) for number in hunk.groups())
        gone = [removed[n] for n in range(old, old + old_count) if n in removed and n not in reported]
        lost = []
        for line in gone:
            spare[_tidy(line)] -= 1
            lost += [line] if spare[_tidy(line)] < 0 else []
        count = min(len(lost), len(gone) - sum(n in added for n in range(new, new + new_count)))
        if count > 0:
            what = f"{count} assertions removed, first" if count > 1 else "assertion removed"
            yield _item(change.old_path, lost[0].number, f"{what}: {lost[0].text}")


def _is_assertion(line: Line) -> bool:
    return bool(_ASSERTION.search(_bare(line))) and not _EMPTY_ASSERTION.match(line.text)


def _is_stub(change: FileChange, line: Line) -> bool:
    """A method left for subclasses is not one, nor is refusing one case of several."""
    if is_test(change.path) or _COMMENT.match(line.text):
        return False
    if "NotImplementedError" not in line.text:
        return True
    at = bisect_left(change.added, line)
    above = [other.text for other in change.added[max(0, at - 12) : at] if other.number >= line.number - 12]
    guarded = bool(above) and re.match(r"\s*(?:if|elif|else|except|case)\b", above[-1])
    return not (guarded or re.search(r"(?i)abstract|subclass|overrid|support", " ".join([*above, line.text])))


def _new_lines(changes: Sequence[FileChange]) -> Iterator[tuple[FileChange, Line]]:
    """Added lines of code, less those that only moved."""
    code = [change for change in changes if is_code(change.path)]
    moved = Counter(_tidy(line) for change in code for line in change.removed)
    for change in code:
        for line in change.added:
            if moved[text := _tidy(line)]:
                moved[text] -= 1
            elif len(line.text) <= _MAX_LINE:
                yield change, line


def _tidy(line: Line) -> str:
    return "".join(line.text.split()).replace("'", '"')


def _bare(line: Line) -> str:
    """The line's code, without strings; nothing for a comment."""
    return "" if _COMMENT.match(line.text) else _STRING.sub('""', line.text[:_MAX_LINE])


def _item(path: str, number: int, text: str) -> str:
    return f"{one_line(path)}:{number} {one_line(redact(text), 110)}"


def _bounded(items: list[str]) -> list[str]:
    if len(items) <= MAX_ITEMS:
        return items
    return [*items[: MAX_ITEMS - 1], f"and {len(items) - MAX_ITEMS + 1} more"]
