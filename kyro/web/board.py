"""Read the data for the web board that no verb provides."""

import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from kyro.app.session import Answer, Session, read_state
from kyro.domain.digests import digest
from kyro.domain.errors import KyroError
from kyro.domain.evidence.grades import cautions
from kyro.domain.model import Debt, Json, LedgerEntry, Sprint, State, Task
from kyro.domain.moments import recorded_time
from kyro.domain.plan.questions import open_questions
from kyro.domain.records import debt
from kyro.domain.records.events import sprint_key
from kyro.domain.sprint.tasks import (
    awaits_review,
    grade,
    grade_and_grounds,
    graded_evidence,
    has_passed,
    is_disposed,
    passed_ids,
    risk,
    sprint_number,
    sprint_tasks,
    standing,
    task_summary,
    verdicts,
    waits_for,
)
from kyro.domain.sprint.verdicts import task_digest
from kyro.store import archive, live_run
from kyro.store.load import LEARNINGS_FILE
from kyro.store.stamps import signature
from kyro.store.workspace import Workspace


def current_work(session: Session) -> Answer:
    """The open questions, and the active sprint with each of its tasks in full."""
    state = read_state(session)
    sprint = state["activeSprint"]
    return Answer({"questions": open_questions(state), "sprint": sprint and _described(sprint)})


def closed_sprints(session: Session) -> Answer:
    """Every closed sprint, latest first. One whose archive cannot be read says why."""
    state = read_state(session)
    return Answer({"sprints": [_closed(session.workspace, state["scope"], entry) for entry in state["ledger"][::-1]]})


def burn_up(session: Session) -> Answer:
    """How many tasks were planned, passed and proven, after each moment when one of those counts changed."""
    state = read_state(session)
    sprints = archive.closed_sprints(session.workspace, state)
    if state["activeSprint"]:
        sprints.append(state["activeSprint"])
    totals, points = {"planned": 0, "passed": 0, "proven": 0}, []
    steps = [step for sprint in sprints for step in _steps(sprint)]
    for moment, added in sorted(steps, key=lambda step: step[0]):
        totals = {name: count + added.get(name, 0) for name, count in totals.items()}
        points.append({"at": moment.astimezone(UTC).isoformat(), **totals})
    return Answer({"points": points})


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


def revision(workspace: Workspace) -> str:
    """Return a short digest that changes after any write to the state, and as a run goes on."""
    signatures = [repr(live_run.read(workspace))]
    for path in _state_paths(workspace):
        with suppress(OSError):
            signatures.append(f"{path!r} {signature(path.lstat())}")
    return digest(sorted(signatures))[:16]


def require_self_contained(workspace: Workspace) -> None:
    """Refuse if a symbolic link leads out of the state folder, so that the server shows none of the user's files."""
    home = os.path.realpath(workspace.home)
    for path in _state_paths(workspace):
        if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(home):
            message = f"{workspace.relative(path)} leads out of the state folder through a symbolic link"
            raise KyroError("INVALID_PROJECT_STATE", message, "replace the link with a real file or folder")


def _state_paths(workspace: Workspace) -> Iterator[Path]:
    yield workspace.home / LEARNINGS_FILE
    for folder, folders, files in os.walk(workspace.home):
        folders[:] = [name for name in folders if Path(folder, name) not in (workspace.cache, workspace.personal)]
        yield from (Path(folder, name) for name in (*folders, *files))


def _described(sprint: Sprint) -> Json:
    tasks = sprint_tasks(sprint)
    passed = passed_ids(tasks)
    phases = {task["id"]: phase["title"] for phase in sprint["phases"] for task in phase["tasks"]}
    followers: dict[str, list[str]] = {}
    for task in tasks:
        for name in task["depends_on"]:
            followers.setdefault(name, []).append(task["id"])

    def in_full(task: Task) -> Json:
        return {
            **task,
            "key": sprint_key(task["id"], sprint["n"]),
            "sprint": sprint["n"],
            "phase": phases.get(task["id"], "Emergent"),
            "standing": standing(task),
            "dropped": is_disposed(task),
            **grade_and_grounds(task),
            "cautions": cautions(graded_evidence(task)),
            "risk": risk(task),
            "waitsFor": waits_for(task, passed),
            "neededBy": followers.get(task["id"], []),
            "verdicts": verdicts(task),
            "digest": task_digest(task) if awaits_review(task) else None,
        }

    facts = {"n": sprint["n"], "title": sprint["title"], "objective": sprint["objective"], "qa": sprint.get("qa", [])}
    work = {"taskSummary": task_summary(tasks), "tasks": list(map(in_full, tasks))}
    return facts | work | {"definitionOfDone": sprint["definitionOfDone"]}


def _closed(workspace: Workspace, scope: str, entry: LedgerEntry) -> Json:
    try:
        sprint = _described(archive.closed_sprint(workspace, scope, entry))
        retro = archive.read_checkpoint(workspace, scope, entry).get("close", {}) if "checkpoint" in entry else {}
    except KyroError as error:
        return {**entry, "title": entry["slug"], "tasks": [], "problem": error.message}
    return {**entry, **sprint, "retro": retro}


def _steps(sprint: Sprint) -> Iterator[tuple[datetime, dict[str, int]]]:
    """Yield when the burn-up's counts rose. Planning has no time, so tasks count from the first evidence or verdict."""
    tasks = [task for task in sprint_tasks(sprint) if not is_disposed(task)]
    stamps = [task["evidence"].get("recordedAt") for task in tasks if task["evidence"]]
    stamps += [verdict.get("reviewedAt") for task in tasks for verdict in verdicts(task)]
    moments = [moment for stamp in stamps if stamp and (moment := recorded_time(stamp))]
    if not moments:
        return
    yield min(moments), {"planned": len(tasks)}
    for task in filter(has_passed, tasks):
        passed_at = recorded_time(verdicts(task)[-1].get("reviewedAt", "")) or max(moments)
        yield passed_at, {"passed": 1, "proven": int(grade(task) == "proven")}


def _age(state: State, item: Debt) -> int | None:
    """Return a debt item's age in sprints, or None if its origin is free text, as early versions wrote it."""
    origin = str(item["origin"])
    return max(sprint_number(state) - int(origin), 0) if origin.isdecimal() else None
