"""Edit the requirements, scenarios and active tasks of a scope, and work out which passed reviews no longer count."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any, cast

from kyro.domain.errors import invalid, refuse_problems
from kyro.domain.model import Act, Json, State, Task
from kyro.domain.plan.impact import impact, reworded_scenarios
from kyro.domain.plan.planning import with_implied_risk
from kyro.domain.plan.problems import cycle_problems, repeated_ids, rows, scenario_problems, task_problems
from kyro.domain.sprint.dispositions import dispose
from kyro.domain.sprint.steps import AMEND_COMMAND
from kyro.domain.sprint.tasks import active_sprint, all_tasks, has_passed, is_disposed, sprint_number, standing
from kyro.domain.sprint.verdicts import reopen
from kyro.domain.text import by_id, listing, unique

REFUSED, REMEDY = "the change cannot be applied", f"correct those; for a valid input, see: {AMEND_COMMAND}"
NEEDED = {"requirement": ("statement",), "scenario": ("requirement", "given", "when", "then")}
UNSET: Json = {"checks": [], "risk": "medium", "concerns": [], "parallel": False}


def amend(state: State, given: Json, delivered: set[str], act: Act) -> Json:
    """Apply the edits and describe their impact. `delivered` has the scenarios of closed sprints, which are fixed."""
    _require_its_sprint(state, given)
    before = deepcopy(state)
    refuse_problems(list(_input_problems(state, given)), REFUSED, REMEDY)
    changes = [*_edit_spec(state, given), *_ask(state, given), *_edit_tasks(state, given, act)]
    if not changes:
        raise invalid("the input changes nothing", "give the fields that should differ")
    problems = [*_result_problems(state, given), *_frozen_problems(reworded_scenarios(before, state) & delivered)]
    refuse_problems(problems, REFUSED, REMEDY)

    reached = impact(before, state)
    affected = [task for task in all_tasks(state) if task["id"] in reached]
    invalidated = [task["id"] for task in affected if has_passed(task)]
    for task in affected:
        reopen(task, f"{_cause(reached[task['id']], changes)}. {act.by} gave this reason: {reason_for(given)}")
    return {
        "changes": changes,
        "affectedTaskIds": [task["id"] for task in affected],
        "invalidatedTaskIds": invalidated,
        "changedRequirementIds": _changed(changes, "requirement"),
        "changedScenarioIds": _changed(changes, "scenario"),
        "retainedEvidenceTaskIds": [task["id"] for task in affected if task["evidence"]],
        "taskImpact": list(reached.values()),
        "removedChecks": list(_removed_checks(changes)),
    }


def with_spec_lifted(given: Json) -> Json:
    """A plan has requirements, scenarios and non-goals under `spec`, so an amendment may too."""
    lifted = {key: value for key, value in given.items() if key != "spec"}
    return lifted | {key: [*lifted.get(key, []), *items] for key, items in given.get("spec", {}).items()}


def reason_for(given: Json) -> str:
    """Return the amendment's reason, followed by those that it gives for single tasks."""
    own = [f"{row['id']}: {row['reason']}" for row in given.get("tasks", []) if "reason" in row and "action" not in row]
    return " ".join([given["reason"], *(f"({line})" for line in own)])


def _cause(reached: Json, changes: list[Json]) -> str:
    if reached["cause"] == "edited":
        fields = (change["field"] for change in changes if change["target"] == f"task:{reached['taskId']}")
        return f"The plan changed its {listing(fields)}"
    relation = "delivers" if reached["cause"] == "scenario" else "depends on"
    return f"The plan changed {listing(reached['via'])}, which it {relation}"


def log_evolution(state: State, reason: str, changes: list[Json], act: Act, **consequences: list[Any]) -> None:
    """Record who changed the plan, why, and which fields. The earlier wording is left to git."""
    entry: Json = {"at": act.at, "by": act.by, "sprint": sprint_number(state), "reason": reason}
    entry["changed"] = [f"{change['target']} {change['field']}" for change in changes]
    state.setdefault("specEvolution", []).append(entry | {key: value for key, value in consequences.items() if value})


def change_of(target: str, field: str, before: object, after: object) -> Json:
    return {"target": target, "field": field, "before": before, "after": after}


def _require_its_sprint(state: State, given: Json) -> None:
    if not any(key in given for key in ("sprint", "tasks", "definitionOfDone")):
        return
    sprint = active_sprint(state)
    if given.get("sprint") not in (None, {"n": sprint["n"], "slug": sprint["slug"]}):
        message = f"the input is for another sprint; the active one is {sprint['n']} ({sprint['slug']})"
        raise invalid(message, 'correct "sprint", or leave it out; closed sprints never change')


def _input_problems(state: State, given: Json) -> Iterator[str]:
    for key in ("tasks", "requirements", "scenarios"):
        yield from repeated_ids(rows(given, key))
    for place, row in rows(given, "tasks"):
        task = by_id(all_tasks(state), row["id"])
        if task is None:
            yield f"{place}.id: the sprint has no task {row['id']}; add one with `kyro add-emergent`"
        elif is_disposed(task):
            yield f"{place}.id: {task['id']} was {standing(task)}"
        elif "action" in row and row.keys() - {"id", "action", "reason"}:
            yield f"{place}: a task is either cancelled or edited"
    for kind, records in _spec_records(state):
        for place, row in rows(given, f"{kind}s"):
            if by_id(records, row["id"]):
                if "action" in row and row.keys() - {"id", "action"}:
                    yield f"{place}: a {kind} is either removed or edited"
            elif "action" in row:
                yield f"{place}.id: there is no {kind} {row['id']}"
            elif missing := [key for key in NEEDED[kind] if key not in row]:
                yield f"{place}: a new {kind} needs {listing(missing)}"


def _spec_records(state: State) -> list[tuple[str, list[Any]]]:
    return [("requirement", state["spec"]["requirements"]), ("scenario", state["spec"]["scenarios"])]


def _assign(target: str, record: Any, fields: Json) -> Iterator[Json]:
    for field, value in fields.items():
        if field not in ("id", "reason") and (present := record.get(field, UNSET.get(field))) != value:
            record[field] = value
            yield change_of(target, field, present, value)


def _edit_spec(state: State, given: Json) -> Iterator[Json]:
    for kind, records in _spec_records(state):
        for row in given.get(f"{kind}s", []):
            record = by_id(records, row["id"])
            if record is None:
                records.append(row)
                yield change_of(f"{kind}:{row['id']}", "added", None, row)
            elif "action" in row:
                yield from _remove_requirement(state, record)
            else:
                yield from _assign(f"{kind}:{record['id']}", record, row)
    owners = {"successCriteria": state, "nonGoals": state["spec"], "definitionOfDone": state["activeSprint"]}
    for field, owner in owners.items():
        if field in given:
            yield from _assign("scope", owner, {field: given[field]})


def _ask(state: State, given: Json) -> Iterator[Json]:
    if "openQuestions" in given:
        asked = unique([*state["spec"]["openQuestions"], *given["openQuestions"]])
        yield from _assign("scope", state["spec"], {"openQuestions": asked})


def _remove_requirement(state: State, requirement: Any) -> Iterator[Json]:
    spec = state["spec"]
    spec["requirements"].remove(requirement)
    yield change_of(f"requirement:{requirement['id']}", "removed", requirement, None)
    for scenario in [scenario for scenario in spec["scenarios"] if scenario["requirement"] == requirement["id"]]:
        spec["scenarios"].remove(scenario)
        yield change_of(f"scenario:{scenario['id']}", "removed", scenario, None)


def _edit_tasks(state: State, given: Json, act: Act) -> Iterator[Json]:
    for row in given.get("tasks", []):
        task = cast(Task, by_id(all_tasks(state), row["id"]))
        if "action" in row:
            dispose(state, task, "cancelled", row.get("reason", given["reason"]), None, act)
            yield change_of(f"task:{task['id']}", "disposition", None, "cancelled")
        else:
            lists = {key: unique(row[key]) for key in ("depends_on", "scenario_refs") if key in row}
            yield from _assign(f"task:{task['id']}", task, with_implied_risk(row) | lists)


def _result_problems(state: State, given: Json) -> Iterator[str]:
    tasks, spec = all_tasks(state), state["spec"]
    task_ids, scenario_ids = {task["id"] for task in tasks}, {scenario["id"] for scenario in spec["scenarios"]}
    for place, row in rows(given, "tasks"):
        yield from task_problems(f"{place}.", row, task_ids, scenario_ids)
    yield from scenario_problems(rows(given, "scenarios"), {requirement["id"] for requirement in spec["requirements"]})
    live = [task for task in tasks if not is_disposed(task)]
    yield from cycle_problems([(task["id"], cast(Json, task)) for task in live])
    if any("action" in row for row in given.get("requirements", [])):
        for task in live:
            if gone := [name for name in task["scenario_refs"] if name not in scenario_ids]:
                yield f"{task['id']} still delivers {listing(gone)}; cancel it too, or change its scenario_refs"


def _frozen_problems(scenarios: set[str]) -> Iterator[str]:
    for name in sorted(scenarios):
        yield f"a closed sprint was held to {name} and its requirement; add the new wording under a new id"


def _changed(changes: list[Json], kind: str) -> list[str]:
    targets = (change["target"].partition(":") for change in changes)
    return unique(name for found, _, name in targets if found == kind)


def _removed_checks(changes: list[Json]) -> Iterator[Json]:
    for change in changes:
        if change["field"] == "checks":
            task_id = change["target"].partition(":")[2]
            yield from ({"taskId": task_id, "command": run} for run in change["before"] if run not in change["after"])
