"""Turning a plan into a new scope, its next sprint, or both."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from kyro.app import gating
from kyro.app.brief import with_next_step
from kyro.app.change import Change, changing
from kyro.app.inputs import Source, input_name, read_input
from kyro.app.session import Answer, Session, is_finished
from kyro.domain.errors import KyroError, invalid, refuse_problems
from kyro.domain.evidence.checks import task_commands
from kyro.domain.model import Json, State
from kyro.domain.plan import planning
from kyro.domain.plan.problems import plan_problems, scope_name_problem
from kyro.domain.plan.questions import open_questions
from kyro.domain.records import risks
from kyro.domain.sprint.gating import Context
from kyro.domain.sprint.steps import ADD_A_CHECK, in_scope
from kyro.domain.sprint.tasks import all_tasks, is_disposed, risk
from kyro.domain.text import counted, listing
from kyro.proof import changes, git
from kyro.proof.baseline import Moment
from kyro.store import schemas
from kyro.store.load import load_policy
from kyro.store.workspace import Workspace

EXAMPLE = "kyro plan --example"


def example(schema: str) -> Answer:
    return Answer({"example": schemas.schema(schema)["examples"][0]})


class Observed(NamedTuple):
    """The snapshot and the author for a new plan. Asking git is slow, so they are read before the lock is taken."""

    start: Moment | None
    author: dict[str, str]


def plan(session: Session, source: Source, overrides: Sequence[str] = ()) -> Answer:
    reasons = gating.read_overrides(session, overrides)
    given = read_input(session, source, EXAMPLE)
    if not _starts_scope(given) and not _has_sprint(given):
        raise invalid(f"{input_name(source)} describes neither a scope nor a sprint", EXAMPLE)
    problems, warnings = schemas.tidy_input("plan", given)
    name, observed = named_scope(session, given), observe(session.workspace, given)
    with _hints_for(name), changing(session._replace(scope=name)) as change:
        change.warnings += warnings
        carried = {} if _starts_scope(given) else planning.carried_over(change.state)
        message = stage_plan(change, name, given, observed, input_name(source), problems, reasons)
        task_ids = [task["id"] for task in all_tasks(change.state)]
        data = {"mode": "sprint" if _has_sprint(given) else "init", "taskIds": task_ids, **carried}
        if session.dry_run:
            data |= _outline(change)
        return with_next_step(change, change.commit(message, data))


def _outline(change: Change) -> Json:
    """Return the tasks and open questions that a person needs to see in order to approve the plan."""
    project = change.documents.project()
    tasks = [
        {
            "id": task["id"],
            "title": task["title"],
            "kind": task.get("kind"),
            "risk": risk(task),
            "concerns": task.get("concerns", []),
            "checks": [command.run for command in task_commands(task, project)],
        }
        for task in all_tasks(change.state)
    ]
    return {"tasks": tasks, "openQuestions": open_questions(change.state)}


def _starts_scope(given: Json) -> bool:
    return any(key in given for key in planning.SCOPE_KEYS)


def _has_sprint(given: Json) -> bool:
    return any(key in given for key in planning.SPRINT_KEYS)


def observe(workspace: Workspace, given: Json) -> Observed:
    start = changes.observe(workspace) if _has_sprint(given) else None
    return Observed(start, git.author(workspace.root) if _starts_scope(given) else {})


def stage_plan(
    change: Change,
    name: str | None,
    given: Json,
    observed: Observed,
    source: str,
    problems: list[str],
    overrides: dict[str, str] | None = None,
) -> str:
    """Add the plan to the change and return a summary, or refuse with `problems` and any others that are found."""
    starts_scope, said = _starts_scope(given), []
    if starts_scope:
        problems = problems + _new_scope_problems(change, name)
    else:
        planning.require_ready_to_plan(change.state)
    problems = [*problems, *plan_problems(given, None if starts_scope else change.state)]
    refuse_problems(problems, f"{source} cannot be planned", f"correct those; for a valid plan, see: {EXAMPLE}")
    if starts_scope:
        _create_scope(change, planning.new_scope(str(name), given), observed.author)
        said.append(f"Started the scope {name}")
    if _has_sprint(given):
        change.warnings += _replaced_scenarios(change.state, given)
        sprint = planning.begin_sprint(change.state, given)
        _require_proof_if_asked(change)
        workspace, project = change.session.workspace, change.documents.project()
        context = Context("plan", change.state, project, load_policy(workspace), root=str(workspace.root))
        gating.enforce(change, "plan", gating.run_stage(context), overrides or {})
        changes.begin_sprint(change.documents, change.state, observed.start)
        planned = f"Planned sprint {sprint['n']} ({sprint['slug']}): {counted(len(all_tasks(change.state)), 'task')}"
        said.append(change.clause(planned) if starts_scope else planned)
    risks.take_from_plan(change.state, given.get("risks", []))
    return ". ".join(said)


def _replaced_scenarios(state: State, given: Json) -> list[str]:
    """Task ids start again in each sprint, so a planner may take it that scenario ids do too."""
    known = {scenario["id"]: scenario for scenario in state["spec"]["scenarios"]}
    return [
        f"{row['id']} replaces an earlier scenario of {known[row['id']]['requirement']}, whose tasks now count for "
        f"{row['requirement']}. To keep both, run `kyro undo` and give it a new id"
        for row in given.get("scenarios", [])
        if row["id"] in known and known[row["id"]]["requirement"] != row["requirement"]
    ]


@contextmanager
def _hints_for(scope: str | None) -> Iterator[None]:
    """Add `--scope` to the hints of planning errors, since a plan file may name a scope that the command does not."""
    try:
        yield
    except KyroError as error:
        if error.code in ("NOT_READY_TO_PLAN", "SPRINT_ALREADY_ACTIVE"):
            error.remedy = in_scope(error.remedy, scope)
        raise


def named_scope(session: Session, given: Json) -> str | None:
    in_file = given.get("scope") if isinstance(given.get("scope"), str) else None
    if session.scope and in_file and session.scope != in_file:
        raise invalid(f"the plan is for the scope {in_file}, but --scope says {session.scope}", "give only one of them")
    return session.scope or in_file


def _new_scope_problems(change: Change, name: str | None) -> list[str]:
    if name is None:
        return ["scope: is missing; name the new scope here or with --scope"]
    if name in change.session.workspace.scopes():
        planning.require_no_sprint(change.state)
        return [f"scope: {name} exists; to plan its next sprint, leave out {listing(planning.SCOPE_KEYS)}"]
    return [f"scope: {problem}"] if (problem := scope_name_problem(name)) else []


def _create_scope(change: Change, state: State, author: dict[str, str]) -> None:
    if author:
        state["author"] = {**author, "source": "git", "capturedAt": change.act.at}
    workspace, local = change.session.workspace, change.documents.local()
    active = local.get("activeScope")
    if active not in workspace.scopes() or is_finished(workspace, active):
        local["activeScope"] = state["scope"]
    change.replace_state(state)


def require_provable(change: Change) -> None:
    if unchecked := _require_proof_if_asked(change):
        fact = f"no check covers {listing(unchecked)}, so that work can only be claimed"
        change.warnings.append(f"{fact}. To add one: {ADD_A_CHECK}")


def _require_proof_if_asked(change: Change) -> list[str]:
    """Return the tasks that no check covers, or refuse if there are any and the policy requires proof."""
    project = change.documents.project()
    unchecked = [
        task["id"] for task in all_tasks(change.state) if not is_disposed(task) and not task_commands(task, project)
    ]
    if unchecked and load_policy(change.session.workspace).require_proof:
        message = f"the policy requires proof, and no check covers {listing(unchecked)}"
        raise invalid(message, f'give each task "checks", or: {ADD_A_CHECK}')
    return unchecked
