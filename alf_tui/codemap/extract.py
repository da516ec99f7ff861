"""From a file's bytes to its facts. Only a parser's own process imports this."""

import importlib
import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import tree_sitter
from tree_sitter import Node

from alf_tui.codemap import terms
from alf_tui.codemap.facts import Definition, Parsed
from alf_tui.codemap.imports import modules
from alf_tui.codemap.languages import LANGUAGES

# The captures of queries/*.scm that define a name. Where two take the same name, the later one holds.
_KINDS = ("variable", "type", "module", "impl", "class", "function")
_AROUND_NAME = {"pattern_list", "member_expression", "type"}
_DECORATORS = {"decorator", "attribute_item"}
_GENERATED = re.compile(
    rb"(?m)^[ \t]*(?://|#|/?\*).{0,200}?(?:@generated\b|(?i:generated\b.{0,200}\bdo not edit))"
)
_TYPE_NAME = re.compile(r"(\w+)\W*$")
_PADDING = re.compile(r"(?<=\() |,? (?=\))")  # left by a signature of several lines
_SIGNATURE = 140  # characters
_DOT, _COLON = b".:"


@cache
def grammar(name: str) -> tuple[tree_sitter.Parser, tree_sitter.Query]:
    language = LANGUAGES[name]
    loaded = tree_sitter.Language(getattr(importlib.import_module(language.wheel), language.grammar)())
    files = (Path(__file__).with_name("queries") / f"{query}.scm" for query in language.queries)
    return tree_sitter.Parser(loaded), tree_sitter.Query(loaded, "".join(map(Path.read_text, files)))


def extract(language: str, source: bytes) -> Parsed:
    if why := _unfit(source):
        return Parsed(why)
    source = source.decode("utf-8-sig", "replace").encode()
    parser, query = grammar(language)
    found = tree_sitter.QueryCursor(query).captures(parser.parse(source).root_node)
    imported = {node.start_byte for node in found.get("imported", ())}
    named = {
        node.start_byte: (node, kind)
        for kind in _KINDS
        for node in found.get(kind, ())
        if node.start_byte not in imported and node.end_byte > node.start_byte
    }
    definitions = list(_definitions(source, [named[at] for at in sorted(named)]))
    unused = {at for at, (_, kind) in named.items() if kind != "impl"}
    uses = _uses(source, found.get("use", []), unused.union(n.start_byte for n in found.get("label", ())))
    imports: dict[str, int] = {}
    for node in sorted(found.get("import", ()), key=lambda node: node.start_byte):
        for module in modules(LANGUAGES[language].family, _text(source, node)):
            imports.setdefault(module, node.start_point[0] + 1)
    index = {terms.term(terms.USES, name) for name in uses}
    index.update(terms.term(terms.IMPORTS, module.rpartition("/")[2].strip(".")) for module in imports)
    for each in definitions:
        index.add(terms.term(terms.DEFINES, each.name))
        index.update(terms.WORD + word for word in each.words.split())
    return Parsed("", len(definitions), _json(definitions), _json(uses), _json(imports), " ".join(index))


def _unfit(source: bytes) -> str:
    if b"\0" in source[:8000]:
        return "binary"
    if len(source) > 2000 + 300 * source.count(b"\n"):
        return "minified"
    return "generated" if _GENERATED.search(source[:1500]) else ""


def _definitions(source: bytes, named: list[tuple[Node, str]]) -> Iterator[Definition]:
    around: list[tuple[int, int, Definition]] = []
    for node, kind in named:
        whole = node.parent or node
        while whole.type in _AROUND_NAME and whole.parent:
            whole = whole.parent
        start, end = whole.start_byte, whole.end_byte
        while around and (around[-1][1] <= node.start_byte or around[-1][0] == start):
            around.pop()
        outer = around[-1][2] if around else None
        name, owner = _text(source, node), outer.name if outer else ""
        if kind == "impl":
            name = _type_name(name)
        if receiver := whole.child_by_field_name("receiver"):
            owner, kind = _type_name(_text(source, receiver)), "method"
        elif outer and outer.kind in ("function", "method", "local"):
            kind = "local"
        elif outer and outer.kind != "module":
            kind = {"function": "method", "variable": "field"}.get(kind, kind)
        first = whole
        while (before := first.prev_named_sibling) and before.type in _DECORATORS:
            first = before
        head = _head(source, node, whole)
        definition = Definition(
            name,
            kind,
            line=node.start_point[0] + 1,
            first=first.start_point[0] + 1,
            last=whole.end_point[0] + 1,
            owner=owner,
            depth=len(around),
            indent=len(head) - len(head.lstrip()),
            signature=_PADDING.sub("", " ".join(head.split())).rstrip(" :={;,")[:_SIGNATURE],
            words="" if kind == "local" else " ".join(terms.words(name)),
        )
        around.append((start, end, definition))
        yield definition


def _head(source: bytes, name: Node, whole: Node) -> str:
    """From the start of the name's line to its body or value."""
    value = whole.child_by_field_name("value") or whole.child_by_field_name("right")
    rest = whole.child_by_field_name("body") or (value and value.child_by_field_name("body")) or value
    start = max(name.start_byte - name.start_point[1], name.start_byte - _SIGNATURE)
    if rest is None:
        return source[start : whole.end_byte].partition(b"\n")[0].decode(errors="replace")
    while (before := rest.prev_sibling) and before.is_extra:  # a comment
        rest = before
    return source[start : min(rest.start_byte, start + 4 * _SIGNATURE)].decode(errors="replace")


def _uses(source: bytes, nodes: list[Node], unused: set[int]) -> dict[str, list[int]]:
    lines: dict[bytes, set[int]] = {}
    for node in nodes:
        start, end = node.byte_range
        if start not in unused and end > start:
            line, before = node.start_point[0] + 1, source[start - 1] if start > 1 else 0
            twice = before == source[start - 2] if before else False
            member = (before == _DOT and not twice) or (before == _COLON and twice)
            lines.setdefault(source[start:end], set()).add(-line if member else line)
    return {name.decode(errors="replace"): sorted(found, key=abs) for name, found in lines.items()}


def _type_name(text: str) -> str:
    """`Tree` from `(t *Tree[K])` or `a::Tree<K>`."""
    found = _TYPE_NAME.search(re.split(r"[<\[]", text[:200])[0])
    return found[1] if found else ""


def _text(source: bytes, node: Node) -> str:
    return source[node.start_byte : node.end_byte].decode(errors="replace")


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
