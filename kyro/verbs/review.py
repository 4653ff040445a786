"""review: record a checker's verdict on a task."""

from collections.abc import Sequence

from kyro.domain import review as rules
from kyro.domain.analysis import require_principles
from kyro.domain.errors import KyroError
from kyro.domain.model import Task
from kyro.domain.routing import require_clarified
from kyro.domain.seals import seal
from kyro.domain.tasks import MAX_FAILED_REVIEWS, failures_since_unblock, find_task, grade, has_passed, needs_a_person
from kyro.proof.changes import evidence_files
from kyro.store.load import load_policy
from kyro.verbs import gating
from kyro.verbs.brief import with_next_step
from kyro.verbs.change import Change, changing, diverged, read_changeable
from kyro.verbs.session import Answer, Session, guard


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
    reading = read_changeable(session)
    before = reading.state
    seen = find_task(before, task_id)
    gates = gating.run_review(session.workspace, before, seen) if verdict == "pass" else []
    with changing(session._replace(scope=before["scope"]), "checker", earlier=reading) as change:
        task = find_task(change.state, task_id)
        if seal(task) != seal(seen):
            raise diverged(task["id"])
        require_clarified(change.state, change.next_action)
        if digest and digest != seal(task):
            message = f"{task['id']} is no longer what the digest {digest} described"
            raise KyroError("REVIEW_REQUEST_DIVERGED", message, f"kyro next --task {task['id']}")
        drafted = rules.draft_verdict(task, verdict, checked, waived, findings, change.act)
        if not rules.repeats(task, drafted):
            if verdict == "pass":
                require_principles(change.state, change.documents.project())
            rules.judge(task, drafted, evidence_files(session.workspace, [task]), load_policy(session.workspace))
            gating.enforce(change, "review", gates, reasons, task)
            _trace(change, task)
        if verdict == "pass" and not drafted["checked_criteria"]:
            change.warnings.append("no criterion was met: every one is waived")
        data = {"taskId": task["id"], "status": task["status"], "verdict": task["verdict"], "digest": seal(task)}
        return with_next_step(change, change.commit(_outcome(task), data, reason="; ".join([*findings, *waived])))


def _trace(change: Change, task: Task) -> None:
    if has_passed(task):
        change.trace("gate_approved", gate="checker", taskId=task["id"])
    else:
        rounds = failures_since_unblock(task)
        change.trace(
            "retry_count", round=rounds, limit=MAX_FAILED_REVIEWS, blocked=needs_a_person(task), taskId=task["id"]
        )


def _outcome(task: Task) -> str:
    if has_passed(task):
        return f"{task['id']} passed ({grade(task)})"
    then = "it is blocked until a person unblocks it" if needs_a_person(task) else "it goes back to its maker"
    return f"{task['id']} failed review {failures_since_unblock(task)} of {MAX_FAILED_REVIEWS}; {then}"
