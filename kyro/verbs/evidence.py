"""record-evidence: run a task's checks, and record what they proved about which files."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, cast

from kyro.domain import work
from kyro.domain.analysis import principle_findings
from kyro.domain.checks import Command, require_runnable, task_commands
from kyro.domain.errors import KyroError, invalid
from kyro.domain.model import Act, Evidence, Fingerprint, State, Task
from kyro.domain.review import pass_on_checks, proof_required
from kyro.domain.seals import meaning
from kyro.domain.steps import evidence_command
from kyro.domain.tasks import all_tasks, has_passed, proof, sprint_number
from kyro.domain.text import counted, listing, unique
from kyro.store.load import Reading, load_policy, load_project
from kyro.verbs import gating, scans
from kyro.verbs.brief import with_next_step
from kyro.verbs.change import Change, changing, diverged, read_changeable
from kyro.verbs.changed_files import ChangedFiles
from kyro.verbs.known_changes import ChangesSince, known_changes
from kyro.verbs.proving import prove
from kyro.verbs.session import Answer, Session
from kyro.verbs.sprint_files import base_commit, named_files, sprint_changes
from kyro.worktree import git
from kyro.worktree.fingerprint import fingerprint

MAX_FILES = 5000


class Work(NamedTuple):
    """What a task changed, as it stands before its checks run."""

    files: Fingerprint
    touched: list[str]
    untouched: list[str]
    commands: list[Command]
    warnings: list[str]
    sprint_paths: list[str]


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
    words = [summary, notes or "", *validation, *run]
    if status == "blocked":
        session, _, task, named = _admit(session, task_id, files, words)
        return _record_block(session, task["id"], _account(summary, validation, named, notes, session.act("maker")))

    with known_changes(session.workspace) as known:
        session, reading, task, named = _admit(session, task_id, files, words)
        before = reading.state
        found = examine(session, before, task, known, named, run)

    if load_policy(session.workspace).require_proof and all(command.ad_hoc for command in found.commands):
        raise proof_required(task)
    remedy = f"{task['id']} is not done. Fix it, then: {evidence_command(task)}"
    changes = ChangedFiles(session.workspace, before, lambda: [*found.files, *found.touched])
    runs = prove(session, found.commands, timeout, lambda _: remedy, changes.changed_lines)
    outputs = _rewritten_by_checks(session, task, found.files, named)
    whole_sprint = ChangedFiles(session.workspace, before, lambda: found.sprint_paths)
    context = gating.context_for(session.workspace, "review", before, runs)
    gates = gating.run_stage(context._replace(changes=changes, whole_sprint=whole_sprint, task=task))

    with changing(session, "maker", earlier=reading) as change:
        current = work.workable_task(change.state, change.next_action, task["id"])
        if _basis(change.state, current) != _basis(before, task):
            raise diverged(task["id"])
        if task_commands(current, change.documents.project(), found.touched, run) != found.commands:
            raise diverged("the project's checks")
        kept = {path: content for path, content in found.files.items() if path not in outputs}
        evidence = _account(summary, validation, list(kept), notes, change.act)
        evidence.update({"runs": runs, "fingerprint": kept})
        if found.untouched:
            evidence["untouched"] = found.untouched
        if for_the_checker := gating.warnings(gates):
            evidence["gateWarnings"] = for_the_checker
        work.record(current, evidence, "done")
        change.warnings += found.warnings
        if outputs:
            change.warnings.append(f"left out, because a check rewrote them: {listing(outputs)}")
        return _conclude(change, current, gates_pass=all(result.passes for result in gates))


def _admit(
    session: Session, task_id: str, files: Sequence[str], words: list[str]
) -> tuple[Session, Reading, Task, list[str]]:
    """Refuse what no evidence may hold, and bind the session to the scope that was read."""
    reading = read_changeable(session)
    task = work.workable_task(reading.state, reading.next_action(), task_id)
    named = named_files(session, reading.state, files)
    scans.refuse_secrets(scans.scan_words("the evidence", words))
    return session._replace(scope=reading.state["scope"]), reading, task, named


def _conclude(change: Change, task: Task, *, gates_pass: bool) -> Answer:
    """A task that passes here has no reviewer, so its maker is told what a reviewer would have been."""
    principles = principle_findings(change.state, change.documents.project())
    if gates_pass and not any(finding.severity == "CRITICAL" for finding in principles):
        pass_on_checks(task, load_policy(change.session.workspace), change.act)
    evidence = cast(Evidence, task["evidence"])
    tally = f"{counted(len(evidence['runs']), 'check')} passed, {counted(len(evidence['files_changed']), 'file')}"
    message = f"{task['id']} is done, {proof(task)}: {tally}"
    if has_passed(task):
        message += ". It is low-risk, so it passed on its checks alone"
        change.warnings += work.evidence_gaps(task)
        change.trace("gate_approved", gate="checks", taskId=task["id"])
    if proof(task) == "claimed":
        change.warnings.append("no check from the plan or the project ran, so this is claimed, not proven")
    data = {
        "taskId": task["id"],
        "status": "done",
        "proof": proof(task),
        "evidence": evidence,
        "verdict": task["verdict"],
    }
    return with_next_step(change, change.commit(message, data, reason=evidence["summary"]))


def examine(
    session: Session, state: State, task: Task, known: ChangesSince, named: Sequence[str] = (), run: Sequence[str] = ()
) -> Work:
    """Naming files narrows the evidence, but not the scan or the choice of checks."""
    require_runnable(run)
    workspace, root = session.workspace, session.workspace.root
    changes = sprint_changes(workspace, state, [*task["files_to_touch"], *named], known)
    unclaimed = _unclaimed(root, changes, [other for other in all_tasks(state) if other is not task])
    files = fingerprint(root, [*work.still_changed(task, changes), *(named or unclaimed)])
    if len(files) > MAX_FILES:
        message = f"{len(files)} files changed, and one task's evidence holds {MAX_FILES} at most"
        raise invalid(message, "add generated files to .gitignore, or name the task's own with --file")
    touched = unique([*unclaimed, *files])
    warnings = scans.refuse_secrets(scans.scan_files(root, touched, base_commit(workspace, state)))
    untouched = [path for path in files if path not in changes] if git.is_repository(root) else []
    commands = task_commands(task, load_project(workspace), touched, run)
    return Work(files, touched, untouched, commands, warnings, list(changes))


def _unclaimed(root: Path, changes: Fingerprint, others: list[Task]) -> Fingerprint:
    """A digest that was only remembered may be out of date, and must not put another task's file in this evidence."""
    suspected = work.uncovered(changes, others)
    found = fingerprint(root, suspected)
    # Nearly always nothing was out of date, which spares a second pass over every task.
    return found if found == suspected else work.uncovered(found, others)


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
        work.record(work.workable_task(change.state, change.next_action, task_id), evidence, "blocked")
        change.trace("blocked_reason", reason=evidence["summary"], taskId=task_id)
        data = {"taskId": task_id, "status": "blocked", "proof": None, "evidence": evidence}
        return with_next_step(
            change, change.commit(f"{task_id} is blocked until it has new evidence", data, reason=evidence["summary"])
        )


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
