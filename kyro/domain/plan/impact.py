"""Find the tasks that are affected by a change to tasks, scenarios or requirements."""

from collections import deque

from kyro.domain.model import Json, State
from kyro.domain.sprint.tasks import all_tasks, is_disposed
from kyro.domain.sprint.verdicts import meaning


def reworded_scenarios(before: State, after: State) -> set[str]:
    """Return the scenarios that were removed or reworded, or whose requirement was reworded."""
    old, new = _asked(before), _asked(after)
    return {name for name, asked in old.items() if new.get(name) != asked}


def _asked(state: State) -> dict[str, object]:
    statements = {requirement["id"]: requirement["statement"] for requirement in state["spec"]["requirements"]}
    scenarios = state["spec"]["scenarios"]
    return {s["id"]: (statements.get(s["requirement"]), s["given"], s["when"], s["then"]) for s in scenarios}


def impact(before: State, after: State) -> dict[str, Json]:
    """Return the tasks whose definition or scenarios changed, and all that depend on them, each with the cause.

    What was built on a task still holds when that task only gains criteria or checks.
    """
    shaken = reworded_scenarios(before, after)
    earlier = {task["id"]: task for task in all_tasks(before)}
    reached: dict[str, Json] = {}
    dependents: dict[str, list[str]] = {}
    waiting: deque[str] = deque()
    for task in all_tasks(after):
        old = earlier.get(task["id"])
        if old is None or is_disposed(task):
            continue
        for dependency in task["depends_on"]:
            dependents.setdefault(dependency, []).append(task["id"])
        via = [name for name in old["scenario_refs"] if name in shaken]
        if meaning(old) != meaning(task):
            reached[task["id"]] = {"taskId": task["id"], "cause": "edited", "via": []}
        elif via:
            reached[task["id"]] = {"taskId": task["id"], "cause": "scenario", "via": via}
        if via or not _only_gains(meaning(old), meaning(task)):
            waiting.append(task["id"])
    spread = set(waiting)
    while waiting:
        name = waiting.popleft()
        for dependent in dependents.get(name, []):
            reached.setdefault(dependent, {"taskId": dependent, "cause": "dependency", "via": [name]})
            if dependent not in spread:
                spread.add(dependent)
                waiting.append(dependent)
    return reached


def _only_gains(old: Json, new: Json) -> bool:
    may_grow = ("acceptance_criteria", "checks")
    kept = {key: old[key] for key in may_grow if set(old[key]) <= set(new[key])}
    return old == new | kept
