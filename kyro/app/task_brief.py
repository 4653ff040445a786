"""The part of a brief that is about one task."""

from kyro.domain.evidence.checks import task_commands
from kyro.domain.evidence.grades import cautions, criteria_without_a_test
from kyro.domain.model import Json, Project, State, Task
from kyro.domain.records import risks
from kyro.domain.sprint.lenses import lenses_for
from kyro.domain.sprint.owners import owner
from kyro.domain.sprint.tasks import (
    all_tasks,
    failures_since_unblock,
    grade,
    graded_evidence,
    has_passed,
    is_ready,
    passed_ids,
    proof,
    risk,
    standing,
    verdicts,
    waits_for,
)
from kyro.domain.sprint.verdicts import why_reopened
from kyro.domain.sprint.work import evidence_gaps

NO_TASK: Json = dict.fromkeys(
    ("taskId", "taskTitle", "taskDescription", "taskContext", "nextTaskReview", "taskExecution")
) | {key: [] for key in ("taskFiles", "taskAcceptanceCriteria", "taskScenarios", "taskChecks")}


def task_part(state: State, task: Task, project: Project) -> Json:
    tasks = {other["id"]: other for other in all_tasks(state)}
    sprint, passed = state["activeSprint"], passed_ids(all_tasks(state))
    return {
        "taskCautions": cautions(graded_evidence(task)),
        "taskId": task["id"],
        "taskTitle": task["title"],
        "taskDescription": task["description"],
        "taskContext": task["context"],
        "taskFiles": task["files_to_touch"],
        "taskAcceptanceCriteria": task["acceptance_criteria"],
        "taskChecks": [command.run for command in task_commands(task, project)],
        "taskKind": task.get("kind"),
        "taskRisk": risk(task),
        "taskConcerns": task.get("concerns", []),
        "reviewLenses": lenses_for(task),
        "risks": [risks.with_status(state, one) for one in risks.bearing_on(state, task)],
        "taskStanding": standing(task),
        "taskExecution": {"owner": owner(task), "ready": is_ready(task, passed), "waitsFor": waits_for(task, passed)},
        "taskReopenedBecause": why_reopened(task),
        "taskDependencies": [_dependency(name, tasks.get(name)) for name in task["depends_on"]],
        "taskScenarios": [
            scenario for scenario in state["spec"]["scenarios"] if scenario["id"] in task["scenario_refs"]
        ],
        "taskEvidence": task["evidence"] if task["status"] in ("done", "blocked") else None,
        "taskProof": proof(task),
        "taskGrade": grade(task),
        "criteriaWithoutTest": criteria_without_a_test(task) if graded_evidence(task) else [],
        "evidenceGaps": evidence_gaps(task) if task["status"] == "done" else [],
        "startCommit": sprint["git"]["startCommit"] if sprint and "git" in sprint else None,
        "nextTaskReview": _last_review(task),
    }


def _last_review(task: Task) -> Json:
    """A pass shows that the findings of earlier reviews were fixed, and that an earlier block is dealt with."""
    latest, unblock = next(reversed(verdicts(task)), None), next(reversed(task.get("unblocks", [])), None)
    if latest and unblock and latest["result"] == "pass" and latest["reviewedAt"] > unblock["at"]:
        unblock = None
    return {
        "taskId": task["id"],
        "status": task["status"],
        "hasPassVerdict": has_passed(task),
        "checkerFindings": latest["findings"] if latest else [],
        "failedRounds": failures_since_unblock(task),
        "unblockedBecause": unblock and unblock["reason"],
    }


def _dependency(name: str, task: Task | None) -> Json:
    if task is None:
        return {"id": name, "title": "", "standing": "missing", "summary": None}
    summary = task["evidence"]["summary"] if task["evidence"] and has_passed(task) else None
    return {"id": name, "title": task["title"], "standing": standing(task), "summary": summary}
