"""Find what a schema cannot in a plan: repeated ids, broken references, cycles and unusable commands.

These run on input of any shape, so that one refusal lists them beside the schema's complaints.
"""

import re
from collections.abc import Iterator
from typing import Any

from kyro.domain.evidence.checks import command_problem
from kyro.domain.model import Json, State
from kyro.domain.plan.graph import cycles
from kyro.domain.plan.planning import next_sprint_number
from kyro.domain.records.risks import open_risks
from kyro.domain.text import by_id, comparable, leaves_workspace, listing

Placed = list[tuple[str, Json]]

MAX_CHOICES_SHOWN = 8
WINDOWS_DEVICE = r"con|prn|aux|nul|com\d|lpt\d"


def scope_name_problem(name: str) -> str | None:
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name) or len(name) > 64:
        return f'"{name}" must be lower-case letters and digits joined by hyphens, 64 characters at most'
    if re.fullmatch(WINDOWS_DEVICE, name):
        return f'"{name}" cannot be the name of a folder on Windows'
    return None


def plan_problems(plan: Json, state: State | None) -> Iterator[str]:
    """Yield each problem in a plan. `state` is None when the plan starts a scope."""
    spec, roadmap = _part(plan, "spec"), _part(plan, "roadmap")
    requirements = rows(spec, "requirements", "spec.")
    scenarios = rows(spec, "scenarios", "spec.") + rows(plan, "scenarios")
    phases = rows(plan, "phases")
    tasks = [task for place, phase in phases for task in rows(phase, "tasks", f"{place}.")]
    known_requirements = ids(requirements) | {r["id"] for r in (state["spec"]["requirements"] if state else [])}
    known_scenarios = ids(scenarios) | {s["id"] for s in (state["spec"]["scenarios"] if state else [])}

    for records in (requirements, scenarios, phases, tasks):
        yield from repeated_ids(records)
    yield from _roadmap_problems(roadmap)
    expected = next_sprint_number(state) if state else 1
    if _part(plan, "sprint").get("n", expected) != expected:
        yield f"sprint.n: the next sprint is {expected}"
    yield from scenario_problems(scenarios, known_requirements)
    known_tasks = ids(tasks)
    for place, task in tasks:
        yield from task_problems(f"{place}.", task, known_tasks, known_scenarios)
    yield from cycle_problems(tasks)
    yield from _risk_problems(rows(plan, "risks"), state, known_tasks, known_requirements)


def _risk_problems(given: Placed, state: State | None, tasks: set[str], requirements: set[str]) -> Iterator[str]:
    carried = open_risks(state) if state else []
    yield from repeated_ids(given)
    for place, risk in given:
        if "id" not in risk:
            yield from (f"{place}.{key}: is missing" for key in ("title", "response") if key not in risk)
        elif not by_id(carried, str(risk["id"])):
            yield f"{place}.id: no open risk is {risk['id']}; a new one has no id, since Kyro gives it one"
        for kind, known in (("task", tasks), ("requirement", requirements)):
            for index, name in _texts(risk, f"{kind}s"):
                if name not in known:
                    yield f"{place}.{kind}s[{index}]: there is no {kind} {name}{_choices(known)}"


def task_problems(prefix: str, task: Json, known_tasks: set[str], known_scenarios: set[str]) -> Iterator[str]:
    for key, kind, known in (("depends_on", "task", known_tasks), ("scenario_refs", "scenario", known_scenarios)):
        for index, name in _texts(task, key):
            if name not in known:
                yield f"{prefix}{key}[{index}]: there is no {kind} {name}{_choices(known)}"
    for index, command in _texts(task, "checks"):
        if problem := command_problem(command):
            yield f"{prefix}checks[{index}]: {problem}"
    for index, path in _texts(task, "files_to_touch"):
        if leaves_workspace(path):
            yield f"{prefix}files_to_touch[{index}]: {path} must be relative to the workspace, and inside it"
    if task.get("concerns") and task.get("risk") in ("low", "medium"):
        yield f"{prefix}concerns: they say why a task is high-risk, and this one's risk is {task['risk']}"
    seen: set[str] = set()
    for index, criterion in _texts(task, "acceptance_criteria"):
        if comparable(criterion) in seen:
            yield f"{prefix}acceptance_criteria[{index}]: repeats an earlier criterion"
        seen.add(comparable(criterion))


def scenario_problems(scenarios: Placed, known_requirements: set[str]) -> Iterator[str]:
    for place, scenario in scenarios:
        name = scenario.get("requirement")
        if isinstance(name, str) and name not in known_requirements:
            yield f"{place}.requirement: there is no requirement {name}{_choices(known_requirements)}"


def _choices(known: set[str]) -> str:
    return f"; there are: {listing(sorted(known))}" if len(known) <= MAX_CHOICES_SHOWN else ""


def cycle_problems(tasks: Placed) -> Iterator[str]:
    named = {task["id"]: (place, task) for place, task in tasks if isinstance(task.get("id"), str)}
    for cycle in cycles({name: [d for _, d in _texts(task, "depends_on")] for name, (_, task) in named.items()}):
        yield f"{named[cycle[0]][0]}.depends_on: a cycle, so none of these could ever start: {' > '.join(cycle)}"


def repeated_ids(records: Placed) -> Iterator[str]:
    first: dict[str, str] = {}
    for place, record in records:
        if isinstance(name := record.get("id"), str) and first.setdefault(name.lower(), place) != place:
            yield f"{place}.id: {name} is already the id of {first[name.lower()]}"


def _roadmap_problems(roadmap: Json) -> Iterator[str]:
    sprints = rows(roadmap, "sprints", "roadmap.")
    if roadmap.get("plannedSprintCount", len(sprints)) != len(sprints):
        yield f"roadmap.plannedSprintCount: must be {len(sprints)}, the number of sprints listed"
    for number, (place, entry) in enumerate(sprints, 1):
        if entry.get("n", number) != number:
            yield f"{place}.n: must be {number}; sprints are numbered in order from 1"


def rows(parent: Json, key: str, prefix: str = "") -> Placed:
    return [(f"{prefix}{key}[{index}]", row) for index, row in _items(parent, key) if isinstance(row, dict)]


def ids(records: Placed) -> set[str]:
    return {record["id"] for _, record in records if isinstance(record.get("id"), str)}


def _texts(parent: Json, key: str) -> list[tuple[int, str]]:
    return [(index, text) for index, text in _items(parent, key) if isinstance(text, str)]


def _items(parent: Json, key: str) -> list[tuple[int, Any]]:
    return list(enumerate(parent[key])) if isinstance(parent.get(key), list) else []


def _part(parent: Json, key: str) -> Json:
    part = parent.get(key)
    return part if isinstance(part, dict) else {}
