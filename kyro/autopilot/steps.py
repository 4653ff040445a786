"""Taking the step that the route names, again and again, until something halts the run."""

from pathlib import Path

from kyro.autopilot import approvals, drafting, ending
from kyro.autopilot.run import Halt, Run, WorkerFailed
from kyro.autopilot.scheduling import work_through_tasks
from kyro.domain.errors import KyroError
from kyro.domain.model import State
from kyro.domain.plan.analysis import REPAIR
from kyro.domain.plan.requirements import unbuilt
from kyro.domain.sprint.routing import route
from kyro.domain.sprint.steps import task_blockers
from kyro.domain.sprint.tasks import active_sprint, all_tasks
from kyro.domain.text import listing, repeated


def follow_route(run: Run, source: Path | None) -> Halt:
    """`source` is the requirements document, if the scope is still to be started."""
    try:
        if source:
            drafting.analyse(run, source)
        while True:
            _take_next_step(run, run.state())
    except Halt as halt:
        return halt
    except WorkerFailed as failure:
        return Halt("error", str(failure), "run the same command again, or take this step with /kyro:forge")
    except KyroError as error:
        return Halt("error", error.message, error.remedy)


def _take_next_step(run: Run, state: State) -> None:
    _require_distinct_ids(state)
    match route(state).action:
        case "clarify":
            approvals.settle_questions(run)
        case "plan_sprint":
            if run.closed and "plan" not in run.options.approved:
                raise Halt("gate", "the next sprint is not planned yet", "run the same command again", "plan")
            drafting.plan_sprint(run)
        case "execute_task" | "review_task":
            drafting.record_decisions(run, active_sprint(state)["n"])
            work_through_tasks(run)
        case "qa_or_close" if ending.wants_audit(run, state):
            ending.audit(run, state)
        case "qa_or_close" | "close_sprint":
            ending.close(run, state)
        case "resolve_blocker":
            blockers = task_blockers(state)
            reasons = "\n  ".join(blocker["reason"] for blocker in blockers)
            raise Halt("blocked", f"no task can go on:\n  {reasons}", blockers[0]["remedyCommand"])
        case "await_scope_completion":
            left = [need["id"] for need in unbuilt(state)]
            remains = f"no passed work delivers {listing(left)}" if left else "debt remains"
            raise Halt("gate", f"the roadmap is spent, and {remains}", "kyro next", "completion")
        case _:
            raise Halt("done", "nothing is left to do", "")


def _require_distinct_ids(state: State) -> None:
    """A text merge can repeat an id, and verbs would then reach only the first of those tasks."""
    if twice := repeated(task["id"] for task in all_tasks(state)):
        raise Halt("error", f"more than one task has the id {listing(twice)}", REPAIR)
