"""Merge the work on a task. Its status, owner, evidence, verdict and disposition always come from the same side."""

from typing import Any, cast

from kyro.domain.merge.values import Merge
from kyro.domain.model import Json, Sprint, State, Task, Verdict
from kyro.domain.plan.impact import impact
from kyro.domain.sprint.tasks import all_tasks, needs_a_person, sprint_tasks, verdicts
from kyro.domain.sprint.verdicts import reopen

NO_WORK: Json = {"status": "pending"} | dict.fromkeys(
    ("owner", "reopenedBecause", "evidence", "verdict", "disposition")
)


def agree_on_work(merge: Merge, base: Sprint, ours: Sprint, theirs: Sprint) -> None:
    """Give each task the same work on both sides, in place. Every verdict that loses stays among the past ones."""
    before, yours = ({task["id"]: task for task in sprint_tasks(sprint)} for sprint in (base, theirs))
    for mine in sprint_tasks(ours):
        if other := yours.pop(mine["id"], None):
            was = before.get(mine["id"])
            work = _merged_work(merge, mine["id"], work_of(was), work_of(mine), work_of(other))
            history = {judgement(verdict): verdict for verdict in verdicts(other) + verdicts(mine)}
            history.pop(judgement(work["verdict"]), None)
            # Only `undo` takes a verdict off a side, and that stands like any other change.
            undone = set(map(judgement, verdicts(was) if was else [])) - _both(mine, other)
            past = sorted((v for key, v in history.items() if key not in undone), key=lambda v: v["reviewedAt"])
            for task in (mine, other):
                _put(task, work, past)


def _both(mine: Task, other: Task) -> set[object]:
    return set(map(judgement, verdicts(mine))) & set(map(judgement, verdicts(other)))


def judgement(verdict: Verdict | None) -> object:
    return verdict and (verdict.get("reviewedAt"), verdict.get("by"), verdict["result"])


def work_of(task: Task | None) -> Json:
    return {key: cast(Json, task).get(key) for key in NO_WORK} if task else NO_WORK


def _put(task: Any, work: Json, past: list[Verdict]) -> None:
    for key, value in (work | {"pastVerdicts": list(past)}).items():
        if value or key in ("evidence", "verdict"):
            task[key] = value
        else:
            task.pop(key, None)


def _merged_work(merge: Merge, task_id: str, base: Json, ours: Json, theirs: Json) -> Json:
    if base in (ours, theirs) or ours == theirs:
        return theirs if ours == base else ours
    mine, yours = _advance(base, ours), _advance(base, theirs)
    same_basis = all(ours[key] == theirs[key] for key in ("evidence", "disposition"))
    results = {
        side["verdict"]["result"] for side in (ours, theirs) if side["verdict"] and side["verdict"] != base["verdict"]
    }
    if same_basis and len(results) < 2:
        return max(ours, theirs, key=lambda side: bool(side["verdict"]) and side["verdict"] != base["verdict"])
    disposed = ours["disposition"] != theirs["disposition"]
    if not same_basis and mine != yours and (not disposed or min(mine, yours) == 0):
        return ours if mine > yours else theirs
    problem = "was passed on one side and failed on the other" if same_basis else "was worked on by both sides"
    return ours if merge.clash(f"task {task_id}", problem, ours, theirs) == "ours" else theirs


def _advance(base: Json, side: Json) -> int:
    """Rate a side's progress on a task: 2 for new evidence or a disposition, 1 for a new verdict, otherwise 0."""
    if (side["evidence"], side["disposition"]) != (base["evidence"], base["disposition"]):
        return 2
    return int(bool(side["verdict"]) and side["verdict"] != base["verdict"])


def reopen_outdated(merge: Merge, merged: State, sides: list[State]) -> None:
    """Set a finished task back to pending if the other side has changed what it was meant to do."""
    seen = [({task["id"]: work_of(task) for task in all_tasks(side)}, impact(side, merged)) for side in sides]
    for task in all_tasks(merged):
        name = task["id"]
        makers = [affected for work, affected in seen if work.get(name) == work_of(task)]
        if task["status"] == "done" and all(name in affected for affected in makers):
            reopen(task, "A merge brought in a change to what it was done against")
            merge.notes.append(f"{name} is pending again: what it was done against changed on the other side")
        if task["status"] == "pending" and needs_a_person(task):
            task["status"] = "blocked"
