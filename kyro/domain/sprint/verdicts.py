"""A verdict holds a digest of what it judged, under the key `seal`, and is void once that digest no longer matches."""

from kyro.domain.digests import digest
from kyro.domain.model import Json, Sprint, State, Task
from kyro.domain.sprint.tasks import all_tasks, risk, sprint_tasks, standing


def meaning(task: Task) -> Json:
    """Return the fields that define what a task asks for, without its title, scenario links and parallel mark."""
    return {
        "description": task["description"],
        "context": task["context"],
        "files_to_touch": task["files_to_touch"],
        "acceptance_criteria": task["acceptance_criteria"],
        "depends_on": task["depends_on"],
        "checks": task.get("checks", []),
        "risk": risk(task),
        # Only where they are given, so that the digests of tasks without them stay valid.
        **({"kind": task["kind"]} if "kind" in task else {}),
        **({"concerns": task["concerns"]} if task.get("concerns") else {}),
    }


def task_digest(task: Task) -> str:
    return digest([meaning(task), task["evidence"]])[:16]


def sprint_digest(sprint: Sprint) -> str:
    """Return the digest that a QA pass stores, of each task's verdict and status and the definition of done."""
    outcomes = [[task["verdict"] and task["verdict"].get("seal"), standing(task)] for task in sprint_tasks(sprint)]
    return digest([outcomes, sprint["definitionOfDone"]])[:16]


def has_current_qa(sprint: Sprint) -> bool:
    audits = sprint.get("qa")
    return bool(audits and audits[-1].get("seal") == sprint_digest(sprint))


def void_verdict(task: Task) -> None:
    if task["verdict"]:
        task.setdefault("pastVerdicts", []).append(task["verdict"])
        task["verdict"] = None


def reopen(task: Task, why: str) -> None:
    """Void the task's verdict. If it was done, it has to be recorded again, and its brief says why."""
    void_verdict(task)
    if task["status"] == "done":
        task["status"], task["reopenedBecause"] = "pending", why


def why_reopened(task: Task) -> str | None:
    """Say why a task that was done needs work or a review again. Return None if it does not."""
    evidence, verdict, past = task["evidence"], task["verdict"], task.get("pastVerdicts", [])
    if "reopenedBecause" in task or evidence is None:
        return task.get("reopenedBecause")
    if verdict:
        return f"{verdict['by']} sent it back" if verdict["result"] == "fail" and task["status"] != "done" else None
    if past and past[-1]["result"] == "pass" and past[-1]["reviewedAt"] >= evidence["recordedAt"]:
        return "It had passed, and that pass no longer counts, as when an answer or an edit changes the task"
    return None


def void_broken_passes(state: State) -> None:
    """Void each passing verdict whose task or evidence has changed since the review."""
    for task in all_tasks(state):
        verdict = task["verdict"]
        if verdict and verdict["result"] == "pass" and verdict.get("seal") != task_digest(task):
            void_verdict(task)
