import subprocess
import sys

from hypothesis import given
from hypothesis import strategies as st

from alf_tui.tickets.graph import chain_lengths, cycles

KEYS = st.sampled_from("abcdefg")
GRAPHS = st.dictionaries(KEYS, st.lists(KEYS, max_size=3))


def reachable(graph, key):
    found, rest = set(), list(graph[key])
    while rest:
        if (other := rest.pop()) not in found:
            found.add(other)
            rest += graph.get(other, [])
    return found


def test_the_longest_chain_behind_a_key_counts():
    graph = {"a": ["gone"], "b": ["a"], "c": ["a", "b"], "d": ["a"], "e": []}
    assert chain_lengths(graph) == {"a": 2, "b": 1, "c": 0, "d": 0, "e": 0}


def test_long_chains_and_rings_need_no_recursion():
    chain = {str(n): [str(n + 1)] for n in range(5000)}
    assert chain_lengths(chain)["4999"] == 4999
    assert [len(ring) for ring in cycles(chain | {"5000": ["0"]})] == [5001]


@given(GRAPHS)
def test_a_key_is_in_a_cycle_exactly_when_it_waits_for_itself(graph):
    assert {key for ring in cycles(graph) for key in ring} == {k for k in graph if k in reachable(graph, k)}


@given(GRAPHS)
def test_a_blocker_outside_a_cycle_has_the_longer_chain(graph):
    lengths = chain_lengths(graph)
    assert lengths.keys() == graph.keys()
    for key in graph:
        for blocker in graph.keys() & graph[key]:
            assert lengths[blocker] > lengths[key] or key in reachable(graph, blocker)


def test_the_board_can_import_it_without_the_parser():
    code = "import sys, alf_tui.tickets.graph; sys.exit('markdown_it' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
