"""review: record a checker's verdict on a task."""

from collections.abc import Sequence

from kyro.app import gating
from kyro.app.brief import with_next_step
from kyro.app.change import Change, changing, diverged, read_changeable
from kyro.app.declaration import OVERRIDING, Rest, Tool, command
from kyro.app.options import OVERRIDE, TASK, choice, value, values
from kyro.app.session import Answer, Session, guard
from kyro.domain.errors import KyroError
from kyro.domain.model import Json, Task
from kyro.domain.plan.analysis import require_principles
from kyro.domain.plan.questions import require_no_questions
from kyro.domain.sprint import agents
from kyro.domain.sprint import review as rules
from kyro.domain.sprint.owners import CHECKER
from kyro.domain.sprint.tasks import (
    MAX_FAILED_REVIEWS,
    failures_since_unblock,
    find_task,
    grade,
    has_passed,
    needs_a_person,
)
from kyro.domain.sprint.verdicts import task_digest
from kyro.proof.changes import evidence_files
from kyro.store import agent_log
from kyro.store.load import load_policy


@command(
    "review",
    TASK,
    choice("--verdict", ("pass", "fail"), "the result", required=True),
    values("--checked-criterion", "a met criterion, by number or text; by default, all", "checked", "N"),
    values("--waive-criterion", "a criterion that is excused, and why", "waived", "N::REASON"),
    values("--finding", "a critical, warning or suggestion finding", "findings", "SEVERITY:TEXT"),
    value("--digest", "refuse unless the task is still what --dry-run showed", metavar="DIGEST"),
    OVERRIDE,
    example='kyro review T1 --verdict fail --finding "critical:-5 g is still accepted."',
    writes=True,
    pre_approved=True,
    person=OVERRIDING,
    rest=Rest("task_id verdict checked waived findings digest"),
    tool=Tool(
        "review_task",
        'Judge a task. Previews unless confirm. Finding: "critical|warning|suggestion:text". '
        'Waiver: "N::reason". Override: "gate::reason".',
        "task_id verdict checked_criteria=checked waived_criteria=waived findings overrides by=actor confirm=yes scope",
        previews_unless_confirmed=True,
    ),
)
def review(
    session: Session,
    task_id: str,
    verdict: str,
    *,
    checked: Sequence[str] = (),
    waived: Sequence[str] = (),
    findings: Sequence[str] = (),
    digest: str | None = None,
    overrides: Sequence[str] = (),
) -> Answer:
    """Pass or fail a task that has evidence."""
    guard(session, "review_task", f"record the verdict on {task_id}")
    reasons = gating.read_overrides(session, overrides)
    before = read_changeable(session)
    seen = find_task(before, task_id)
    gates = gating.run_review(session.workspace, before, seen) if verdict == "pass" else []
    with changing(session._replace(scope=before["scope"]), CHECKER) as change:
        task = find_task(change.state, task_id)
        if task_digest(task) != task_digest(seen):
            raise diverged(task["id"])
        require_no_questions(change.state)
        if digest and digest != task_digest(task):
            message = f"{task['id']} is no longer what the digest {digest} described"
            raise KyroError("REVIEW_REQUEST_DIVERGED", message, f"kyro next --task {task['id']}")
        drafted = rules.draft_verdict(task, verdict, checked, waived, findings, change.act)
        if seen_by_hooks := _agents(session, task):
            drafted["agents"] = seen_by_hooks
        if not rules.repeats(task, drafted):
            if verdict == "pass":
                require_principles(change.state, change.documents.project())
            policy = load_policy(session.workspace)
            rules.judge(task, drafted, evidence_files(session.workspace, [task]), policy)
            change.warnings += rules.doubts_about_the_checker(task, drafted, policy) if verdict == "pass" else []
            gating.enforce(change, "review", gates, reasons, task)
            _trace(change, task)
        if verdict == "pass" and not drafted["checked_criteria"]:
            change.warnings.append("no criterion was met: every one is waived")
        data = {"taskId": task["id"], "status": task["status"], "verdict": task["verdict"], "digest": task_digest(task)}
        return with_next_step(
            change, change.commit(_outcome(change, task), data, reason="; ".join([*findings, *waived]))
        )


def _agents(session: Session, task: Task) -> Json | None:
    if session.surface == "run":
        return agents.BY_A_RUN
    # A verdict from the board or from a program is no agent's, whatever an agent asked for before.
    deeds = agent_log.read(str(session.workspace.root)) if session.surface in ("cli", "mcp") else []
    return agents.who_made_and_reviewed(task, deeds)


def _trace(change: Change, task: Task) -> None:
    if has_passed(task):
        change.trace("gate_approved", gate="checker", taskId=task["id"])
    else:
        rounds = failures_since_unblock(task)
        change.trace(
            "retry_count", round=rounds, limit=MAX_FAILED_REVIEWS, blocked=needs_a_person(task), taskId=task["id"]
        )


def _outcome(change: Change, task: Task) -> str:
    if has_passed(task):
        return f"{task['id']} passed ({grade(task)})"
    then = "it is blocked until a person unblocks it" if needs_a_person(task) else "it is sent back to its maker"
    return f"{task['id']} failed review {failures_since_unblock(task)} of {MAX_FAILED_REVIEWS}; {change.clause(then)}"
