"""start, unblock, add-emergent, and taking a task out of the sprint."""

from collections.abc import Sequence

from kyro.app.brief import with_next_step
from kyro.app.change import changing
from kyro.app.declaration import Person, Rest, Tool, command
from kyro.app.options import CONCERN, KIND, RISK, TASK, remark, switch, value, values
from kyro.app.session import Answer, Session, guard
from kyro.domain.errors import refuse_problems
from kyro.domain.evidence.grades import KINDS
from kyro.domain.model import Json
from kyro.domain.plan import planning
from kyro.domain.plan.problems import task_problems
from kyro.domain.records.grounds import lacking_decisions
from kyro.domain.sprint import dispositions, work
from kyro.domain.sprint.owners import MAKER, own_name
from kyro.domain.sprint.tasks import active_sprint, all_tasks, find_task, is_settled
from kyro.domain.text import listing


@command(
    "start",
    TASK,
    switch("--take-over", "become its owner, though someone else started it"),
    example="kyro start T1 --by ana",
    writes=True,
    pre_approved=True,
)
def start(session: Session, task_id: str, *, take_over: bool = False) -> Answer:
    """Mark a task as yours, and in progress. Optional: evidence can be recorded without it."""
    with changing(session, MAKER) as change:
        task = work.workable_task(change.state, task_id)
        change.warnings += work.start(change.state, task, change.act.by, take_over=take_over)
        by = f", by {name}" if (name := own_name(task["owner"])) else ""
        data = {"taskId": task["id"], "status": task["status"], "owner": task["owner"]}
        return change.commit(f"{task['id']} is in progress{by}", data)


@command(
    "unblock",
    TASK,
    value("--reason", "what is different now", required=True),
    example='kyro unblock T1 --reason "Criterion 2 means UTC."',
    writes=True,
    person=Person("A person decides whether a blocked task gets another try."),
    rest=Rest("task_id reason"),
    tool=Tool("unblock_task", "Retry a blocked task, if a person agrees.", "task_id reason confirm=yes scope"),
)
def unblock(session: Session, task_id: str, reason: str) -> Answer:
    """Let work on a blocked task go on. This is a person's decision."""
    guard(session, "unblock_task", f"unblock {task_id}")
    with changing(session, "user") as change:
        task = find_task(change.state, task_id)
        work.unblock(task, reason, change.act)
        data = {"taskId": task["id"], "status": task["status"]}
        return with_next_step(change, change.commit(f"{task['id']} is unblocked", data, reason=reason))


@command(
    "add-emergent",
    value("--title", "the task in a line", required=True),
    values("--acceptance", "a criterion", "acceptance", required=True),
    remark("--description", "what to do"),
    remark("--context", "what the maker should know"),
    values("--check", "a command that checks it", "checks", "COMMAND"),
    values("--file", "a file to touch", "files", "PATH"),
    values("--depends-on", "a task that must pass first", "depends_on", "TASK"),
    values("--scenario", "a scenario that it delivers", "scenarios", "ID"),
    KIND,
    RISK,
    CONCERN,
    example='kyro add-emergent --title "Refuse blank lines" --acceptance "A blank line raises ValueError."',
    writes=True,
    tool=Tool(
        "add_emergent",
        f"Add a task that came up. checks are shell commands that test it. kind: {'|'.join(KINDS)}.",
        "title acceptance description checks kind depends_on scope",
        as_text=("kind",),
    ),
)
def add_emergent(
    session: Session,
    title: str,
    acceptance: Sequence[str],
    *,
    description: str | None = None,
    context: str | None = None,
    files: Sequence[str] = (),
    depends_on: Sequence[str] = (),
    checks: Sequence[str] = (),
    scenarios: Sequence[str] = (),
    risk: str | None = None,
    kind: str | None = None,
    concerns: Sequence[str] = (),
) -> Answer:
    """Add a task that turned up during the sprint."""
    with changing(session) as change:
        state = change.state
        sprint = active_sprint(state)
        task_ids = {task["id"] for task in all_tasks(state)}
        row: Json = {
            "title": title,
            "description": description or "",
            "context": context or "",
            "files_to_touch": list(files),
            "acceptance_criteria": list(acceptance),
            "depends_on": [find_task(state, name)["id"] for name in depends_on],
            "scenario_refs": list(scenarios),
            "checks": list(checks),
            "kind": kind,
            "risk": risk,
            "concerns": list(concerns),
        }
        problems = task_problems("", row, task_ids, {scenario["id"] for scenario in state["spec"]["scenarios"]})
        refuse_problems(list(problems), "the task cannot be added", "correct those and try again")
        task = planning.add_emergent(sprint, row)
        change.warnings += lacking_decisions(state, [task])
        return change.commit(f"Added {task['id']}: {title}", {"id": task["id"], "taskId": task["id"], "task": task})


def dispose(session: Session, task_id: str, kind: str, reason: str, target: str | None) -> Answer:
    with changing(session) as change:
        state = change.state
        task, known_debt = find_task(state, task_id), len(state["debt"])
        dispositions.dispose(state, task, kind, reason, target, change.act)
        if waiting := [t["id"] for t in all_tasks(state) if task["id"] in t["depends_on"] and not is_settled(t)]:
            remedy = f"kyro task edit {waiting[0]} --remove-dependency {task['id']}"
            change.warnings.append(f"these depend on it, and cannot go on as they are: {listing(waiting)}; {remedy}")
        held = [item["id"] for item in state["debt"][known_debt:]]
        message = f"{task['id']} is {kind}" + (f"; {held[0]} holds its place" if held else "")
        data = {"taskId": task["id"], "status": task["status"], "disposition": task["disposition"]}
        return with_next_step(change, change.commit(message, data, reason=reason))
