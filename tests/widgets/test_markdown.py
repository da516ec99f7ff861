import pytest
from hypothesis import given
from hypothesis import strategies as st

from seats.text import printable
from widgets.markdown import markdown
from widgets.text import plain

PIECES = [
    "\n",
    "\n\n",
    "# ",
    "- ",
    "1. ",
    "> ",
    "```",
    "py",
    "|a|b|\n|-|-|\n",
    "|",
    "**",
    "[ ] ",
    "[x](y)",
    "    ",
    "\t",
]
PIECES += ["&#27;", "&#13;", "\x1b[2J", "漢", "![", "]: ", "[", "---", "`", "<b>"]


def shown(text, room=60):
    return [plain(row) for block in markdown(text, printable) for row in block.rows(room)]


@pytest.mark.parametrize(
    "text",
    [
        "<!-- secret -->",
        "[a](http://secret)",
        "![secret](a.png)",
        "[a]: http://secret",
        "<p hidden>secret</p>",
        "```secret\nx\n```",
    ],
)
def test_nothing_that_an_agent_would_read_is_hidden(text):
    assert "secret" in "".join(shown(text))


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_renders_with_no_control_character(text):
    assert all(row.isprintable() for row in shown(text))


def test_a_table_wraps_to_fit():
    rows = shown("| a | b |\n|-|-|\n| one two three four five six | seven |", 20)
    assert max(map(len, rows)) <= 20
    assert set(" ".join(rows).split()) >= {"one", "six", "seven"}
