"""run: settle the options, take the workspace, follow the route, and report how it ended."""

import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from kyro.app.change import require_not_a_worker
from kyro.app.session import Answer, Session, now, scope_name, scope_to_name
from kyro.autopilot import approvals, messages, recovery
from kyro.autopilot.journal import Journal
from kyro.autopilot.roles import assign_roles
from kyro.autopilot.run import Halt, Options, Run
from kyro.autopilot.steps import follow_route
from kyro.domain.errors import KyroError, invalid
from kyro.domain.model import Json
from kyro.domain.plan.problems import scope_name_problem
from kyro.domain.sprint import cost
from kyro.domain.sprint.routing import route
from kyro.domain.sprint.steps import in_scope
from kyro.domain.text import listing, slug
from kyro.importers.document import read_document
from kyro.store import live_run, state_backup
from kyro.store.load import load_state
from kyro.store.settings import setting
from kyro.store.transaction import transaction
from kyro.views.live_run import live_progress

MAX_JOBS = 64


def start_run(
    session: Session,
    *,
    document: str | None = None,
    runners: Sequence[str] = (),
    models: Sequence[str] = (),
    commands: Sequence[str] = (),
    approve: Sequence[str] = (),
    qa: bool = False,
    jobs: int | None = None,
    setup: str | None = None,
    worker_timeout: int | None = None,
    max_steps: int | None = None,
    max_cost: float | None = None,
) -> Answer:
    workspace = session.workspace
    require_not_a_worker()
    if not workspace.exists:
        raise KyroError("INVALID_PROJECT_STATE", "Kyro is not set up here", "kyro init")
    recovery.require_repository(workspace.root)
    options = Options(
        assignment=assign_roles(workspace, {"runner": runners, "model": models, "command": commands}),
        approved=_gates(approve),
        qa=qa,
        jobs=jobs or setting(workspace, "run.jobs"),
        setup=setup or setting(workspace, "run.setup"),
        worker_seconds=worker_timeout or setting(workspace, "run.workerTimeout"),
        max_steps=max_steps or setting(workspace, "run.maxSteps"),
        max_cost=max_cost or setting(workspace, "run.maxCost"),
        subject=messages.subject_pattern(workspace),
    )
    if options.jobs > MAX_JOBS:
        raise invalid(f"{options.jobs} jobs are too many", f"give --jobs {MAX_JOBS} or fewer")
    for role in ("implementer", "checker"):
        options.assignment(role)
    with ExitStack() as run_lock:
        run_lock.enter_context(state_backup.only_run(workspace, wait=0.5))
        recovery.require_no_links(workspace)
        journal = Journal(workspace)
        scope, source = _aim(session, document, journal)
        run = Run(session, scope, options, journal, run_lock)
        if session.dry_run:
            return _preview(run)
        recovery.back_up_state(run)
        try:
            run.progress.publish()
            recovery.clear_up(run)
            with _terminating_as_ctrl_c(), _shown_on_a_terminal(run):
                return _report(run, follow_route(run, source))
        except Halt as halt:
            return _report(run, halt)
        finally:
            live_run.remove(workspace)
            with transaction(workspace, dry_run=False):
                state_backup.release(workspace)


def _gates(given: Sequence[str]) -> frozenset[str]:
    gates = {name.strip().lower() for names in given for name in names.split(",")} - {""}
    if unknown := sorted(gates.difference(approvals.GRANTABLE)):
        raise invalid(f"{listing(unknown)} cannot be approved ahead", f"give --approve {','.join(approvals.GRANTABLE)}")
    return frozenset(gates)


def _aim(session: Session, document: str | None, journal: Journal) -> tuple[str, Path | None]:
    """The scope, and the document that it comes from if it is still to be started."""
    scopes, origin = session.workspace.scopes(), journal.origin
    if document:
        backlog = read_document(session.cwd / document)
        path = backlog.path.resolve()
        earlier = origin["scope"] if origin and origin["document"] == str(path) else None
        scope = session.scope or earlier or slug(backlog.title)
        if problem := scope_name_problem(scope):
            raise invalid(f"the new scope cannot be named: {problem}", "name it with --scope")
        journal.origin = {"scope": scope, "document": str(path)}
        return scope, None if scope in scopes else path
    if origin and not scopes and session.scope in (None, origin["scope"]):
        return origin["scope"], Path(origin["document"])
    return scope_name(session), None


@contextmanager
def _terminating_as_ctrl_c() -> Iterator[None]:
    """CI cancels a job with SIGTERM, and its work deserves the same care."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, earlier)


@contextmanager
def _shown_on_a_terminal(run: Run) -> Iterator[None]:
    if not (ask := run.session.prompt):
        yield
        return
    with live_progress(run.progress.as_json, now) as paused:

        def prompt(question: str) -> str:
            with paused():
                return ask(question)

        run.session = run.session._replace(prompt=prompt)
        yield


def _preview(run: Run) -> Answer:
    state = load_state(run.workspace, run.scope) if run.scope in run.workspace.scopes() else None
    step = route(state)
    assignment = listing(f"{role} by {run.options.assignment(role).runner.name}" for role in ("implementer", "checker"))
    message = f"it would begin at {step.action} {step.task_id or ''}".rstrip() + f"; {assignment}"
    return Answer(_data(run, Halt("done", message, "")) | {"stopped": None}, "preview")


def _report(run: Run, halt: Halt) -> Answer:
    is_fine = halt.reason in ("done", "gate")
    failure = None if is_fine else KyroError("RUN_STOPPED", halt.message, _remedy(run, halt))
    return Answer(_data(run, halt), "applied" if run.steps or run.closed else "noop", failure)


def _remedy(run: Run, halt: Halt) -> str:
    is_started = run.scope in run.workspace.scopes()
    return in_scope(halt.remedy, scope_to_name(run.workspace, run.scope)) if is_started else halt.remedy


def _data(run: Run, halt: Halt) -> Json:
    return {
        "scope": run.scope,
        "stopped": halt.reason,
        "gate": halt.gate,
        "message": halt.message,
        "details": halt.details,
        "remedy": _remedy(run, halt) or None,
        "passed": run.passed,
        "blocked": run.blocked,
        "closed": run.closed,
        "unfinishedBranches": [parked.branch for parked in run.journal.parked.values()],
        "cost": cost.total(run.progress.worker_runs),
        "warnings": run.warnings,
    }
