"""Read the data for the web board that no verb provides."""

import os
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from kyro.app.session import Answer, Session, now, read_state
from kyro.commands.traceability import scope_chain
from kyro.domain.errors import KyroError
from kyro.domain.model import Debt, Json, LedgerEntry, Sprint, State
from kyro.domain.moments import recorded_time
from kyro.domain.plan.questions import open_questions
from kyro.domain.records import debt
from kyro.domain.sprint.descriptions import described_tasks
from kyro.domain.sprint.tasks import (
    grade,
    has_passed,
    is_disposed,
    sprint_number,
    sprint_tasks,
    task_summary,
    verdicts,
)
from kyro.proof import check_output
from kyro.proof.task_diff import task_diff
from kyro.store import archive
from kyro.store.load import load_project
from kyro.store.revision import state_paths
from kyro.store.workspace import Workspace


def current_work(session: Session) -> Answer:
    """The open questions, the requirements, and the active sprint with each of its tasks in full."""
    state = read_state(session)
    sprint = state["activeSprint"]
    spec = {"questions": open_questions(state), "requirements": state["spec"]["requirements"]}
    return Answer(spec | {"sprint": sprint and _described(sprint, is_closed=False)})


def closed_sprints(session: Session) -> Answer:
    """Every closed sprint, latest first. One whose archive cannot be read says why."""
    state = read_state(session)
    return Answer({"sprints": [_closed(session.workspace, state["scope"], entry) for entry in state["ledger"][::-1]]})


def task_source(session: Session, number: int, task_id: str) -> Answer:
    """The diff of a task's files, and what each of its checks printed."""
    workspace, state = session.workspace, read_state(session)
    sprint = archive.sprint_numbered(workspace, state, number)
    task = next(task for task in sprint_tasks(sprint) if task["id"] == task_id)
    output = check_output.read(workspace, task["evidence"]) if task["evidence"] else []
    return Answer({"files": task_diff(workspace, state, sprint, task), "output": output})


def burn_up(session: Session) -> Answer:
    """How many tasks were planned, passed and proven, after each moment when one of those counts changed."""
    state = read_state(session)
    sprints = archive.closed_sprints(session.workspace, state)
    if state["activeSprint"]:
        sprints.append(state["activeSprint"])
    closed_at = {entry["n"]: entry["closedAt"] for entry in state["ledger"]}
    totals, points = {"planned": 0, "passed": 0, "proven": 0}, []
    steps = [step for sprint in sprints for step in _steps(sprint, closed_at.get(sprint["n"]) or now())]
    for moment, added in sorted(steps, key=lambda step: step[0]):
        totals = {name: count + added.get(name, 0) for name, count in totals.items()}
        points.append({"at": moment.astimezone(UTC).isoformat(), **totals})
    return Answer({"points": points})


def decision_context(session: Session) -> Answer:
    """The project's principles, and the key of each task that an ADR names."""
    named = _tasks_of_adrs(session.workspace, read_state(session))
    return Answer({"principles": load_project(session.workspace).get("principles", []), "namedTasks": named})


def debt_by_age(session: Session) -> Answer:
    """The scope's debt, oldest and then most urgent first. Its age is the number of sprints begun since it arose."""
    state = read_state(session)
    late = {item["id"] for item in debt.overdue(state)}
    items: list[Json] = [
        {
            **item,
            "age": _age(state, item),
            "overdue": item["id"] in late,
            "higher": debt.PRIORITIES[: debt.PRIORITIES.index(item["priority"])],
        }
        for item in debt.all_debt(state)
    ]
    items.sort(key=lambda item: (item["age"] is None, -(item["age"] or 0), len(item["higher"])))
    return Answer({"debt": items, "nextSprint": sprint_number(state) + 1})


def require_self_contained(workspace: Workspace) -> None:
    """Refuse if a symbolic link leads out of the state folder, so that the server shows none of the user's files."""
    home = os.path.realpath(workspace.home)
    for path in state_paths(workspace):
        if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(home):
            message = f"{workspace.relative(path)} leads out of the state folder through a symbolic link"
            raise KyroError("INVALID_PROJECT_STATE", message, "replace the link with a real file or folder")


def _tasks_of_adrs(workspace: Workspace, state: State) -> Json:
    """Only the archives say which sprint's task an ADR means. If one is damaged, the ADRs show without those links."""
    if not any(adr.get("links", {}).get("tasks") for adr in state["adrs"]):
        return {}
    try:
        chain = scope_chain(workspace, state)
    except KyroError:
        return {}
    names = {task["key"]: task["id"] for task in chain["tasks"]}
    return {entry["id"]: {names.get(key): key for key in entry["tasks"]} for entry in chain["decisions"]}


def _described(sprint: Sprint, *, is_closed: bool) -> Json:
    facts = {key: value for key, value in sprint.items() if key not in ("phases", "emergentTasks")}
    tasks = described_tasks(sprint, is_closed=is_closed)
    return facts | {"taskSummary": task_summary(sprint_tasks(sprint)), "tasks": tasks}


def _closed(workspace: Workspace, scope: str, entry: LedgerEntry) -> Json:
    try:
        sprint = _described(archive.closed_sprint(workspace, scope, entry), is_closed=True)
        retro = archive.read_checkpoint(workspace, scope, entry).get("close", {}) if "checkpoint" in entry else {}
    except KyroError as error:
        return {**entry, "title": entry["slug"], "tasks": [], "problem": error.message}
    return {**entry, **sprint, "retro": retro}


def _steps(sprint: Sprint, latest: str) -> Iterator[tuple[datetime, dict[str, int]]]:
    """Yield when the burn-up's counts rose.

    Planning has no time, so tasks count from the first evidence or verdict. Without either, they count from `latest`.
    """
    tasks = [task for task in sprint_tasks(sprint) if not is_disposed(task)]
    if not tasks:
        return
    stamps = [task["evidence"].get("recordedAt") for task in tasks if task["evidence"]]
    stamps += [verdict.get("reviewedAt") for task in tasks for verdict in verdicts(task)]
    moments = [moment for stamp in stamps if stamp and (moment := recorded_time(stamp))]
    moments = moments or [recorded_time(latest) or datetime.now(UTC)]
    yield min(moments), {"planned": len(tasks)}
    for task in filter(has_passed, tasks):
        passed_at = recorded_time(verdicts(task)[-1].get("reviewedAt", "")) or max(moments)
        yield passed_at, {"passed": 1, "proven": int(grade(task) == "proven")}


def _age(state: State, item: Debt) -> int | None:
    """Return a debt item's age in sprints, or None if its origin is free text, as early versions wrote it."""
    origin = str(item["origin"])
    return max(sprint_number(state) - int(origin), 0) if origin.isdecimal() else None
