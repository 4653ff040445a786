"""Coordinates for the two drawings: the dependency graph and the burn-up."""

import math
from collections import defaultdict
from datetime import datetime, timedelta

from kyro.domain.links.chain import grouped
from kyro.domain.model import Json

NODE_WIDTH, NODE_HEIGHT, COLUMN, ROW, MARGIN = 204, 50, 248, 64, 16
CHART_WIDTH, CHART_HEIGHT, TICKS = 1000, 240, 4


def graph_layout(graph: Json) -> Json:
    """Lay out the graph with a column for each layer, keeping each task near the row of those that it waits for."""
    waits = grouped(graph["edges"], "to")
    rows: dict[str, int] = {}
    layers = defaultdict(list)
    for node in graph["nodes"]:
        layers[node["layer"]].append(node)

    def wanted_row(node: Json) -> int:
        return min((rows[edge["from"]] for edge in waits[node["id"]] if edge["from"] in rows), default=0)

    for layer in sorted(layers):
        free = 0
        for node in sorted(layers[layer], key=wanted_row):
            rows[node["id"]] = max(free, wanted_row(node))
            free = rows[node["id"]] + 1
    nodes = {
        node["id"]: node | {"x": MARGIN + node["layer"] * COLUMN, "y": MARGIN + rows[node["id"]] * ROW}
        for node in graph["nodes"]
    }
    return {
        "nodes": nodes,
        "edges": [edge | {"path": _curve(nodes[edge["from"]], nodes[edge["to"]])} for edge in graph["edges"]],
        "waits_for": waits,
        "needed_by": grouped(graph["edges"], "from"),
        "box": {"width": NODE_WIDTH, "height": NODE_HEIGHT},
        "width": max(layers, default=0) * COLUMN + NODE_WIDTH + 2 * MARGIN,
        "height": max(rows.values(), default=0) * ROW + NODE_HEIGHT + 2 * MARGIN,
    }


def _curve(earlier: Json, later: Json) -> str:
    x1, y1 = earlier["x"] + NODE_WIDTH, earlier["y"] + NODE_HEIGHT // 2
    x2, y2 = later["x"], later["y"] + NODE_HEIGHT // 2
    bend = (COLUMN - NODE_WIDTH) // 2
    return f"M{x1} {y1}C{x1 + bend} {y1} {x2 - bend} {y2} {x2} {y2}"


def burn_up_chart(points: list[Json]) -> Json | None:
    if not points:
        return None
    moments = [datetime.fromisoformat(point["at"]) for point in points]
    # The margin on the right keeps the last step in sight.
    span = max(moments[-1] - moments[0], timedelta(minutes=TICKS)) * 1.03
    top = math.ceil(points[-1]["planned"] / TICKS) * TICKS

    def steps(count: str) -> str:
        path = f"M0 {CHART_HEIGHT}"
        for moment, point in zip(moments, points, strict=True):
            path += f"H{(moment - moments[0]) / span * CHART_WIDTH:.1f}V{(1 - point[count] / top) * CHART_HEIGHT:.1f}"
        return f"{path}H{CHART_WIDTH}"

    spelling = "%b %d" if span > timedelta(days=TICKS) else "%b %d, %H:%M"
    return {
        "width": CHART_WIDTH,
        "height": CHART_HEIGHT,
        "lines": {count: steps(count) for count in ("planned", "passed", "proven")},
        "counts": [top * tick // TICKS for tick in range(TICKS, -1, -1)],
        "times": [(moments[0] + span * tick / 2).strftime(spelling) for tick in range(3)],
        "latest": points[-1],
    }
