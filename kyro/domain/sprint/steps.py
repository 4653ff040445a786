"""Build the command that Kyro suggests as the next step in each state."""

import re
from shlex import quote

from kyro.domain.model import Json, State, Task
from kyro.domain.plan.graph import cycles
from kyro.domain.plan.requirements import unbuilt
from kyro.domain.records.debt import overdue, unresolved
from kyro.domain.sprint.policy import Policy
from kyro.domain.sprint.routing import Route
from kyro.domain.sprint.tasks import (
    active_sprint,
    all_tasks,
    awaits_review,
    failures_since_unblock,
    is_disposed,
    is_settled,
    needs_a_person,
    standing,
)

PLAN_COMMAND = "kyro plan --from plan.json"
QA_COMMAND = "kyro record-qa --verdict pass"
AMEND_COMMAND = "kyro plan --update-active --example"
ADD_A_CHECK = 'kyro check add --run "the test command"'
EMERGENT_COMMAND = 'kyro add-emergent --title "the task" --acceptance "what must hold"'
# This layer cannot import the catalogue, so a test checks that no command is split by its --scope.
VERBS_WITH_ACTIONS = "task|debt|risk|requirement|rule|adr|decision|scenario|scope|learn|checkpoint"
TAKE_NO_SCOPE = (
    "init|sync|uninstall|check|config|plugin|mcp|completion|schema|capabilities|patterns|resolve|merge-driver|prove"
    "|scope list|scope set-active|learn add|learn list|learn remove"
)
COMMAND_HEAD = rf"(?<![\w/.-])kyro (?!(?:{TAKE_NO_SCOPE})(?![\w-]))(?:(?:{VERBS_WITH_ACTIONS}) [a-z-]+|[a-z][a-z-]*)"


def evidence_command(task: Task) -> str:
    return f'kyro record-evidence {quote(task["id"])} --summary "what changed"'


def unblock_command(task: Task) -> str:
    return f'kyro unblock {quote(task["id"])} --reason "what is different now"'


def take_another(task: Task) -> str:
    return f"For another task: kyro next --by YOUR-NAME. To take this one: kyro start {quote(task['id'])} --take-over"


def task_command(task: Task) -> str:
    if needs_a_person(task):
        return unblock_command(task)
    if awaits_review(task) and task["evidence"]:
        return f"kyro review {quote(task['id'])} --verdict pass"
    return evidence_command(task)


def first_command(*, set_up: bool) -> str:
    return PLAN_COMMAND if set_up else "kyro init"


def next_command(state: State, step: Route, policy: Policy) -> str | None:
    if step.task:
        return task_command(step.task)
    match step.action:
        case "plan_sprint":
            return PLAN_COMMAND
        case "clarify":
            return 'kyro clarify --question 1 --answer "the answer"'
        case "resolve_blocker":
            return str(task_blockers(state)[0]["remedyCommand"])
        case "qa_or_close" | "close_sprint" if late := overdue(state):
            return f'kyro debt resolve {quote(late[0]["id"])} --note "how it was settled"'
        case "qa_or_close" if policy.needs_qa(active_sprint(state)):
            return QA_COMMAND
        case "qa_or_close" | "close_sprint":
            return 'kyro close-sprint --summary "what was delivered" --yes'
        case "await_scope_completion" if left := unbuilt(state):
            return _plan_requirement(left[0]["id"])
        case "await_scope_completion":
            return f'kyro debt resolve {quote(unresolved(state)[0]["id"])} --note "how it was settled"'
    return None


def left_to_build(state: State, step: Route, scope: str | None = None) -> list[Json]:
    """List the `must` requirements that have no passed work. Once the roadmap is spent, each has its ways on."""

    def ways_on(name: str) -> list[str]:
        drop = f'kyro requirement drop {quote(name)} --reason "why it is not needed" --yes'
        return [_plan_requirement(name), drop] if step.action == "await_scope_completion" else []

    return [
        {"id": r["id"], "statement": r["statement"], "waysOn": [in_scope(way, scope) for way in ways_on(r["id"])]}
        for r in unbuilt(state)
    ]


def _plan_requirement(name: str) -> str:
    return f"kyro scope reopen --reason {quote(f'{name} is not built')} --yes"


def task_blockers(state: State) -> list[Json]:
    """List the root causes that stop work. Tasks that merely wait for a blocked task are not listed."""
    tasks = all_tasks(state)
    known = {task["id"]: task for task in tasks}
    remaining = [task for task in tasks if not is_settled(task)]
    blockers = [blocker for task in remaining if (blocker := _blocker(task, known))]
    for cycle in cycles({task["id"]: task["depends_on"] for task in remaining}):
        blockers.append(
            _entry("cycle", cycle[0], f"tasks wait for each other: {' > '.join(cycle)}", "kyro repair --yes")
        )
    return blockers


def _blocker(task: Task, known: dict[str, Task]) -> Json | None:
    name = task["id"]
    if needs_a_person(task):
        reason = f"{name} failed {failures_since_unblock(task)} reviews; a person decides whether to try again"
        return _entry("failed_reviews", name, reason, unblock_command(task))
    for dependency in task["depends_on"]:
        if dependency not in known:
            reason = f"{name} waits for {dependency}, which does not exist"
            return _entry("missing_dependency", name, reason, "kyro repair --yes")
        if is_disposed(known[dependency]):
            reason = f"{name} waits for {dependency}, which was {standing(known[dependency])}"
            return _entry("disposed_dependency", name, reason, _dispose_command(name, "deferred"))
    if task["status"] == "blocked":
        why = task["evidence"]["summary"] if task["evidence"] else "no reason is recorded"
        return _entry("blocked", name, f"{name} is blocked: {why}", unblock_command(task))
    return None


def _dispose_command(task_id: str, kind: str) -> str:
    return f'kyro record-evidence {quote(task_id)} --disposition {kind} --reason "why"'


def _entry(code: str, task_id: str, reason: str, remedy: str) -> Json:
    ways = [remedy, AMEND_COMMAND, _dispose_command(task_id, "deferred"), _dispose_command(task_id, "cancelled")]
    return {
        "code": code,
        "object": task_id,
        "reason": reason,
        "remedyCommand": remedy,
        "waysOut": list(dict.fromkeys(ways)),
    }


def in_scope(text: str, scope: str | None) -> str:
    """Add `--scope` to the Kyro commands in a hint, so that they act on `scope` and not on the default one."""
    if scope is None or "--scope" in text:
        return text
    return re.sub(COMMAND_HEAD, lambda command: f"{command[0]} --scope {quote(scope)}", text)


def blockers(state: State, scope: str | None = None) -> list[str | Json]:
    """List all blockers: those that people noted in the handoff, then those found in the tasks."""
    found = task_blockers(state)
    for entry in found:
        entry["waysOut"] = [in_scope(command, scope) for command in entry["waysOut"]]
        entry["remedyCommand"] = entry["waysOut"][0]
    return [*state["handoff"]["blockers"], *found]
