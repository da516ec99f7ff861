import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from alf_tui.forges import markup

PIECES = [
    "<b>",
    "[a](b)",
    "![a](b)",
    "`",
    "```",
    "~~~",
    "\\",
    "# ",
    "\n",
    "---",
    "===",
    "> ",
    "- ",
    " ",
    "x",
    "<!--",
]
HARMFUL = {"html_block", "html_inline", "link_open", "image", "fence", "hr", "heading_open"}
text = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


def kinds(markdown):
    return [each.type for token in MarkdownIt().parse(markdown) for each in (token, *(token.children or ()))]


@settings(max_examples=1000)
@given(text)
@example("a\n=")
def test_outside_text_makes_no_structure_and_hides_nothing_after_it(outside):
    for shown in (markup.block(outside), f"- {markup.inline(outside)}", f"a {markup.code(f'x{outside}')}"):
        found = kinds(f"{shown}\n\n## Checks\n")
        assert [kind for kind in found if kind in HARMFUL] == ["heading_open"] and found[
            -1
        ] == "heading_close"


def test_ordinary_prose_is_left_alone():
    prose = "Adds `parse[T](x) -> a<b`, in **two** steps:\n\n- read_rows()\n- 2 + 2, for #3"
    assert markup.block(prose) == prose


@pytest.mark.parametrize(
    "live",
    [
        *("@ada", "(@org/team)", "_@ada_", "&#64;ada", "Fixes #3", "closed: #3", "**resolves** acme/shop#3"),
        *("fix GH-3", "Closes https://example.com/a/b/issues/3", "closes [it](x)", "<!-- alf:note -->"),
    ],
)
def test_live_text_is_broken_once_and_reads_the_same(live):
    defused = markup.defuse(f"So {live}.")
    assert live not in defused
    assert defused.replace("\u2060", "") == f"So {live}."
    assert markup.defuse(defused) == defused


@pytest.mark.parametrize("text", ["ada@example.com", "a @ b", "Fix the parser, as in #3", "prefixes #3"])
def test_harmless_text_is_not_defused(text):
    assert markup.defuse(text) == text
