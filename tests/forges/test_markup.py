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
