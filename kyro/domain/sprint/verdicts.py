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
        # Only where it is given, so that the digests of tasks without one stay valid.
        **({"kind": task["kind"]} if "kind" in task else {}),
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


def void_broken_passes(state: State) -> None:
    """Void each passing verdict whose task or evidence has changed since the review."""
    for task in all_tasks(state):
        verdict = task["verdict"]
        if verdict and verdict["result"] == "pass" and verdict.get("seal") != task_digest(task):
            void_verdict(task)
