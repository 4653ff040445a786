"""Describe a sprint's tasks in full for people: what is stored, with all that follows from it."""

from collections import defaultdict

from kyro.domain.evidence.grades import cautions
from kyro.domain.model import Json, Sprint, Task
from kyro.domain.records.events import sprint_key
from kyro.domain.sprint.owners import owner
from kyro.domain.sprint.tasks import (
    awaits_review,
    grade_and_grounds,
    graded_evidence,
    is_disposed,
    is_ready,
    passed_ids,
    risk,
    sprint_tasks,
    standing,
    verdicts,
    waits_for,
)
from kyro.domain.sprint.verdicts import task_digest, why_reopened


def described_tasks(sprint: Sprint, *, is_closed: bool) -> list[Json]:
    tasks = sprint_tasks(sprint)
    passed = passed_ids(tasks)
    phases = {task["id"]: phase["title"] for phase in sprint["phases"] for task in phase["tasks"]}
    followers = defaultdict(list)
    for task in tasks:
        for name in task["depends_on"]:
            followers[name].append(task["id"])

    def described(task: Task) -> Json:
        return {
            **task,
            "key": sprint_key(task["id"], sprint["n"]),
            "sprint": sprint["n"],
            "closed": is_closed,
            "phase": phases.get(task["id"], "Emergent"),
            "standing": standing(task),
            "dropped": is_disposed(task),
            "ready": not is_closed and is_ready(task, passed),
            "owner": owner(task),
            "kind": task.get("kind"),
            "risk": risk(task),
            **grade_and_grounds(task),
            "cautions": cautions(graded_evidence(task)),
            "reopenedBecause": why_reopened(task),
            "waitsFor": waits_for(task, passed),
            "neededBy": followers[task["id"]],
            "verdicts": verdicts(task),
            "digest": task_digest(task) if awaits_review(task) else None,
        }

    return list(map(described, tasks))
