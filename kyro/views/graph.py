"""A sprint's task dependencies."""

from itertools import groupby

from kyro.domain.links.chain import grouped
from kyro.domain.model import Json
from kyro.domain.text import counted, listing, shorten
from kyro.views import markdown
from kyro.views.mermaid import Flowchart

LONGEST_PATH_SHOWN = 30


def as_text(data: Json) -> str:
    waits = grouped(data["edges"], "to")
    lines = [_heading(data)]
    in_order = sorted(data["nodes"], key=lambda node: node["layer"])
    for layer, nodes in groupby(in_order, key=lambda node: node["layer"]):
        lines.append(f"Layer {layer}:")
        for node in nodes:
            earlier = [edge["from"] for edge in waits[node["id"]]]
            after = f" <- {listing(earlier)}" if earlier else ""
            lines.append(f"  {'*' if node['critical'] else ' '} {_line(node)}{after}")
    return "\n".join(lines + _notes(data))


def as_markdown(data: Json) -> str:
    notes = map(markdown.text, _notes(data))
    return "\n\n".join([f"## {markdown.text(_heading(data))}", f"```mermaid\n{as_mermaid(data)}\n```", *notes])


def as_mermaid(data: Json) -> str:
    chart = Flowchart()
    for node in data["nodes"]:
        chart.node(node["id"], _line(node), style="critical" if node["critical"] else None)
    for edge in data["edges"]:
        chart.edge(edge["from"], edge["to"], "==>" if edge["critical"] else "-->")
    return chart.render()


def _heading(data: Json) -> str:
    return f"{data['scope']}, sprint {data['sprint']['n']}: {data['sprint']['title']}"


def _line(node: Json) -> str:
    state = ", ".join(filter(None, (node["standing"], node["grade"])))
    return f"{node['id']} ({state}) {shorten(node['title'], 80)}"


def _notes(data: Json) -> list[str]:
    path = data["criticalPath"]
    shown = path if len(path) <= LONGEST_PATH_SHOWN else [*path[: LONGEST_PATH_SHOWN - 1], "...", path[-1]]
    size = f"{counted(len(path), 'task')}, {data['remaining']} to go"
    notes = [f"Critical path ({size}): {' > '.join(shown) or 'none'}"]
    faults = [f"Tasks wait for each other: {' > '.join(cycle)}" for cycle in data["cycles"]]
    faults += [f"{edge['to']} depends on unknown {edge['from']}" for edge in data["unknown"]]
    return notes + faults
