"""The dependency graph: task ids, each with the ids that it waits for."""

from collections.abc import Collection, Mapping, Sequence
from graphlib import TopologicalSorter

Graph = Mapping[str, Sequence[str]]


def cycles(graph: Graph) -> list[list[str]]:
    """Find the cycles, each as [a, b, a]. Removing the last edge of each leaves the graph without any."""
    if _runs_forward(graph):
        return []
    found: list[list[str]] = []
    finished: set[str] = set()
    for root in graph:
        path = {} if root in finished else {root: iter(graph[root])}
        while path:
            node = next(reversed(path))
            following = next(path[node], None)
            if following is None:
                finished.add(node)
                path.popitem()
            elif following in path:
                names = list(path)
                found.append([*names[names.index(following) :], following])
            elif following in graph and following not in finished:
                path[following] = iter(graph[following])
    return found


def _runs_forward(graph: Graph) -> bool:
    """Return whether each node is listed after all that it waits for. Most plans are, and then have no cycle."""
    ahead = set(graph)
    for node, awaited in graph.items():
        if not ahead.isdisjoint(awaited):
            return False
        ahead.remove(node)
    return True


def without_loops(graph: Graph) -> dict[str, list[str]]:
    """Return the graph in dependency order, without the edges that close a cycle or name an unknown node."""
    closing = {(loop[-2], loop[-1]) for loop in cycles(graph)}
    kept = {node: [name for name in graph[node] if name in graph and (node, name) not in closing] for node in graph}
    return {node: kept[node] for node in TopologicalSorter(kept).static_order()}


def layers(graph: Graph) -> dict[str, int]:
    """Return each node's depth: 0 if it waits for nothing, else one more than the deepest node that it waits for."""
    depth: dict[str, int] = {}
    for node, earlier in without_loops(graph).items():
        depth[node] = max((depth[name] + 1 for name in earlier), default=0)
    return depth


def critical_path(graph: Graph, finished: Collection[str]) -> list[str]:
    """Return the path with the most unfinished nodes, and among those the longest, from its first node on."""
    weight: dict[str, tuple[int, int]] = {}
    previous: dict[str, str | None] = {}
    for node, earlier in without_loops(graph).items():
        previous[node] = heaviest = max(earlier, key=weight.__getitem__, default=None)
        unfinished, length = (0, 0) if heaviest is None else weight[heaviest]
        weight[node] = (unfinished + (node not in finished), length + 1)
    path = []
    step = max(graph, key=weight.__getitem__, default=None)
    while step is not None:
        path.append(step)
        step = previous[step]
    return path[::-1]
