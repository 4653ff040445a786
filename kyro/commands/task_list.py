"""task list and task show: read tasks, in any sprint and any scope."""

import re
from collections.abc import Sequence

from kyro.app.declaration import Rest, command
from kyro.app.options import argument, number, switch, value, values, whole_number
from kyro.app.session import Answer, Session, has_scope, read_state
from kyro.domain.errors import KyroError
from kyro.domain.model import Json, State
from kyro.domain.sprint import dispositions
from kyro.domain.sprint.descriptions import described_tasks
from kyro.domain.sprint.owners import is_same
from kyro.domain.sprint.tasks import begun_sprints
from kyro.domain.text import by_id
from kyro.store import archive
from kyro.store.load import load_state
from kyro.store.workspace import Workspace
from kyro.views.tasks import task_list_text, task_text

STATUSES = ("pending", "in_progress", "blocked", "in_review", "passed", "done", *dispositions.KINDS)
EVERY_SPRINT = "all"
IN_A_ROW = "scope sprint closed id key title phase standing ready waitsFor owner kind risk grade"


def status_name(text: str) -> str:
    """Accept a status as the board and other trackers spell it, such as "In Progress" and "To Do"."""
    name = re.sub(r"[\s-]+", "_", text.strip().lower())
    return "pending" if name in ("todo", "to_do") else name


def sprint_choice(text: str) -> int | str:
    if text.strip().lower() == EVERY_SPRINT:
        return EVERY_SPRINT
    try:
        return whole_number(text)
    except ValueError:
        raise ValueError(f"must be a sprint's number or {EVERY_SPRINT}, not {text!r}") from None


@command(
    "task list",
    values("--status", f"one of {', '.join(STATUSES)}", "statuses", "STATUS", convert=status_name, choices=STATUSES),
    switch("--ready", "only tasks that can be worked on now"),
    value("--owner", "only tasks that this name started or made", metavar="NAME"),
    value("--sprint", "default: the active sprint, else the last", metavar="N|all", convert=sprint_choice),
    switch("--all-scopes --all", "look in every scope"),
    view=task_list_text,
    example="kyro task list --ready --all-scopes",
    pre_approved=True,
    rest=Rest("statuses ready owner sprint all_scopes"),
)
def list_tasks(
    session: Session,
    *,
    statuses: Sequence[str] = (),
    ready: bool = False,
    owner: str | None = None,
    sprint: int | str | None = None,
    all_scopes: bool = False,
) -> Answer:
    """List tasks, one a line."""

    def is_wanted(task: Json) -> bool:
        names = (task["standing"], "done") if task["standing"] in ("in_review", "passed") else (task["standing"],)
        has_status = not statuses or any(name in statuses for name in names)
        return has_status and (task["ready"] or not ready) and (owner is None or is_same(owner, task["owner"]))

    warnings: list[str] = []
    if all_scopes or not has_scope(session):
        tasks = _in_every_scope(session.workspace, sprint, warnings)
    else:
        tasks = _tasks(session.workspace, read_state(session), sprint)
    rows = [{key: task[key] for key in IN_A_ROW.split()} for task in tasks if is_wanted(task)]
    return Answer({"tasks": rows, "warnings": warnings})


def _tasks(workspace: Workspace, state: State, sprint: int | str | None) -> list[Json]:
    numbers = [sprint] if isinstance(sprint, int) else begun_sprints(state)[0 if sprint else -1 :]
    sprints = (archive.sprint_numbered(workspace, state, n) for n in numbers)
    return [
        {"scope": state["scope"], **task}
        for one in sprints
        for task in described_tasks(one, is_closed=one is not state["activeSprint"])
    ]


def _in_every_scope(workspace: Workspace, sprint: int | str | None, warnings: list[str]) -> list[Json]:
    tasks = []
    for scope in workspace.scopes():
        try:
            state = load_state(workspace, scope)
            if not isinstance(sprint, int) or sprint in begun_sprints(state):
                tasks += _tasks(workspace, state, sprint)
        except KyroError as error:
            warnings.append(f"{scope} is left out: {error.message}; {error.remedy}")
    return tasks


@command(
    "task show",
    argument("task_id", "TASK", "the task's id; T1@2 is T1 of sprint 2"),
    number("--sprint", "default: the latest sprint that has such a task"),
    view=task_text,
    example="kyro task show T1@2",
    pre_approved=True,
    rest=Rest("task_id sprint"),
)
def show(session: Session, task_id: str, *, sprint: int | None = None) -> Answer:
    """Show a task, with its evidence and every review."""
    state = read_state(session)
    found, task = archive.task_of_any_sprint(session.workspace, state, task_id, sprint)
    described = by_id(_tasks(session.workspace, state, found["n"]), task["id"])
    return Answer({"scope": state["scope"], "task": described})
