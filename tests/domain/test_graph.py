"""Nodes are letters here, so "bc" is the list of b and c."""

import pytest

from kyro.domain.plan.graph import critical_path, cycles, layers, without_loops

FORKED = {"a": "", "b": "a", "c": "b", "x": "", "y": "x"}


@pytest.mark.parametrize(
    ("graph", "loops"),
    [
        ({}, []),
        (FORKED, []),
        ({"d": "bc", "b": "a", "c": "a", "a": "?"}, []),
        ({"a": "a"}, ["aa"]),
        ({"x": "a", "a": "b", "b": "c", "c": "a"}, ["abca"]),
        ({"a": "b", "b": "ac", "c": "b"}, ["aba", "bcb"]),
    ],
    ids=["empty", "in order", "diamond listed backwards", "self", "way into a loop", "two loops"],
)
def test_each_loop_is_found_once_and_nothing_else_is(graph, loops):
    assert cycles(graph) == [list(loop) for loop in loops]


def test_a_loop_longer_than_the_stack_is_found():
    graph = {str(n): [str((n + 1) % 5000)] for n in range(5000)}
    assert cycles(graph) == [[*graph, "0"]]


def test_without_its_closing_and_dangling_edges_a_graph_is_in_working_order():
    assert list(without_loops({"a": "b?", "b": "c", "c": "a"}).items()) == [("c", []), ("b", ["c"]), ("a", ["b"])]


@pytest.mark.parametrize(
    ("graph", "depths"),
    [({"c": "ab", "b": "a", "a": ""}, {"a": 0, "b": 1, "c": 2}), ({"a": "b", "b": "a"}, {"a": 1, "b": 0})],
)
def test_a_node_lies_one_layer_below_the_deepest_that_it_waits_for(graph, depths):
    assert layers(graph) == depths


@pytest.mark.parametrize(
    ("graph", "finished", "path"),
    [
        ({}, "", ""),
        (FORKED, "", "abc"),
        (FORKED, "ab", "xy"),
        (FORKED, "a", "abc"),
        (FORKED | {"z": "cy"}, "ab", "xyz"),
    ],
)
def test_the_critical_path_has_the_most_unfinished_nodes_and_then_the_most_nodes(graph, finished, path):
    assert critical_path(graph, finished) == list(path)
