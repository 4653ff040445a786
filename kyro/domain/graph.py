"""The dependency graph: task ids, each with the ids that it waits for."""

from collections.abc import Mapping, Sequence

Graph = Mapping[str, Sequence[str]]


def cycles(graph: Graph) -> list[list[str]]:
    """Loops as [a, b, a]. Removing the last edge of each leaves the graph without any."""
    found: list[list[str]] = []
    finished: set[str] = set()
    for root in graph:
        path = {} if root in finished else {root: iter(graph[root])}
        while path:
            node = next(reversed(path))
            following = next(path[node], None)
            if following is None:
                finished.add(node)
                del path[node]
            elif following in path:
                names = list(path)
                found.append([*names[names.index(following) :], following])
            elif following in graph and following not in finished:
                path[following] = iter(graph[following])
    return found
