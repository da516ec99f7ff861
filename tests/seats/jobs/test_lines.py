from hypothesis import given
from hypothesis import strategies as st

from seats.jobs.lines import Lines


@given(st.text("ab\n\r漢"), st.integers(1, 7))
def test_lines_do_not_depend_on_where_the_chunks_end(text, size):
    data, lines = text.encode(), Lines(1000)
    chunks = [data[at : at + size] for at in range(0, len(data), size)]
    found = [line for chunk in [*chunks, b""] for line in lines.feed(chunk)]
    assert found == (text.removesuffix("\n").split("\n") if text else [])


def test_an_endless_line_is_cut_and_the_next_is_whole():
    lines = Lines(10)
    assert [line for _ in range(100) for line in lines.feed(b"x" * 7)] == []
    assert lines.feed(b"\nnext\n") == ["x" * 10, "next"]
