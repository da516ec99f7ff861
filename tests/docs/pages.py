"""The manual's pages, as Markdown's own parser reads them."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt

from tests.support.machine import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


@dataclass(frozen=True)
class Block:
    page: Path
    line: int
    language: str
    text: str
    lead: str  # the paragraph before it

    def __str__(self):
        return f"{self.page.name}:{self.line}"


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def spans(page, kind):
    return [child for token in tokens(page) for child in token.children or () if child.type == kind]


def blocks(*languages, pages=PAGES):
    return [
        Block(page, token.map[0] + 1, token.info, token.content, tokens(page)[index - 2].content)
        for page in pages
        for index, token in enumerate(tokens(page))
        if token.type == "fence" and token.info in languages
    ]
