"""Show the links from requirements to tasks and tests, for `analyze --matrix` and `why`."""

from collections.abc import Iterator

from kyro.domain.errors import invalid
from kyro.domain.links.chain import grouped
from kyro.domain.model import Json
from kyro.domain.text import capped, counted, listing, shorten
from kyro.views import markdown, records
from kyro.views.link_chart import chart_of
from kyro.views.link_tables import tables, titled_table
from kyro.views.link_words import (
    RESULTS,
    decision_labels,
    decisions_of,
    line_of,
    story_titles,
    task_findings,
    why_dropped,
)

MOST_GAPS_SHOWN = 50
USUAL = ("open", "uncovered")


def analysis_text(data: Json) -> str:
    if "matrix" not in data:
        return records.findings(data)
    matrix = data["matrix"]
    return "\n".join([_summary(matrix), *_outline(matrix), "", records.findings(data)])


def analysis_markdown(data: Json) -> str:
    blocks = [f"## {markdown.text(_summary(data['matrix']))}", *tables(data["matrix"])] if "matrix" in data else []
    rows = [[found[key] for key in ("severity", "detail", "remedy")] for found in data["findings"]]
    blocks += titled_table("Findings", ("Severity", "Finding", "Remedy"), rows) or ["No findings."]
    return "\n\n".join(blocks + ([f"and {data['omitted']} more"] if data["omitted"] else []))


def analysis_mermaid(data: Json) -> str:
    if "matrix" not in data:
        raise invalid("findings have no diagram, but the matrix has", "kyro analyze --matrix --format mermaid")
    return chart_of([data["matrix"]]).render()


def why_text(data: Json) -> str:
    lines = [
        line for chain in data["scopes"] for line in (_heading(data, chain), *_outline(chain, _decision_asked(data)))
    ]
    return "\n".join(lines + _why_notes(data))


def why_markdown(data: Json) -> str:
    blocks = []
    for chain in data["scopes"]:
        blocks += [f"## {markdown.text(_heading(data, chain))}", *tables(chain)]
    return "\n\n".join([*blocks, *map(markdown.text, _why_notes(data))])


def why_mermaid(data: Json) -> str:
    chart = chart_of(data["scopes"])
    if not data["scopes"]:
        chart.node("subject", data["subject"]["key"], "slanted", "gap")
    return chart.render()


def _heading(data: Json, chain: Json) -> str:
    return f"{chain['scope']}: {data['subject']['kind']} {data['subject']['key']}"


def _why_notes(data: Json) -> list[str]:
    if not data["scopes"]:
        return [f"No task's plan or evidence names {data['subject']['key']}."]
    others = [f"{other['kind']} {other['key']}" for other in data["alsoMatches"]]
    return [f"The name also fits: {listing(others)}"] if others else []


def requirement_counts(matrix: Json) -> dict[str, int]:
    """Count the requirements by grade and by status. Two statuses are so rare that they show only when they apply."""
    summary = matrix["summary"]
    shown = [status for status in ("partly_met", "open", "uncovered", "dropped") if summary[status] or status in USUAL]
    return {**matrix["grades"], **{status: summary[status] for status in shown}}


def _summary(matrix: Json) -> str:
    counts = [f"{count} {status.replace('_', ' ')}" for status, count in requirement_counts(matrix).items() if count]
    return f"{matrix['scope']}: " + ", ".join([counted(len(matrix["requirements"]), "requirement"), *counts])


def _outline(chain: Json, in_full: str | None = None) -> Iterator[str]:
    illustrating, delivering = grouped(chain["scenarios"], "requirement"), grouped(chain["tasks"], "scenarios")
    for requirement in chain["requirements"]:
        yield line_of(requirement)
        yield from (f"  {line}" for line in why_dropped(requirement))
        for scenario in illustrating[requirement["id"]]:
            keys = [task["key"] for task in delivering[scenario["id"]]]
            yield f"  {line_of(scenario)}" + (f" <- {listing(keys)}" if keys else "")
    stories, labels = story_titles(chain), decision_labels(chain)
    tasks = [line for task in chain["tasks"] for line in _task_lines(task, stories, labels)]
    yield from records.section("Tasks", tasks)
    decisions = [line for entry in chain["decisions"] for line in _decision_lines(entry, entry["id"] == in_full)]
    yield from records.section("Decisions", decisions)
    gaps = [gap["detail"] + (f" -> {gap['remedy']}" if gap["remedy"] else "") for gap in chain["gaps"]]
    yield from records.section("Gaps", capped(gaps, MOST_GAPS_SHOWN, "--format markdown lists all"))


def _decision_asked(data: Json) -> str | None:
    return data["subject"]["key"] if data["subject"]["kind"] == "decision" else None


def _decision_lines(entry: Json, in_full: bool) -> list[str]:
    if not in_full:
        return [f"{line_of(entry)}: {shorten(entry['rationale'], 200)}"]
    if "context" in entry:
        details = records.decision_details(entry)
    else:
        details = [f"Because: {entry['rationale']}", *records.section("Alternatives", entry["alternatives"])]
    return [line_of(entry), *(f"  {line}" for line in details)]


def _task_lines(task: Json, stories: dict[str, str], labels: dict[str, str]) -> list[str]:
    facts = {"story": stories.get(task["story"]), "source": task["sourceId"]}
    lists = {"decisions": decisions_of(task, labels)} | {name: task[link] for link, name in RESULTS.items()}
    facts |= {name: listing(items) for name, items in lists.items() if items}
    details = task_findings(task) + [f"{name}: {fact}" for name, fact in facts.items() if fact]
    return [line_of(task), *(f"  {line}" for line in details)]
