"""run: settle the options, take the workspace, follow the route, and report how it ended."""

import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from kyro.app.change import require_not_a_worker
from kyro.app.session import Answer, Session, scope_name, scope_to_name
from kyro.autopilot import approvals, recovery
from kyro.autopilot.journal import Journal
from kyro.autopilot.pilot import Halt, Options, Pilot
from kyro.autopilot.roles import caster
from kyro.autopilot.steering import follow_route
from kyro.domain.errors import KyroError, invalid
from kyro.domain.model import Json
from kyro.domain.plan.problems import scope_name_problem
from kyro.domain.sprint import cost
from kyro.domain.sprint.routing import route
from kyro.domain.sprint.steps import in_scope
from kyro.domain.text import listing, slug
from kyro.importers.document import read_document
from kyro.store import state_backup
from kyro.store.load import load_state
from kyro.store.settings import setting
from kyro.store.transaction import transaction

MAX_JOBS = 64


def run(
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
    options = Options(
        cast=caster(workspace, {"runner": runners, "model": models, "command": commands}),
        approved=_gates(approve),
        qa=qa,
        jobs=jobs or setting(workspace, "run.jobs"),
        setup=setup or setting(workspace, "run.setup"),
        worker_seconds=worker_timeout or setting(workspace, "run.workerTimeout"),
        max_steps=max_steps or setting(workspace, "run.maxSteps"),
        max_cost=max_cost or setting(workspace, "run.maxCost"),
    )
    if options.jobs > MAX_JOBS:
        raise invalid(f"{options.jobs} jobs are too many", f"give --jobs {MAX_JOBS} or fewer")
    for role in ("implementer", "checker"):
        options.cast(role)
    recovery.require_repository(workspace.root)
    with ExitStack() as run_lock:
        run_lock.enter_context(state_backup.only_run(workspace, wait=0.5))
        recovery.require_no_links(workspace)
        journal = Journal(workspace)
        scope, source = _aim(session, document, journal)
        pilot = Pilot(session, scope, options, journal, run_lock)
        if session.dry_run:
            return _preview(pilot)
        recovery.take_custody(pilot)
        try:
            recovery.clear_up(pilot)
            with _terminating_as_ctrl_c():
                return _report(pilot, follow_route(pilot, source))
        finally:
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


def _preview(pilot: Pilot) -> Answer:
    state = load_state(pilot.workspace, pilot.scope) if pilot.scope in pilot.workspace.scopes() else None
    step = route(state)
    cast = listing(f"{role} by {pilot.options.cast(role).runner.name}" for role in ("implementer", "checker"))
    message = f"it would begin at {step.action} {step.task_id or ''}".rstrip() + f"; {cast}"
    return Answer(_data(pilot, Halt("done", message, "")) | {"stopped": None}, "preview")


def _report(pilot: Pilot, halt: Halt) -> Answer:
    is_fine = halt.reason in ("done", "gate")
    failure = None if is_fine else KyroError("RUN_STOPPED", halt.message, _remedy(pilot, halt))
    return Answer(_data(pilot, halt), "applied" if pilot.steps or pilot.closed else "noop", failure)


def _remedy(pilot: Pilot, halt: Halt) -> str:
    is_started = pilot.scope in pilot.workspace.scopes()
    return in_scope(halt.remedy, scope_to_name(pilot.workspace, pilot.scope)) if is_started else halt.remedy


def _data(pilot: Pilot, halt: Halt) -> Json:
    return {
        "scope": pilot.scope,
        "stopped": halt.reason,
        "gate": halt.gate,
        "message": halt.message,
        "details": halt.details,
        "remedy": _remedy(pilot, halt) or None,
        "passed": pilot.passed,
        "blocked": pilot.blocked,
        "closed": pilot.closed,
        "unfinishedBranches": [parked.branch for parked in pilot.journal.parked.values()],
        "cost": cost.total(pilot.worker_runs),
        "warnings": pilot.warnings,
    }
