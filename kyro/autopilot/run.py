"""run: follow the route until it ends, or needs a person."""

import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path

from kyro.autopilot import approvals, drafting, ending, recovery
from kyro.autopilot.casting import caster
from kyro.autopilot.journal import Journal
from kyro.autopilot.pilot import Halt, Options, Pilot
from kyro.autopilot.scheduling import work_through_tasks
from kyro.autopilot.workers import WorkerFailed
from kyro.domain import cost
from kyro.domain.errors import KyroError, invalid
from kyro.domain.model import Json, State
from kyro.domain.plan_problems import scope_name_problem
from kyro.domain.routing import route
from kyro.domain.steps import task_blockers
from kyro.domain.tasks import active_sprint
from kyro.domain.text import listing
from kyro.importers.document import read_document
from kyro.importers.identity import slug
from kyro.store import custody
from kyro.store.load import load_state
from kyro.store.settings import setting
from kyro.store.transaction import transaction
from kyro.verbs.change import require_not_a_worker
from kyro.verbs.session import Answer, Session, scope_name
from kyro.views.run import live_workers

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
        run_lock.enter_context(custody.only_run(workspace, wait=0.5))
        journal = Journal(workspace)
        scope, source = _aim(session, document, journal)
        pilot = Pilot(session, scope, options, journal, run_lock)
        if session.dry_run:
            return _preview(pilot)
        recovery.take_custody(pilot)
        try:
            recovery.clear_up(pilot)
            with _terminating_as_ctrl_c():
                return _report(pilot, _fly(pilot, source))
        finally:
            with transaction(workspace, dry_run=False):
                custody.release(workspace)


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


def _fly(pilot: Pilot, source: Path | None) -> Halt:
    try:
        if source:
            drafting.analyse(pilot, source)
        while True:
            _take_next_step(pilot, pilot.state())
    except Halt as halt:
        return halt
    except WorkerFailed as failure:
        return Halt("error", str(failure), "run the same command again, or take this step with /kyro:forge")
    except KyroError as error:
        return Halt("error", error.message, error.remedy)


def _take_next_step(pilot: Pilot, state: State) -> None:
    match route(state).action:
        case "clarify":
            approvals.settle_questions(pilot)
        case "plan_sprint":
            if pilot.closed and "plan" not in pilot.options.approved:
                raise Halt("gate", "the next sprint is not planned yet", "run the same command again", "plan")
            drafting.plan_sprint(pilot)
        case "execute_task" | "review_task":
            drafting.record_decisions(pilot, active_sprint(state)["n"])
            with live_workers(pilot.at_work) if pilot.session.prompt else nullcontext():
                work_through_tasks(pilot)
        case "qa_or_close" if ending.wants_audit(pilot, state):
            ending.audit(pilot, state)
        case "qa_or_close" | "close_sprint":
            ending.close(pilot, state)
        case "resolve_blocker":
            blockers = task_blockers(state)
            reasons = "\n  ".join(blocker["reason"] for blocker in blockers)
            raise Halt("blocked", f"no task can go on:\n  {reasons}", blockers[0]["remedyCommand"])
        case "await_scope_completion":
            raise Halt("gate", "the roadmap is spent, and debt remains", "kyro next", "completion")
        case _:
            raise Halt("done", "nothing is left to do", "")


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
    failure = None if is_fine else KyroError("RUN_STOPPED", halt.message, halt.remedy)
    return Answer(_data(pilot, halt), "applied" if pilot.steps or pilot.closed else "noop", failure)


def _data(pilot: Pilot, halt: Halt) -> Json:
    return {
        "scope": pilot.scope,
        "stopped": halt.reason,
        "gate": halt.gate,
        "message": halt.message,
        "details": halt.details,
        "remedy": halt.remedy or None,
        "passed": pilot.passed,
        "blocked": pilot.blocked,
        "closed": pilot.closed,
        "unfinishedBranches": [parked.branch for parked in pilot.journal.parked.values()],
        "cost": cost.total(pilot.worker_runs),
        "warnings": pilot.warnings,
    }
