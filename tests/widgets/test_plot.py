from hypothesis import given
from hypothesis import strategies as st

from widgets.plot import Bar, Bars, Beside, Figure, Figures, Grid, Series, Titled
from widgets.text import cells, plain

words = st.text("ab 多", max_size=30)
bars = st.builds(Bar, words, st.one_of(st.just(0), st.floats(1e-6, 1e9)), st.text("$1.?", max_size=12))


def drawn(plot, room):
    return [plain(row).rstrip() for row in plot.rows(room)]


def test_bars_share_one_scale_and_only_zero_is_blank():
    plot = Bars([Bar("a", 8, "8"), Bar("b", 4, "4"), Bar("c", 0.001, "~"), Bar("d", 0, "0")])
    assert drawn(plot, 15) == ["a  8 ▇▇▇▇▇▇▇▇▇▇", "b  4 ▇▇▇▇▇", "c  ~ ▏", "d  0"]


def test_a_series_keeps_the_latest_and_marks_what_is_unknown():
    points = [Bar(label, value, str(value)) for label, value in zip("abcde", (9, 4, 0, 1, 2), strict=True)]
    plot = Series(points, unsure=[False, False, True, False, False], height=2)
    assert drawn(plot, 7) == ["4 │█", "  │█ ▄█", "  └─?──", "   b  e"]


def test_a_narrow_grid_loses_no_column():
    grid = Grid(["WHO", "ONE", "TWO", "SIX"], [["me", "1", "2", "6"]])
    assert drawn(grid, 13) == ["WHO  ONE  TWO", "me     1    2", "", "WHO  SIX", "me     6"]


@given(st.lists(bars, min_size=1, max_size=30), st.integers(2, 200))
def test_no_plot_is_wider_than_its_room(some, room):
    figures = Figures([Figure(bar.text, bar.text) for bar in some])
    grid = Grid(["A", "B"], [[bar.label, bar.text] for bar in some])
    for plot in (Bars(some), Series(some), figures, grid, Beside([Titled("T", Bars(some)), Series(some)])):
        assert all(cells(row) <= room for row in plot.rows(room))
