"""Look up tasks, and answer basic questions about one, such as whether it has passed."""

from collections import Counter
from typing import cast

from kyro.domain.errors import KyroError
from kyro.domain.model import Evidence, Json, Sprint, State, Task, Verdict
from kyro.domain.records.events import sprint_key
from kyro.domain.text import by_id, listing

MAX_FAILED_REVIEWS = 3
GRADES = ("claimed", "checked", "proven")


def active_sprint(state: State) -> Sprint:
    sprint = state["activeSprint"]
    if sprint is None:
        raise KyroError("NO_ACTIVE_SPRINT", f"{state['scope']} has no active sprint", "kyro next")
    return sprint


def sprint_tasks(sprint: Sprint) -> list[Task]:
    return [task for phase in sprint["phases"] for task in phase["tasks"]] + sprint["emergentTasks"]


def all_tasks(state: State) -> list[Task]:
    return sprint_tasks(state["activeSprint"]) if state["activeSprint"] else []


def find_task(state: State, task_id: str) -> Task:
    """Find a task of the active sprint by its id, or by a key such as T1@2."""
    sprint = active_sprint(state)
    tasks = sprint_tasks(sprint)
    task = by_id(tasks, task_id) or by_id(tasks, task_id.removesuffix(sprint_key("", sprint["n"])))
    if task is None:
        known = listing(task["id"] for task in tasks)
        raise KyroError("TASK_NOT_FOUND", f"the sprint has no task {task_id}; it has {known}", "kyro status full")
    return task


def sprint_number(state: State) -> int:
    """The active sprint's number, else the last closed one's, else 0."""
    if state["activeSprint"]:
        return state["activeSprint"]["n"]
    return max((entry["n"] for entry in state["ledger"]), default=0)


def begun_sprints(state: State) -> list[int]:
    """Return the numbers of the closed sprints and of the active one."""
    active = [state["activeSprint"]["n"]] if state["activeSprint"] else []
    return [entry["n"] for entry in state["ledger"]] + active


def risk(task: Task) -> str:
    return task.get("risk", "medium")


def is_disposed(task: Task) -> bool:
    disposition = task.get("disposition")
    # The TypeScript Kyro once wrote "blocked" as a disposition. Such a task still has to be done.
    return disposition is not None and disposition["kind"] != "blocked"


def live_tasks(state: State) -> list[Task]:
    return [task for task in all_tasks(state) if not is_disposed(task)]


def has_passed(task: Task) -> bool:
    verdict = task["verdict"]
    return task["status"] == "done" and verdict is not None and verdict["result"] == "pass"


def is_settled(task: Task) -> bool:
    return has_passed(task) or is_disposed(task)


def awaits_review(task: Task) -> bool:
    return task["status"] == "done" and not has_passed(task) and not is_disposed(task)


def passed_ids(tasks: list[Task]) -> set[str]:
    return {task["id"] for task in tasks if has_passed(task)}


def waits_for(task: Task, passed: set[str]) -> list[str]:
    return [dependency for dependency in task["depends_on"] if dependency not in passed]


def is_ready(task: Task, passed: set[str]) -> bool:
    return task["status"] in ("pending", "in_progress") and not is_disposed(task) and not waits_for(task, passed)


def proof(task: Task) -> str | None:
    """Return `proven` if a check ran for a done task, else `claimed`. This is for programs; people see `grade`."""
    evidence = task["evidence"]
    if evidence is None or task["status"] != "done":
        return None
    for run in evidence.get("runs", []):
        if run["exitCode"] == 0 and not run.get("adHoc"):
            return "proven"
    return "claimed"


def grade(task: Task) -> str | None:
    """Return a done task's grade, one of `GRADES`. Evidence from before grades existed is `checked` at best."""
    evidence, found = task["evidence"], proof(task)
    if evidence is None or found != "proven":
        return found
    return "proven" if evidence.get("grade") == "proven" and evidence.get("failedBefore") else "checked"


def grade_and_grounds(task: Task) -> Json:
    """Return the grade, with the tests that failed before the change or else the reason why there are none."""
    found = grade(task)
    evidence = cast(Json, graded_evidence(task) or {})
    tests = evidence["failedBefore"] if found == "proven" else []
    count = evidence.get("failedBeforeCount", len(tests)) if tests else 0
    return {"grade": found, "failedBefore": tests, "failedBeforeCount": count, "why": evidence.get("why")}


def graded_evidence(task: Task) -> Evidence | None:
    """Return the task's evidence if it is done. A reopened task keeps its old evidence, which no longer applies."""
    return task["evidence"] if task["status"] == "done" else None


def is_imported_claim(task: Task) -> bool:
    """Return whether the task's verdict was imported from another tool, with no review in Kyro."""
    return bool(task["verdict"] and task["verdict"].get("imported"))


def verdicts(task: Task) -> list[Verdict]:
    """Every verdict that the task has had, oldest first."""
    return task.get("pastVerdicts", []) + ([task["verdict"]] if task["verdict"] else [])


def failed_verdicts(task: Task) -> list[Verdict]:
    return [verdict for verdict in verdicts(task) if verdict["result"] == "fail"]


def failures(task: Task) -> int:
    return len(failed_verdicts(task))


def failures_since_unblock(task: Task) -> int:
    unblocks = task.get("unblocks")
    return failures(task) - (unblocks[-1]["afterFailures"] if unblocks else 0)


def needs_a_person(task: Task) -> bool:
    # Asked of every task on every call, and nearly none has had more than one verdict.
    return "pastVerdicts" in task and failures_since_unblock(task) >= MAX_FAILED_REVIEWS and not is_settled(task)


def standing(task: Task) -> str:
    """Return the task's status as every view shows it, such as `passed`, `in_review` or `deferred`."""
    disposition = task.get("disposition")
    if disposition and is_disposed(task):
        return disposition["kind"]
    if task["status"] == "done":
        return "passed" if has_passed(task) else "in_review"
    return task["status"]


def task_summary(tasks: list[Task]) -> Json:
    owed = [task for task in tasks if "disposition" not in task or not is_disposed(task)]
    statuses = Counter([task["status"] for task in owed])
    proofs = Counter([proof(task) for task in tasks if task["verdict"] and has_passed(task)])
    grades = Counter([grade(task) for task in tasks if task["verdict"] and has_passed(task)])
    return {
        "total": len(tasks),
        "pending": statuses["pending"],
        "inProgress": statuses["in_progress"],
        "blocked": statuses["blocked"],
        "done": statuses["done"],
        "verified": proofs.total(),
        "proven": proofs["proven"],
        "claimed": proofs["claimed"],
        "disposed": len(tasks) - len(owed),
        "grades": {name: grades[name] for name in reversed(GRADES)},
    }
