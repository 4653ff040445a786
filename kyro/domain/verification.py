"""How a passed task stands once its commands have run again."""

from collections.abc import Iterable, Mapping

from kyro.domain.checks import rests_on
from kyro.domain.model import Json, Project, Task
from kyro.domain.ownership import recorded_files
from kyro.domain.policy import Policy
from kyro.domain.tasks import proof
from kyro.domain.text import listing


def judge(task: Task, failures: Mapping[str, str], project: Project, policy: Policy, removed: list[str]) -> Json:
    """`failures` says how each failed command ended. `removed` is the task's files that later work took away."""
    commands = [command.run for command in rests_on(task, project)]
    failed = {command: f"`{command}` {failures[command]}" for command in commands if command in failures}
    current = {check["run"] for check in project.get("checks", [])}
    outdated = [command for command in failed if removed and command not in current]
    problems = [fault for command, fault in failed.items() if command not in outdated]
    warnings = [f"{failed[command]}, but a later task renamed or removed {listing(removed)}" for command in outdated]
    is_proven = proof(task) == "proven"
    if policy.require_proof and not is_proven:
        problems.append("it is only claimed, and the policy requires proof")
    result = "proven" if is_proven else "claimed"
    if problems or outdated:
        result = "failed" if problems else "outdated"
    facts = {"result": result, "commands": commands, "problems": problems, "warnings": warnings}
    return {"id": task["id"], "title": task["title"], **facts}


def removals(passed: Iterable[Task]) -> dict[str, str]:
    """When each file that these tasks deleted or renamed was last recorded as gone."""
    records = sorted((task["evidence"] for task in passed if task["evidence"]), key=lambda found: found["recordedAt"])
    return {
        path: evidence["recordedAt"]
        for evidence in records
        for path, content in evidence.get("fingerprint", {}).items()
        if content is None
    }


def removed_later(task: Task, gone: Mapping[str, str]) -> list[str]:
    recorded_at = task["evidence"]["recordedAt"] if task["evidence"] else ""
    return [path for path, content in recorded_files(task).items() if content and gone.get(path, "") > recorded_at]
