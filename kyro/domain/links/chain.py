"""Collect all the links of a scope, across its sprints. Stories, scenarios, decisions and files link through tasks."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple, TypedDict

from kyro.domain.evidence.file_kinds import is_test_file
from kyro.domain.evidence.grades import cautions
from kyro.domain.links.strength import of_requirement, of_scenario
from kyro.domain.model import Adr, Json, Phase, Requirement, Scenario, Sprint, State, Task
from kyro.domain.records.decision_log import logged_decisions
from kyro.domain.records.events import sprint_key
from kyro.domain.sprint.tasks import (
    grade_and_grounds,
    graded_evidence,
    has_passed,
    is_disposed,
    proof,
    sprint_tasks,
    standing,
)
from kyro.domain.text import unique

DETAILS_OF_A_DECISION = ("context", "decision", "consequences", "alternatives", "decided")


class Era(NamedTuple):
    """A sprint with its closing date and the architecture decisions on record then, where those are known."""

    sprint: Sprint
    closed_at: str | None = None
    adrs_at_close: list[Adr] | None = None


class Chain(TypedDict):
    """The linked records of a scope, or of the part that `why` shows. Tasks and stories are referred to by `key`."""

    scope: str
    requirements: list[Json]
    scenarios: list[Json]
    stories: list[Json]
    tasks: list[Json]
    decisions: list[Json]


def build(state: State, eras: list[Era]) -> Chain:
    """Link the scope's requirements, scenarios, stories, tasks and decisions. `eras` has its sprints, oldest first."""
    placed = [(era.sprint["n"], phase, task) for era in eras for phase, task in _placed_tasks(era.sprint)]
    tasks = [_task(task, phase, n) for n, phase, task in placed]
    delivering = grouped(tasks, "scenarios")
    scenarios = [_scenario(scenario, delivering[scenario["id"]]) for scenario in state["spec"]["scenarios"]]
    illustrating = grouped(scenarios, "requirement")
    requirements = [_requirement(need, illustrating[need["id"]]) for need in state["spec"]["requirements"]]
    stories = [
        {"key": sprint_key(phase["id"], era.sprint["n"]), "id": phase["id"], "title": phase["title"]}
        for era in eras
        for phase in era.sprint["phases"]
    ]
    decisions = list(_decisions(state, eras))
    bearing = grouped(decisions, "tasks")
    for task in tasks:
        task["decisions"] = [decision["id"] for decision in bearing[task["key"]]]
    return {
        "scope": state["scope"],
        "requirements": requirements,
        "scenarios": scenarios,
        "stories": stories,
        "tasks": tasks,
        "decisions": decisions,
    }


def grouped(records: list[Json], link: str) -> defaultdict[str, list[Json]]:
    """Group records by their field `link`. If it is a list, the record goes under each of its values."""
    groups = defaultdict(list)
    for record in records:
        for name in record[link] if isinstance(record[link], list) else [record[link]]:
            groups[name].append(record)
    return groups


def _scenario(scenario: Scenario, tasks: list[Json]) -> Json:
    return {
        "id": scenario["id"],
        "title": f"Given {scenario['given']}, when {scenario['when']}, then {scenario['then']}",
        "requirement": scenario["requirement"],
        **of_scenario(tasks),
        "tasks": [task["key"] for task in tasks],
        "tests": unique(named["test"] for task in tasks for named in task["namedTests"]),
    }


def _requirement(requirement: Requirement, scenarios: list[Json]) -> Json:
    return {
        "id": requirement["id"],
        "title": requirement["statement"],
        "priority": requirement.get("priority"),
        **of_requirement(requirement, scenarios),
        "scenarios": [scenario["id"] for scenario in scenarios],
    }


def _placed_tasks(sprint: Sprint) -> Iterator[tuple[Phase | None, Task]]:
    yield from ((phase, task) for phase in sprint["phases"] for task in phase["tasks"])
    yield from ((None, task) for task in sprint["emergentTasks"])


def _task(task: Task, phase: Phase | None, sprint: int) -> Json:
    evidence = task["evidence"]
    changed = unique(evidence["files_changed"]) if evidence else []
    passed = [run["command"] for run in evidence.get("runs", []) if run["exitCode"] == 0] if evidence else []
    source_id = task.get("source", {}).get("id")
    return {
        "key": sprint_key(task["id"], sprint),
        "id": task["id"],
        "sprint": sprint,
        "title": task["title"],
        "sourceId": None if source_id is None else str(source_id),
        "status": _status(task),
        "standing": standing(task),
        **grade_and_grounds(task),
        "cautions": cautions(graded_evidence(task)),
        "story": sprint_key(phase["id"], sprint) if phase else None,
        "scenarios": unique(task["scenario_refs"]),
        "files": [path for path in changed if not is_test_file(path)],
        "testFiles": [path for path in changed if is_test_file(path)],
        "plannedFiles": [] if changed else task["files_to_touch"],
        "checks": unique(passed),
        "namedTests": _named_tests(task),
    }


def _named_tests(task: Task) -> list[Json]:
    """List the tests that failed without the change or are tied to a criterion, each with the criteria it proves."""
    evidence, criteria = graded_evidence(task), dict(enumerate(task["acceptance_criteria"], 1))
    named = {test: {"failedBefore": True} for test in grade_and_grounds(task)["failedBefore"]}
    ties = evidence.get("proves", []) if evidence else []
    named |= {tie["test"]: {"failedBefore": tie["failedBefore"]} for tie in ties}
    proved = grouped([{**tie} for tie in ties if tie["criterion"] in criteria], "test")
    return [
        {"test": test, **facts, "criteria": [criteria[tie["criterion"]] for tie in proved[test]]}
        for test, facts in named.items()
    ]


def _status(task: Task) -> str:
    if is_disposed(task):
        return "dropped"
    return (proof(task) or "claimed") if has_passed(task) else "open"


def _decisions(state: State, eras: list[Era]) -> Iterator[Json]:
    holding: defaultdict[str, list[Era]] = defaultdict(list)
    for era in eras:
        for task in sprint_tasks(era.sprint):
            holding[task["id"]].append(era)
    for adr in state["adrs"]:
        names = [name for name in adr.get("links", {}).get("tasks", []) if name in holding]
        yield {
            "id": adr["id"],
            "title": adr["title"],
            "status": adr["status"],
            "rationale": adr["context"],
            **{key: value for key, value in adr.items() if key in DETAILS_OF_A_DECISION},
            "tasks": [sprint_key(name, _sprint_meant(adr, holding[name])) for name in names],
        }
    for entry in logged_decisions(state):
        yield {
            "id": entry["id"],
            "title": entry["decision"],
            "status": "logged",
            "rationale": entry["rationale"],
            "alternatives": entry["alternatives"],
            "tasks": [sprint_key(name, entry["sprint"]) for name in entry["tasks"]],
        }


def _sprint_meant(adr: Adr, candidates: list[Era]) -> int:
    """Return the sprint of a task that an ADR names: the first candidate that had not closed when it was recorded."""
    return next((era for era in candidates if not _closed_before(era, adr)), candidates[-1]).sprint["n"]


def _closed_before(era: Era, adr: Adr) -> bool:
    if era.adrs_at_close is not None:
        # A merge may have changed the id since, but not the title.
        return not any((old.get("title"), old.get("date")) == (adr["title"], adr["date"]) for old in era.adrs_at_close)
    return era.closed_at is not None and era.closed_at[:10] < adr["date"][:10]
