"""Taking a task out of the sprint without doing it: deferred, superseded or cancelled."""

from kyro.domain.errors import invalid
from kyro.domain.model import Act, Disposition, State, Target, Task
from kyro.domain.plan.graph import cycles
from kyro.domain.records import debt
from kyro.domain.sprint.routing import planned_sprints
from kyro.domain.sprint.tasks import all_tasks, find_task, has_passed, is_disposed, is_settled, sprint_number, standing
from kyro.domain.sprint.verdicts import void_verdict
from kyro.domain.text import listing, unique

KINDS = ("deferred", "superseded", "cancelled")


def dispose(state: State, task: Task, kind: str, reason: str, target: str | None, act: Act) -> None:
    name = task["id"]
    if is_disposed(task):
        raise invalid(f"{name} was already {standing(task)}", "if that was the last change and a mistake: kyro undo")
    if has_passed(task):
        raise invalid(f"{name} has passed, so it is done", f"if it is not: kyro review {name} --verdict fail")
    aim, _, aim_id = (part.strip() for part in (target or "").partition(":"))
    disposition: Disposition = {"kind": kind, "reason": reason, "by": act.by, "recordedAt": act.at}
    if kind == "deferred":
        disposition["target"] = _defer(state, task, reason, aim.lower(), aim_id)
    elif kind == "superseded":
        disposition["target"] = _supersede(state, task, aim.lower(), aim_id)
    elif target:
        raise invalid("a cancelled task goes nowhere", "leave out --target, or give --disposition deferred")
    void_verdict(task)
    task.pop("owner", None)
    task["status"] = "pending"
    task["disposition"] = disposition


def _defer(state: State, task: Task, reason: str, aim: str, aim_id: str) -> Target:
    """Return the debt item or sprint that a task is deferred to. Unless an item is named, add one to track the task."""
    if aim == "debt":
        item = debt.find_debt(state, aim_id)
        if item.get("status") == "resolved":
            raise invalid(f"{item['id']} is resolved, so the task would vanish", "leave out --target for a new item")
        return {"kind": "debt", "id": item["id"]}
    planned = [str(entry["n"]) for entry in planned_sprints(state)]
    if aim and (aim != "sprint" or aim_id not in planned):
        message = f"a task is deferred to debt:ID or to a planned sprint:N; planned: {listing(planned)}"
        raise invalid(message, "leave out --target for a new debt item, or add a sprint: kyro plan --roadmap --example")
    note = f"Task {task['id']} of sprint {sprint_number(state)}, deferred: {reason}"
    item = debt.add(state, task["title"], "medium", None, note)
    if not aim:
        return {"kind": "debt", "id": item["id"]}
    debt.defer(state, item, int(aim_id), note)
    return {"kind": "sprint", "id": aim_id}


def _supersede(state: State, task: Task, aim: str, aim_id: str) -> Target:
    if aim != "task":
        raise invalid("a superseded task names the one that replaces it", "give --target task:ID")
    heir = find_task(state, aim_id)
    if heir is task or is_disposed(heir):
        raise invalid(f"{heir['id']} cannot replace {task['id']}", "name another task that is still in the sprint")
    remaining = [other for other in all_tasks(state) if other is not task and not is_settled(other)]
    for waiter in remaining:
        if task["id"] in waiter["depends_on"]:
            inherited = task["depends_on"] if waiter is heir else [heir["id"]]
            names = (new for name in waiter["depends_on"] for new in (inherited if name == task["id"] else [name]))
            waiter["depends_on"] = unique(name for name in names if name != waiter["id"])
    if loops := cycles({other["id"]: other["depends_on"] for other in remaining}):
        message = f"with {heir['id']} in its place, tasks would wait for each other: {' > '.join(loops[0])}"
        raise invalid(message, "change their dependencies first: kyro plan --update-active --example")
    heir["scenario_refs"] = unique([*heir["scenario_refs"], *task["scenario_refs"]])
    return {"kind": "task", "id": heir["id"]}
