"""How a passed task stands once its commands have run again."""

from collections.abc import Mapping

from kyro.domain.checks import rests_on
from kyro.domain.model import Json, Task
from kyro.domain.policy import Policy
from kyro.domain.tasks import proof


def judge(task: Task, failures: Mapping[str, str], policy: Policy) -> Json:
    """`failures` says how each failed command ended."""
    commands = rests_on(task)
    problems = [f"`{command}` {failures[command]}" for command in commands if command in failures]
    is_proven = proof(task) == "proven"
    if policy.require_proof and not is_proven:
        problems.append("it is only claimed, and the policy requires proof")
    result = "proven" if is_proven else "claimed"
    if problems:
        result = "failed"
    return {"id": task["id"], "title": task["title"], "result": result, "commands": commands, "problems": problems}
