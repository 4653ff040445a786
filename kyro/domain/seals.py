"""A verdict is sealed to the definition and the evidence that it judged, and falls when either changes."""

from kyro.domain.digests import digest
from kyro.domain.model import Json, State, Task
from kyro.domain.tasks import all_tasks, risk


def meaning(task: Task) -> Json:
    """What the task asks for. Its title, scenario links and parallel mark only present it."""
    return {
        "description": task["description"],
        "context": task["context"],
        "files_to_touch": task["files_to_touch"],
        "acceptance_criteria": task["acceptance_criteria"],
        "depends_on": task["depends_on"],
        "checks": task.get("checks", []),
        "risk": risk(task),
    }


def seal(task: Task) -> str:
    return digest([meaning(task), task["evidence"]])[:16]


def void_verdict(task: Task) -> None:
    if task["verdict"]:
        task.setdefault("pastVerdicts", []).append(task["verdict"])
        task["verdict"] = None


def void_broken_passes(state: State) -> None:
    """Take the pass from every task that is no longer what its reviewer saw."""
    for task in all_tasks(state):
        verdict = task["verdict"]
        if verdict and verdict["result"] == "pass" and verdict.get("seal") != seal(task):
            void_verdict(task)
