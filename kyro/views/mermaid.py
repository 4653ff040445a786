"""Build Mermaid flowcharts, escaping users' text so that it is not read as syntax."""

import re
from collections.abc import Hashable

from kyro.domain.text import shorten

# Mermaid's defaults for maxEdges and maxTextSize, which a diagram cannot raise for itself.
MAX_EDGES, MAX_CHARACTERS = 500, 50_000
LABEL_LENGTH = 70
# Even inside quotes, Mermaid takes "direction TB" for a statement and "www." for a link.
ACTIVE = r"[^\w ,./-]|_|(?<=direction) |(?<=www)\.|^-|\.(?= )"
SHAPES = {"box": "[{}]", "round": "([{}])", "hexagon": "{{{{{}}}}}", "slanted": "[/{}/]", "framed": "[[{}]]"}
STYLES = {"gap": "stroke:#d1242f,stroke-width:2px,stroke-dasharray:4", "critical": "stroke:#bc4c00,stroke-width:3px"}


def label(words: str) -> str:
    return '"' + re.sub(ACTIVE, lambda match: f"#{ord(match[0])};", shorten(words, LABEL_LENGTH) or "?") + '"'


class Flowchart:
    """Builds a Mermaid flowchart. Nodes are numbered, since an id of the user's could be a keyword such as `end`."""

    def __init__(self) -> None:
        self._names: dict[Hashable, str] = {}
        self._nodes: list[str] = []
        self._edges: dict[tuple[Hashable, Hashable], str] = {}
        self._styled: dict[str, list[str]] = {}

    def node(self, key: Hashable, words: str, shape: str = "box", style: str | None = None) -> None:
        if key in self._names:
            return
        name = self._names[key] = f"n{len(self._names)}"
        self._nodes.append(name + SHAPES[shape].format(label(words)))
        if style:
            self._styled.setdefault(style, []).append(name)

    def edge(self, start: Hashable, end: Hashable, arrow: str = "-->") -> None:
        """Add an edge, which is drawn only if both its ends are added as nodes."""
        self._edges[start, end] = arrow

    def render(self) -> str:
        names = self._names
        edges = [f"{names[a]} {arrow} {names[b]}" for (a, b), arrow in self._edges.items() if a in names and b in names]
        lines = self._nodes + edges
        for style, members in self._styled.items():
            lines += [f"classDef {style} {STYLES[style]}", f"class {','.join(members)} {style}"]
        chart = "\n  ".join(["flowchart LR", *lines])
        if len(edges) > MAX_EDGES or len(chart) > MAX_CHARACTERS:
            return f"%% To draw this, raise Mermaid's maxEdges and maxTextSize.\n{chart}"
        return chart
