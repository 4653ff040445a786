"""Show the links from requirements to tests as a Mermaid diagram."""

from kyro.domain.model import Json
from kyro.views.link_words import (
    RESULTS,
    line_of,
    story_titles,
)
from kyro.views.mermaid import Flowchart


def chart_of(chains: list[Json]) -> Flowchart:
    chart = Flowchart()
    for chain in chains:
        _draw(chart, chain, f"{chain['scope']} " if len(chains) > 1 else "")
    return chart


def _draw(chart: Flowchart, chain: Json, prefix: str) -> None:
    """Add one scope's records and links to the chart. Ids get `prefix`, while files and checks are shared by scopes."""
    faulty = {gap["subject"] for gap in chain["gaps"]}
    for family, shape in {
        "requirements": "round",
        "scenarios": "round",
        "tasks": "box",
        "decisions": "hexagon",
    }.items():
        for record in chain[family]:
            key = record.get("key", record["id"])
            chart.node((prefix, family, key), prefix + line_of(record), shape, "gap" if key in faulty else None)
    for key, title in story_titles(chain).items():
        chart.node((prefix, "stories", key), prefix + title, "round")
    for scenario in chain["scenarios"]:
        chart.edge((prefix, "requirements", scenario["requirement"]), (prefix, "scenarios", scenario["id"]))
    for task in chain["tasks"]:
        hub = (prefix, "tasks", task["key"])
        chart.edge((prefix, "stories", task["story"]), hub, "-.->")
        for family, arrow in {"scenarios": "-->", "decisions": "-.->"}.items():
            for name in task[family]:
                chart.edge((prefix, family, name), hub, arrow)
        for named in task["namedTests"]:
            chart.node(("test", named["test"]), named["test"], "framed")
            chart.edge(hub, ("test", named["test"]), "-->" if named["failedBefore"] else "-.->")
        for link in RESULTS:
            shape = "framed" if link in ("testFiles", "checks") else "slanted"
            for name in task[link]:
                chart.node((shape, name), name, shape)
                chart.edge(hub, (shape, name), "-.->" if link == "plannedFiles" else "-->")
