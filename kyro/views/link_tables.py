"""Show the links from requirements to tests as Markdown tables."""

from collections.abc import Iterator

from kyro.domain.links.chain import grouped
from kyro.domain.model import Json
from kyro.views import markdown
from kyro.views.link_words import (
    decision_labels,
    decisions_of,
    line_of,
    story_titles,
    task_findings,
    why_dropped,
)


def tables(chain: Json) -> list[str]:
    stories, labels = story_titles(chain), decision_labels(chain)
    tasks = [
        [
            line_of(task),
            stories.get(task["story"], ""),
            ", ".join(task["scenarios"]),
            ", ".join(decisions_of(task, labels)),
            ", ".join(task["files"] + [f"{path} (planned)" for path in task["plannedFiles"]]),
            ", ".join(task["testFiles"] + task["checks"]),
            "; ".join(task_findings(task)),
        ]
        for task in chain["tasks"]
    ]
    decisions = [
        [line_of(entry), entry["rationale"], ", ".join(entry["tasks"]), "; ".join(entry["alternatives"])]
        for entry in chain["decisions"]
    ]
    return [
        *titled_table("Requirements", ("Requirement", "Scenario", "Tasks", "Tests"), list(_requirement_rows(chain))),
        *titled_table("Tasks", ("Task", "Story", "Scenarios", "Decisions", "Files", "Tests", "Result"), tasks),
        *titled_table("Decisions", ("Decision", "Why", "Tasks", "Alternatives"), decisions),
        *titled_table("Gaps", ("Gap", "Remedy"), [[gap["detail"], gap["remedy"] or ""] for gap in chain["gaps"]]),
    ]


def titled_table(heading: str, columns: tuple[str, ...], rows: list[list[str]]) -> list[str]:
    return [f"### {heading}", markdown.table(columns, rows)] if rows else []


def _requirement_rows(chain: Json) -> Iterator[list[str]]:
    illustrating, delivering = grouped(chain["scenarios"], "requirement"), grouped(chain["tasks"], "scenarios")
    for requirement in chain["requirements"]:
        asked = "; ".join([line_of(requirement), *why_dropped(requirement)])
        if not illustrating[requirement["id"]]:
            yield [asked, "", "", ""]
        for scenario in illustrating[requirement["id"]]:
            keys = ", ".join(task["key"] for task in delivering[scenario["id"]])
            yield [asked, line_of(scenario), keys, ", ".join(scenario["tests"])]
