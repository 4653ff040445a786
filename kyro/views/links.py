"""Show the links from requirements to tasks and tests, for `analyze --matrix` and `why`."""

from collections.abc import Iterator

from kyro.domain.errors import invalid
from kyro.domain.links.chain import grouped, shown_status
from kyro.domain.model import Json
from kyro.domain.text import capped, counted, listing, shorten
from kyro.views import markdown, records
from kyro.views.grades import grounds
from kyro.views.mermaid import Flowchart

RESULTS = {"files": "files", "plannedFiles": "planned", "testFiles": "tests", "checks": "checks passed"}
MOST_GAPS_SHOWN = 50


def analysis_text(data: Json) -> str:
    if "matrix" not in data:
        return records.findings(data)
    matrix = data["matrix"]
    return "\n".join([_summary(matrix), *_outline(matrix), "", records.findings(data)])


def analysis_markdown(data: Json) -> str:
    blocks = [f"## {markdown.text(_summary(data['matrix']))}", *_tables(data["matrix"])] if "matrix" in data else []
    rows = [[found[key] for key in ("severity", "detail", "remedy")] for found in data["findings"]]
    blocks += _table("Findings", ("Severity", "Finding", "Remedy"), rows) or ["No findings."]
    return "\n\n".join(blocks + ([f"and {data['omitted']} more"] if data["omitted"] else []))


def analysis_mermaid(data: Json) -> str:
    if "matrix" not in data:
        raise invalid("findings have no diagram, but the matrix has", "kyro analyze --matrix --format mermaid")
    return _chart([data["matrix"]]).render()


def why_text(data: Json) -> str:
    lines = [line for chain in data["scopes"] for line in (_heading(data, chain), *_outline(chain))]
    return "\n".join(lines + _why_notes(data))


def why_markdown(data: Json) -> str:
    blocks = []
    for chain in data["scopes"]:
        blocks += [f"## {markdown.text(_heading(data, chain))}", *_tables(chain)]
    return "\n\n".join([*blocks, *map(markdown.text, _why_notes(data))])


def why_mermaid(data: Json) -> str:
    chart = _chart(data["scopes"])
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
    return {**matrix["grades"], **{status: matrix["summary"][status] for status in ("open", "uncovered")}}


def _summary(matrix: Json) -> str:
    counts = [f"{count} {status}" for status, count in requirement_counts(matrix).items() if count]
    return f"{matrix['scope']}: " + ", ".join([counted(len(matrix["requirements"]), "requirement"), *counts])


def _state(record: Json) -> str:
    return str(
        record.get("standing", record["status"]) if record["status"] in ("open", "dropped") else shown_status(record)
    )


def _line(record: Json) -> str:
    return f"{record.get('key', record['id'])} ({_state(record)}) {shorten(record['title'], 160)}"


def _story_titles(chain: Json) -> dict[str, str]:
    return {story["key"]: f"{story['id']} {story['title']}" for story in chain["stories"]}


def _outline(chain: Json) -> Iterator[str]:
    illustrating, delivering = grouped(chain["scenarios"], "requirement"), grouped(chain["tasks"], "scenarios")
    for requirement in chain["requirements"]:
        yield _line(requirement)
        for scenario in illustrating[requirement["id"]]:
            keys = [task["key"] for task in delivering[scenario["id"]]]
            yield f"  {_line(scenario)}" + (f" <- {listing(keys)}" if keys else "")
    stories = _story_titles(chain)
    yield from records.section("Tasks", [line for task in chain["tasks"] for line in _task_lines(task, stories)])
    decisions = [f"{_line(entry)}: {shorten(entry['rationale'], 200)}" for entry in chain["decisions"]]
    yield from records.section("Decisions", decisions)
    gaps = [gap["detail"] + (f" -> {gap['remedy']}" if gap["remedy"] else "") for gap in chain["gaps"]]
    yield from records.section("Gaps", capped(gaps, MOST_GAPS_SHOWN, "--format markdown lists all"))


def _task_lines(task: Json, stories: dict[str, str]) -> list[str]:
    facts = {"story": stories.get(task["story"]), "source": task["sourceId"]}
    facts |= {name: listing(task[link]) for link, name in {"decisions": "decisions", **RESULTS}.items() if task[link]}
    details = _findings(task) + [f"{name}: {fact}" for name, fact in facts.items() if fact]
    return [_line(task), *(f"  {line}" for line in details)]


def _findings(task: Json) -> list[str]:
    return [shorten(line, 600) for line in task["cautions"] + grounds(task)]


def _table(heading: str, columns: tuple[str, ...], rows: list[list[str]]) -> list[str]:
    return [f"### {heading}", markdown.table(columns, rows)] if rows else []


def _tables(chain: Json) -> list[str]:
    stories = _story_titles(chain)
    tasks = [
        [
            _line(task),
            stories.get(task["story"], ""),
            ", ".join(task["scenarios"]),
            ", ".join(task["decisions"]),
            ", ".join(task["files"] + [f"{path} (planned)" for path in task["plannedFiles"]]),
            ", ".join(task["testFiles"] + task["checks"]),
            "; ".join(_findings(task)),
        ]
        for task in chain["tasks"]
    ]
    decisions = [[_line(entry), entry["rationale"], ", ".join(entry["tasks"])] for entry in chain["decisions"]]
    return [
        *_table("Requirements", ("Requirement", "Scenario", "Tasks"), list(_requirement_rows(chain))),
        *_table("Tasks", ("Task", "Story", "Scenarios", "Decisions", "Files", "Tests", "Result"), tasks),
        *_table("Decisions", ("Decision", "Why", "Tasks"), decisions),
        *_table("Gaps", ("Gap", "Remedy"), [[gap["detail"], gap["remedy"] or ""] for gap in chain["gaps"]]),
    ]


def _requirement_rows(chain: Json) -> Iterator[list[str]]:
    illustrating, delivering = grouped(chain["scenarios"], "requirement"), grouped(chain["tasks"], "scenarios")
    for requirement in chain["requirements"]:
        if not illustrating[requirement["id"]]:
            yield [_line(requirement), "", ""]
        for scenario in illustrating[requirement["id"]]:
            yield [_line(requirement), _line(scenario), ", ".join(task["key"] for task in delivering[scenario["id"]])]


def _chart(chains: list[Json]) -> Flowchart:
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
            chart.node((prefix, family, key), prefix + _line(record), shape, "gap" if key in faulty else None)
    for key, title in _story_titles(chain).items():
        chart.node((prefix, "stories", key), prefix + title, "round")
    for scenario in chain["scenarios"]:
        chart.edge((prefix, "requirements", scenario["requirement"]), (prefix, "scenarios", scenario["id"]))
    for task in chain["tasks"]:
        hub = (prefix, "tasks", task["key"])
        chart.edge((prefix, "stories", task["story"]), hub, "-.->")
        for family, arrow in {"scenarios": "-->", "decisions": "-.->"}.items():
            for name in task[family]:
                chart.edge((prefix, family, name), hub, arrow)
        for link in RESULTS:
            shape = "framed" if link in ("testFiles", "checks") else "slanted"
            for name in task[link]:
                chart.node((shape, name), name, shape)
                chart.edge(hub, (shape, name), "-.->" if link == "plannedFiles" else "-->")
