from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from widgets.field import Field
from widgets.text import cells, fit, plain, tail, wrap
from widgets.waterfall import axis, bar

PIECES = ["a", "word", " ", "[/x]", "漢", "字", "🎉", "e\u0301", "👩\u200d💻", "❤\ufe0f", "🇯🇵"]
texts = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
lines = st.lists(st.tuples(texts, st.sampled_from(["", "bold"])), max_size=4).map(tuple)


@given(lines, st.integers(0, 40), st.booleans())
def test_a_fitted_line_is_exactly_as_wide_as_asked(line, room, right):
    assert cells(fit(line, room, right=right)) == room


@given(lines, st.integers(4, 40))
def test_wrapping_loses_nothing_but_spaces(line, room):
    rows = wrap(line, room)
    assert all(cells(row) <= room for row in rows)
    assert "".join(map(plain, rows)).replace(" ", "") == plain(line).replace(" ", "")


@given(texts, st.integers(0, 20))
def test_a_tail_fits_and_is_the_end(text, room):
    assert cell_len(tail(text, room)) <= room
    assert text.endswith(tail(text, room).removeprefix("…"))


@given(st.floats(0, 1e6), st.floats(0, 1e6), st.floats(0, 1e6), st.integers(14, 100))
def test_a_bar_is_always_visible_and_in_bounds(start, length, whole, room):
    drawn = bar(start, length, whole, room, "")
    assert cells(drawn) == cells(axis(whole, room)) == room
    assert plain(drawn).strip()
    assert "…" not in plain(drawn)


def test_a_field_edits_as_readline_does():
    field = Field("use a float")
    for key in (
        "ctrl+w",
        "ctrl+left",
        "ctrl+k",
        *"Decimal",
        "home",
        "delete",
        "U",
        "left",
        "left",
        "backspace",
    ):
        field.press(key, key if len(key) == 1 else None)
    assert field.text == "Use Decimal"


def test_a_long_field_keeps_its_cursor_in_view():
    rows = Field("word " * 5000 + "end").rows(40)
    assert len(rows) <= 6
    assert "end" in plain(rows[-1])
