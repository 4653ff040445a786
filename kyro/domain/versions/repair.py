"""Mending what a text merge or a hand edit broke, without losing a record."""

import re
from collections.abc import Iterator
from typing import Any

from kyro.domain.model import Project, State
from kyro.domain.plan.graph import cycles
from kyro.domain.records.decision_log import logged_decisions
from kyro.domain.records.risks import all_risks
from kyro.domain.records.rules import every_rule
from kyro.domain.sprint.tasks import all_tasks, has_passed, is_disposed, live_tasks
from kyro.domain.sprint.verdicts import void_broken_passes
from kyro.domain.text import next_id


def repair(state: State) -> list[str]:
    """Fix repeated ids, broken references and dependency cycles. Return a line for each fix."""
    spec = state["spec"]
    collections = (
        all_tasks(state),
        spec["requirements"],
        spec["scenarios"],
        state["debt"],
        state["conventions"],
        state["adrs"],
        logged_decisions(state),
        all_risks(state),
    )
    mended = [line for records in collections for line in renumber_repeats(records)]
    mended += _drop_dead_references(state)
    mended += _break_cycles(state)
    void_broken_passes(state)
    return mended


def repair_project(project: Project, state: State | None) -> list[str]:
    shared = project.get("conventions", [])
    mended = [*renumber_repeats(shared), *renumber_repeats(project.get("checks", []))]
    taken = {rule["id"] for rule in every_rule(state, project)}
    owners = {rule["id"]: rule["rule"] for rule in shared}
    for rule in state["conventions"] if state else []:
        if owners.get(old := rule["id"], rule["rule"]) != rule["rule"]:
            rule["id"] = fresh_id(old, taken)
            taken.add(rule["id"])
            for adr in state["adrs"] if state else []:
                links = adr.get("links", {}).get("conventions", [])
                links[:] = [rule["id"] if name == old else name for name in links]
            mended.append(f"the scope's rule {old} is now {rule['id']}, since a global rule has that id")
    return mended


def fresh_id(like: str, taken: set[str]) -> str:
    """An unused id of the same family: debt-7 for debt-2, ADR-0004 for ADR-0001."""
    digits = re.search(r"(?<!\d)\d++$", like)
    number = digits[0] if digits else ""
    return next_id(
        like.removesuffix(number) if number else f"{like}-", taken, width=len(number) if number[:1] == "0" else 1
    )


def renumber_repeats(records: list[Any]) -> Iterator[str]:
    """Give new ids to records that repeat one, and yield a line for each. The first keeps the id and its references."""
    taken = {record["id"] for record in records}
    seen: set[str] = set()
    for record in records:
        old = record["id"]
        if old in seen:
            record["id"] = fresh_id(old, taken)
            taken.add(record["id"])
            yield f"the second {old} is now {record['id']}"
        seen.add(old)


def _drop_dead_references(state: State) -> Iterator[str]:
    tasks = live_tasks(state)
    task_ids = {task["id"] for task in all_tasks(state)}
    scenario_ids = {scenario["id"] for scenario in state["spec"]["scenarios"]}
    for task in tasks:
        for references, known in ((task["depends_on"], task_ids), (task["scenario_refs"], scenario_ids)):
            for name in [name for name in references if name not in known]:
                references.remove(name)
                yield f"{task['id']} no longer refers to {name}, which does not exist"


def _break_cycles(state: State) -> Iterator[str]:
    tasks = {task["id"]: task for task in all_tasks(state) if not is_disposed(task) and not has_passed(task)}
    for *_, waiter, awaited in cycles({name: task["depends_on"] for name, task in tasks.items()}):
        tasks[waiter]["depends_on"].remove(awaited)
        yield f"{waiter} no longer waits for {awaited}, which closed a cycle"
