"""Where one name is defined and used."""

import re
from typing import NamedTuple

from alf_tui.codemap import terms
from alf_tui.codemap.facts import Definition
from alf_tui.codemap.view import View


class Symbol(NamedTuple):
    definitions: list[tuple[str, Definition]]  # each with its file
    references: list[tuple[str, int]]


def find(view: View, symbol: str) -> Symbol:
    """`Class.name` and `module.name` narrow the definitions. References go by the name alone."""
    *outer, name = re.split(r"\.|::", symbol.strip().removesuffix("()"))
    if not re.fullmatch(r"[\w$#]+", name):
        return Symbol([], [])
    definitions = [
        (file.path, each)
        for file in view.having([terms.term(terms.DEFINES, name)])
        for each in view.definitions(file)
        if each.name == name and each.kind != "impl"
        if not outer or outer[-1] in (each.owner, *file.path.rpartition(".")[0].split("/"))
    ]
    if outer and not definitions:
        return Symbol([], [])
    users = view.having([terms.term(terms.USES, name)])
    references = {(file.path, abs(line)) for file in users for line in view.uses(file, name)}
    return Symbol(sorted(definitions, key=lambda found: (found[0], found[1].line)), sorted(references))
