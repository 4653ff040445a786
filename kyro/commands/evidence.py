"""record-evidence: run a task's checks, and record what they proved about which files."""

from collections.abc import Sequence
from typing import Any, NamedTuple, cast

from kyro.app import gating, grading, scans
from kyro.app.brief import with_next_step
from kyro.app.change import Change, changing, diverged, read_changeable
from kyro.app.declaration import Tool, command
from kyro.app.named_files import named_files
from kyro.app.options import TASK, TIMEOUT, UsageError, choice, remark, value, values
from kyro.app.run_checks import HIDDEN_BY_A_PIPE, Result, passed, run_checks, stored_name
from kyro.app.session import Answer, Session
from kyro.commands.check_tolerate import remedy_for
from kyro.commands.tasks import dispose
from kyro.domain.errors import KyroError, invalid
from kyro.domain.evidence import grades, tolerance
from kyro.domain.evidence.checks import Command, require_runnable, task_commands
from kyro.domain.evidence.ownership import among, differing, recorded_files
from kyro.domain.model import Act, Evidence, Files, Json, State, Task
from kyro.domain.plan.analysis import principle_findings
from kyro.domain.sprint import work
from kyro.domain.sprint.dispositions import KINDS
from kyro.domain.sprint.owners import MAKER
from kyro.domain.sprint.policy import Policy
from kyro.domain.sprint.review import pass_on_checks, proof_required
from kyro.domain.sprint.steps import evidence_command
from kyro.domain.sprint.tasks import grade, has_passed, proof, risk, sprint_number
from kyro.domain.sprint.verdicts import meaning
from kyro.domain.text import counted, listing, unique
from kyro.proof import check_output, flaky, git
from kyro.proof.changes import SprintFiles, TaskChange
from kyro.proof.fingerprint import present
from kyro.proof.past_runs import PastRuns
from kyro.proof.texts import ChangedFiles
from kyro.proof.trial import hides_failures
from kyro.store.load import load_policy, load_project

MAX_FILES = 5000
NAME_THEM = "If they are this task's work, record it again and name them with --file"


class Work(NamedTuple):
    """What a task changed, as it stands before its checks run. `touched` decides which checks apply."""

    sprint: SprintFiles
    change: TaskChange
    files: Files
    texts: ChangedFiles
    touched: list[str] | None
    commands: list[Command]
    warnings: list[str]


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
    unproven: str | None = None,
    changed_tests: str | None = None,
    proves: Sequence[str] = (),
) -> Answer:
    """Run a task's checks and, if they pass, record it as done."""
    before = read_changeable(session)
    task = work.workable_task(before, task_id)
    session, named = session._replace(scope=before["scope"]), named_files(session, before, files)
    reasons = grades.Reasons(unproven, changed_tests)
    evidence = _account(summary, validation, named, notes, session.act(MAKER))
    if status == "blocked":
        return _record_block(session, task["id"], evidence)

    ties, found = grading.read_ties(task, proves), examine(session, before, task, named, run)
    _require_a_check_if_asked(load_policy(session.workspace), task, found.commands)
    results = run_task_checks(
        session, found, timeout, f"{task['id']} is not done. Fix it, then: {evidence_command(task)}"
    )
    evidence["runs"] = [result.run for result in results]
    found = _without_outputs(found, _rewritten_by_checks(session, task, found.files, named))
    evidence["files_changed"] = list(found.files.fingerprint)
    _cover(evidence, found.files)
    if found.sprint.in_git and found.change.untouched:
        evidence["untouched"] = found.change.untouched
    grading.grade(session, task, evidence, found.sprint, found.change, passed(results), reasons, ties)
    context = gating.context_for(session.workspace, "review", before, evidence["runs"], found.sprint)
    gates = gating.run_stage(context._replace(changes=found.texts, task={**task, "evidence": evidence}))
    if for_the_checker := gating.warnings(gates):
        evidence["gateWarnings"] = for_the_checker

    with changing(session, MAKER) as change:
        current = work.workable_task(change.state, task["id"])
        if _basis(change.state, current) != _basis(before, task):
            raise diverged(task["id"])
        if task_commands(current, change.documents.project(), found.touched, run) != found.commands:
            raise diverged("the project's checks")
        found.sprint.remember(change.documents, change.state, current, found.change, evidence["files_changed"])
        evidence["recordedAt"] = change.act.at
        work.record(current, evidence, "done")
        change.warnings += found.warnings + _release_tolerated(change, results)
        check_output.keep(session.workspace, evidence, [session.workspace.root / result.log for result in results])
        return _conclude(change, current, gates_pass=all(result.passes for result in gates))


def run_task_checks(session: Session, found: Work, timeout: float | None, usual_remedy: str) -> list[Result]:
    sprint = found.sprint
    remedy = remedy_for(session, grading.subject_of(sprint, found.change) if sprint.in_git else None, usual_remedy)
    past = PastRuns(session.workspace, sprint.now)
    return run_checks(session, found.commands, timeout, remedy, found.texts.changed_lines, past=past)


def _release_tolerated(change: Change, results: list[Result]) -> list[str]:
    if not any(result.command.tolerated for result in results):
        return []
    unsteady = flaky.known(change.session.workspace)
    passing = [stored_name(name) for check in passed(results) for name in check.passing if name not in unsteady]
    released = tolerance.release(change.documents.project(), passing)
    return [f"no longer tolerated, since they pass again: {listing(released, 5)}"] if released else []


def _require_a_check_if_asked(policy: Policy, task: Task, commands: list[Command]) -> None:
    if all(command.ad_hoc for command in commands):
        if policy.require_proof:
            raise proof_required(task)
        if refusal := grades.below_minimum({**task, "evidence": None}, policy):
            raise refusal


def _without_outputs(found: Work, outputs: list[str]) -> Work:
    if not outputs:
        return found
    files = {path: digest for path, digest in found.files.fingerprint.items() if path not in outputs}
    own = {path: edit for path, edit in found.change.own.items() if path in files}
    return found._replace(
        files=found.files._replace(fingerprint=files),
        change=found.change._replace(files=list(files), own=own),
        warnings=[*found.warnings, f"left out, because a check rewrote them: {listing(outputs)}"],
    )


def _conclude(change: Change, task: Task, *, gates_pass: bool) -> Answer:
    """A task that passes here has no reviewer, so its maker is told what a reviewer would have been."""
    policy, evidence = load_policy(change.session.workspace), cast(Evidence, task["evidence"])
    principles = principle_findings(change.state, change.documents.project())
    if gates_pass and not any(finding.severity == "CRITICAL" for finding in principles):
        pass_on_checks(task, policy, change.act)
    tally = f"{counted(len(evidence['runs']), 'check')} passed, {counted(len(evidence['files_changed']), 'file')}"
    if count := evidence.get("failedBeforeCount"):
        tally += f"; {counted(count, 'test')} {'fails' if count == 1 else 'fail'} without the change"
    message = f"{task['id']} is done, {grade(task)}: {tally}"
    if has_passed(task):
        message += f". It is low-risk, so {change.clause('it passed on its checks alone')}"
        change.warnings += work.evidence_gaps(task)
        change.trace("gate_approved", gate="checks", taskId=task["id"])
    elif risk(task) == "low" and evidence.get("reviewBecause"):
        message += f". It needs a review, because {evidence['reviewBecause'][0]}"
    change.warnings += grades.for_the_maker(task, policy)
    data: Json = {"taskId": task["id"], "status": "done", "proof": proof(task), "grade": grade(task)}
    data |= {"evidence": evidence, "verdict": task["verdict"]}
    return with_next_step(change, change.commit(message, data, reason=evidence["summary"]))


def examine(session: Session, state: State, task: Task, named: Sequence[str] = (), run: Sequence[str] = ()) -> Work:
    """Naming files narrows the evidence, but not the scan or the choice of checks."""
    require_runnable(run)
    workspace, sprint = session.workspace, SprintFiles(session.workspace, state, named)
    change = sprint.of_task(task)
    if len(change.files) > MAX_FILES:
        message = f"{len(change.files)} files changed, and one task's evidence holds {MAX_FILES} at most"
        raise invalid(message, "add generated files to .gitignore, or name the task's own with --file")
    files, texts = present(workspace.root, change.files), sprint.texts(lambda: change.judged, change.untouched)
    warnings = sprint.warnings + scans.refuse_secrets(scans.scan_changes(workspace.root, texts, texts.paths))
    if change.merged:
        warnings.append(f"left out, because a merge brought them in: {listing(change.merged)}. {NAME_THEM}")
    if not named and change.others:
        warnings.append(f"left out, because another task plans them: {listing(change.others)}. {NAME_THEM}")
    touched = None if sprint.lost_start else [*change.files, *change.others]
    commands = task_commands(task, load_project(workspace), touched, run)
    warnings += [f"`{command.run}`: {HIDDEN_BY_A_PIPE}" for command in commands if hides_failures(command.run)]
    return Work(sprint, change, files, texts, touched, commands, warnings)


def _cover(evidence: Evidence, files: Files) -> None:
    listed = set(evidence["files_changed"])
    evidence["fingerprint"] = {path: digest for path, digest in files.fingerprint.items() if path in listed}
    evidence["executable"] = [path for path in files.executable if path in listed]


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
    with changing(session, MAKER) as change:
        task = work.workable_task(change.state, task_id)
        _keep_files(task, evidence, present(session.workspace.root, evidence["files_changed"]))
        work.record(task, evidence, "blocked")
        change.trace("blocked_reason", reason=evidence["summary"], taskId=task_id)
        data = {"taskId": task_id, "status": "blocked", "proof": None, "grade": None, "evidence": evidence}
        return with_next_step(
            change, change.commit(f"{task_id} is blocked until it has new evidence", data, reason=evidence["summary"])
        )


def _keep_files(task: Task, block: Evidence, named: Files) -> None:
    """A blocked task still holds the files of its earlier evidence, as they were recorded."""
    earlier = task["evidence"].get("executable", []) if task["evidence"] else []
    if files := named.fingerprint | recorded_files(task):
        block["files_changed"] = sorted(files)
        _cover(block, Files(files, unique([*earlier, *named.executable])))


def _basis(state: State, task: Task) -> object:
    return sprint_number(state), meaning(task), task["evidence"], task["verdict"]


def _rewritten_by_checks(session: Session, task: Task, seen: Files, named: list[str]) -> list[str]:
    """Reports and the like, which a check writes at each run. If the work itself changed, the checks proved nothing."""
    root = session.workspace.root
    rewritten = differing(seen, present(root, seen.fingerprint))
    is_work = among([*named, *task["files_to_touch"]])
    if edited := [path for path in rewritten if is_work(path) or git.has_known(root, path)]:
        remedy = f"{evidence_command(task)}; if a check rewrites them every time, name the other files with --file"
        raise KyroError("EVIDENCE_STALE", f"files changed while the checks ran: {listing(edited)}", remedy)
    return rewritten


@command(
    "record-evidence",
    TASK,
    value("--summary", "what changed, or what blocks the task"),
    values("--file", "a changed file or folder; by default, what git shows", "files", "PATH"),
    values("--run", "a further command to run; it raises no grade", "run", "COMMAND"),
    value("--unproven", "why no test can show this change; it then needs a review", metavar="REASON"),
    value("--changed-tests", "why tests that passed had to change; it then needs a review", metavar="REASON"),
    values("--proves", "tie criterion N to a test that passed", "proves", "N=TEST"),
    values("--validation", "how else it was tried; never executed", "validation"),
    remark("--notes", "anything else that the checker should know"),
    choice("--status", ("done", "blocked"), "blocked runs no check, and clears with new evidence"),
    TIMEOUT,
    choice("--disposition", KINDS, "the task will not be done in this sprint"),
    value("--reason", "why not"),
    value(
        "--target",
        "debt:ID or sprint:N if deferred (default: new debt); task:ID if superseded",
        metavar="KIND:ID",
    ),
    example='kyro record-evidence T1 --summary "Negative amounts now raise."',
    writes=True,
    runs_commands=True,
    tool=Tool(
        "record_evidence",
        "Run a task's shell checks and record it as done (summary), or drop it (disposition, reason). "
        'unproven and changed_tests are reasons. proves: "N=test".',
        "task_id summary files unproven changed_tests proves status disposition reason target by=actor scope",
    ),
)
def record(
    session: Session,
    task_id: str,
    disposition: str | None = None,
    reason: str | None = None,
    target: str | None = None,
    **work: Any,
) -> Answer:
    """Run a task's checks and, if they pass, record it as done. Or take it out of the sprint."""
    if disposition and reason and work.get("status") is None:
        return dispose(session, task_id, disposition, reason, target)
    if "summary" in work and not (disposition or reason or target):
        return record_evidence(session, task_id, **work)
    message = "give --summary, or else --disposition with --reason and no --status"
    raise UsageError("INVALID_INPUT", message, "kyro record-evidence --help")
