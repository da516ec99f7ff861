import pytest
from hypothesis import given
from hypothesis import strategies as st

from seats.text import printable
from widgets import markdown as module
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


def test_a_long_text_is_parsed_as_it_is_shown_and_reads_the_same(monkeypatch):
    fences = "````md\n```\n# inside\n```\n````\n\n~~~\n## inside\n~~~\n\n```not a `fence`\n\n"
    text = "".join(f"## Task {n}\n\n- [ ] One\n\n{fences}" for n in range(20))

    def shown(blocks):
        return [row for block in blocks for row in block.rows(60)]

    whole, parsed, parse = shown(markdown(text, printable)), [], module._PARSER.parse
    monkeypatch.setattr(module, "_WHOLE", 100)
    monkeypatch.setattr(module, "_PART", 1)
    monkeypatch.setattr(module._PARSER, "parse", lambda part: parsed.append(part) or parse(part))
    blocks = markdown(text, printable)
    assert shown(blocks[:1]) and len(parsed) == 1
    assert list(map(plain, shown(blocks))) == list(map(plain, whole)) and len(parsed) == 20
