"""record-evidence: run a task's checks, and record what they proved about which files."""

from collections.abc import Sequence

from kyro.domain import work
from kyro.domain.checks import require_runnable, task_commands
from kyro.domain.errors import KyroError, invalid
from kyro.domain.model import Act, Evidence, Fingerprint, State, Task
from kyro.domain.review import proof_required
from kyro.domain.seals import meaning
from kyro.domain.steps import evidence_command
from kyro.domain.tasks import all_tasks, proof, sprint_number
from kyro.domain.text import counted, listing
from kyro.store.load import load_policy, load_project
from kyro.verbs.brief import with_next_step
from kyro.verbs.change import changing, diverged, require_not_retired
from kyro.verbs.proving import prove
from kyro.verbs.session import Answer, Session, read_state
from kyro.verbs.sprint_files import named_files, sprint_changes
from kyro.worktree import git
from kyro.worktree.fingerprint import fingerprint

MAX_FILES = 5000


def record_evidence(
    session: Session,
    task_id: str,
    summary: str,
    *,
    validation: Sequence[str] = (),
    files: Sequence[str] = (),
    run: Sequence[str] = (),
    notes: str | None = None,
    status: str = "done",
    timeout: float | None = None,
) -> Answer:
    """Run a task's checks and, if they pass, record it as done."""
    before = read_state(session)
    require_not_retired(before)
    session = session._replace(scope=before["scope"])
    task = work.workable_task(before, task_id)
    named = named_files(session, before, files)
    if status == "blocked":
        return _record_block(session, task["id"], _account(summary, validation, named, notes, session.act("maker")))

    require_runnable(run)
    project = load_project(session.workspace)
    changes = sprint_changes(session.workspace, before, [*task["files_to_touch"], *named])
    unclaimed = work.uncovered(changes, [other for other in all_tasks(before) if other is not task])
    seen = fingerprint(session.workspace.root, named) if named else unclaimed
    if len(seen) > MAX_FILES:
        message = f"{len(seen)} files changed, and one task's evidence holds {MAX_FILES} at most"
        raise invalid(message, "add generated files to .gitignore, or name the task's own with --file")
    touched = [*unclaimed, *named]
    untouched = [path for path in seen if path not in changes] if git.is_repository(session.workspace.root) else []
    commands = task_commands(task, project, touched, run)
    if load_policy(session.workspace).require_proof and all(command.ad_hoc for command in commands):
        raise proof_required(task)

    runs = prove(
        session, commands, timeout, lambda _: f"{task['id']} is not done. Fix it, then: {evidence_command(task)}"
    )
    outputs = _rewritten_by_checks(session, task, seen, named)

    with changing(session, "maker") as change:
        current = work.workable_task(change.state, task["id"])
        if _basis(change.state, current) != _basis(before, task):
            raise diverged(task["id"])
        if task_commands(current, change.documents.project(), touched, run) != commands:
            raise diverged("the project's checks")
        kept = {path: content for path, content in seen.items() if path not in outputs}
        evidence = _account(summary, validation, list(kept), notes, change.act)
        evidence.update({"runs": runs, "fingerprint": kept})
        if untouched:
            evidence["untouched"] = untouched
        work.record(current, evidence, "done")
        if outputs:
            change.warnings.append(f"left out, because a check rewrote them: {listing(outputs)}")
        if proof(current) == "claimed":
            change.warnings.append("no check from the plan or the project ran, so this is claimed, not proven")
        tally = f"{counted(len(runs), 'check')} passed, {counted(len(kept), 'file')}"
        message = f"{task['id']} is done, {proof(current)}: {tally}"
        data = {"taskId": task["id"], "status": "done", "proof": proof(current), "evidence": evidence}
        return with_next_step(change, change.commit(message, data))


def _account(summary: str, validation: Sequence[str], files: list[str], notes: str | None, act: Act) -> Evidence:
    evidence: Evidence = {
        "summary": summary,
        "validation": validation[0] if len(validation) == 1 else list(validation),
        "files_changed": files,
        "by": act.by,
        "recordedAt": act.at,
    }
    if notes:
        evidence["notes"] = notes
    return evidence


def _record_block(session: Session, task_id: str, evidence: Evidence) -> Answer:
    with changing(session, "maker") as change:
        work.record(work.workable_task(change.state, task_id), evidence, "blocked")
        change.trace("blocked_reason", reason=evidence["summary"], taskId=task_id)
        data = {"taskId": task_id, "status": "blocked", "proof": None, "evidence": evidence}
        return with_next_step(change, change.commit(f"{task_id} is blocked until it has new evidence", data))


def _basis(state: State, task: Task) -> object:
    return sprint_number(state), meaning(task), task["evidence"], task["verdict"]


def _rewritten_by_checks(session: Session, task: Task, seen: Fingerprint, named: list[str]) -> list[str]:
    """Reports and the like, which a check writes at each run. If the work itself changed, the checks proved nothing."""
    root = session.workspace.root
    after = fingerprint(root, seen)
    rewritten = [path for path, content in seen.items() if after.get(path) != content]
    work_files = [*named, *task["files_to_touch"]]
    if edited := [path for path in rewritten if work.is_among(path, work_files) or git.has_known(root, path)]:
        remedy = f"{evidence_command(task)}; if a check rewrites them every time, name the other files with --file"
        raise KyroError("EVIDENCE_STALE", f"files changed while the checks ran: {listing(edited)}", remedy)
    return rewritten
