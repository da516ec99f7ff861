from hypothesis import given
from hypothesis import strategies as st

from widgets.graph import NODE, graph

names = st.sampled_from("abcdefg")


def test_a_diamond():
    drawn = graph({"1": [], "2": ["1"], "3": ["1"], "4": ["2", "3"]})
    assert [(line.drawing, line.node) for line in drawn] == [
        ("●", "1"),
        ("├─●", "2"),
        ("● │", "3"),
        ("●─╯", "4"),
    ]


def test_a_node_with_no_blocker_does_not_hang_from_a_chain():
    assert [line.node for line in graph({"1": [], "2": ["1"], "3": []})] == ["1", "2", None, "3"]


@given(st.dictionaries(names, st.lists(names, max_size=3)))
def test_every_node_is_drawn_once_whatever_cycles_there_are(blockers):
    drawn = [line for line in graph(blockers) if line.node]
    assert sorted(line.node for line in drawn) == sorted(blockers)
    assert all(line.drawing.count(NODE) == 1 for line in drawn)


def test_a_graph_too_wide_to_read_is_listed():
    blockers = {str(number): [] for number in range(40)}
    assert {line.drawing for line in graph({**blockers, "last": list(blockers)})} == {NODE}


def test_a_long_chain_given_backwards_is_drawn_blockers_first():
    chain = {str(number): [str(number - 1)] for number in range(3000, 0, -1)}
    assert [line.node for line in graph(chain)] == list(reversed(chain))
