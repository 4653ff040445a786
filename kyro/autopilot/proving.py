"""Run a task's checks on exactly the work that is claimed, and say what a refusal means for the round."""

from contextlib import suppress

from kyro.app.run_checks import run_command
from kyro.app.session import Answer, Session
from kyro.autopilot import rewrites, side_files, unfinished
from kyro.autopilot.reports import ADVICE, WRITE_A_TEST, Report
from kyro.autopilot.run import Failed, Halt
from kyro.autopilot.task_trees import PUT_AWAY, TaskTree
from kyro.commands.evidence import record_evidence
from kyro.domain.errors import KyroError
from kyro.domain.evidence.checks import Command, task_commands
from kyro.domain.evidence.grades import below_minimum
from kyro.domain.model import Json
from kyro.domain.sprint import rounds, work
from kyro.domain.text import listing
from kyro.store.load import load_policy, load_project
from kyro.store.workspace import Workspace

# Checks may rewrite files, as a formatter does. They then run again, until the files stay as they are.
MOST_TRIES = 4
NEVER_SETTLES = "the checks change the task's files every time that they run"


def prove(tree: TaskTree, task_id: str, report: Report) -> Answer:
    """Record the task's evidence, or raise `Failed`. In a worktree this is a dry run."""
    run = tree.run
    for _ in range(MOST_TRIES):
        commands = task_commands(run.task(task_id), load_project(run.workspace), list(tree.work))
        outcome = _record(tree, task_id, report, commands)
        if isinstance(outcome, KyroError):
            if outcome.code == "INVALID_INPUT" and report.proves:
                # They only guide the checker, and a worker with no shell has to guess at a test's name.
                run.warn(f"the tests that {task_id} tied to its criteria are left out: {outcome.message}")
                return prove(tree, task_id, report._replace(proves=()))
            _stop_at_an_old_failure(tree, outcome, commands)
            if outcome.code not in ADVICE:
                raise outcome
            raise Failed("check", f"{outcome.message}\n{ADVICE[outcome.code]}".rstrip())
        if outcome and not side_files.settle(tree, commands):
            task = run.task(task_id)
            work.record(task, outcome.data["evidence"], "done")
            if too_low := below_minimum(task, load_policy(run.workspace)):
                raise Failed("check", f"{too_low.message}\n{WRITE_A_TEST}")
            return outcome
    raise Failed("check", f"{NEVER_SETTLES}\n{ADVICE['EVIDENCE_STALE']}")


def _record(tree: TaskTree, task_id: str, report: Report, commands: list[Command]) -> Answer | KyroError | None:
    """Return the answer or the refusal, or None if the checks rewrote files, so that neither is about the work."""
    run = tree.run
    run.require_not_interrupted()
    # Named, so that the evidence covers what will be committed. `--file` would read a backslash as a separator.
    files = [path for path in tree.work if "\\" not in path]
    outcome: Answer | KyroError
    with tree.leaving_new_files() as now, run.progress.doing(task_id, "checks"):
        try:
            outcome = record_evidence(_session(tree), task_id, files=files, **report._asdict())
        except KyroError as error:
            outcome = error
    run.require_not_interrupted()
    if not tree.unclaimed(now):
        return outcome
    tree.require_same_head()
    run.say(f"{task_id}: files changed while the checks ran; finding out whether the checks wrote them")
    users = rewrites.claim_rewrites(tree, now, lambda copy: rewrites.first_failure(copy, commands), commands)
    run.require_not_interrupted()
    if users:
        advice = "; if a check rewrites them differently each time, take them out of git"
        raise Halt("error", f"files were edited during the run, while checks ran: {listing(users)}", PUT_AWAY + advice)
    return None


def _session(tree: TaskTree) -> Session:
    run = tree.run
    return run.acting("record-evidence", "implementer")._replace(
        workspace=Workspace(tree.root),
        cwd=tree.root,
        dry_run=tree.top is not None,
        show=lambda line: run.say(f"{tree.owner.task_id}: {line}"),
    )


def _stop_at_an_old_failure(tree: TaskTree, refusal: KyroError, commands: list[Command]) -> None:
    """A project check that fails without the task's work would fail every other task too."""
    failed: Json = refusal.details or {} if refusal.code == "CHECK_FAILED" else {}
    command = next((one for one in commands if one.check_id and one.owner == failed.get("owner")), None)
    if command is None or not rounds.fails_alike(failed, _without_the_work(tree, command) if tree.work else failed):
        return
    message = f"the {command.owner} fails in the same way without the work on {tree.owner.task_id}, so it would fail "
    message += f"every task: {refusal.message}"
    remedy = (
        f"mend what it reports and commit that, or accept its failing tests: kyro check tolerate {command.check_id}"
    )
    raise Halt("error", message, remedy + ("; if it fails only in a worktree, give --setup" if tree.top else ""))


def _without_the_work(tree: TaskTree, command: Command) -> Json:
    """Return the command's result on the last commit. It runs in the tree itself, where it has all that it needs."""
    run, key, saved = tree.run, (str(tree.root), tree.base, command.run), tree.saved
    if key not in run.results_before_work and saved:
        run.say(f"{tree.owner.task_id}: trying the check without the task's work")
        unfinished.take_out(tree)
        with tree.leaving_new_files() as now, suppress(KyroError):
            run.results_before_work[key] = run_command(_session(tree), command, None).as_json()
        run.require_not_interrupted()
        if now and not rewrites.claim_rewrites(tree, now, lambda copy: rewrites.first_failure(copy, [command])):
            # The check's own rewrites are not the work, and `put_in` takes them out.
            tree.saved = saved
        unfinished.put_in(tree, saved)
    return run.results_before_work.get(key, {})
