"""plan: start a scope, plan its next sprint, or both."""

from collections.abc import Iterator
from contextlib import contextmanager

from kyro.domain import planning
from kyro.domain.checks import task_commands
from kyro.domain.errors import KyroError, invalid, refuse_problems
from kyro.domain.model import Json, State
from kyro.domain.plan_problems import plan_problems, scope_name_problem
from kyro.domain.steps import in_scope
from kyro.domain.tasks import all_tasks
from kyro.domain.text import counted, listing
from kyro.store import schemas
from kyro.store.load import load_policy
from kyro.verbs.brief import with_next_step
from kyro.verbs.change import Change, changing
from kyro.verbs.inputs import input_name, read_input
from kyro.verbs.session import Answer, Session, is_finished
from kyro.verbs.sprint_files import observe_start, remember_start
from kyro.worktree import git

EXAMPLE = "kyro plan --example"


def example(schema: str) -> Answer:
    return Answer({"example": schemas.schema(schema)["examples"][0]})


def plan(session: Session, source: str) -> Answer:
    return apply_plan(session, read_input(session, source, EXAMPLE), input_name(source))


def apply_plan(session: Session, given: Json, source: str) -> Answer:
    starts_scope = any(key in given for key in planning.SCOPE_KEYS)
    has_sprint = any(key in given for key in planning.SPRINT_KEYS)
    if not starts_scope and not has_sprint:
        raise invalid(f"{source} describes neither a scope nor a sprint", EXAMPLE)
    problems, warnings = schemas.tidy_input("plan", given)
    name = _named_scope(session, given)
    start = observe_start(session.workspace) if has_sprint else None
    author = git.author(session.workspace.root) if starts_scope else {}

    with _hints_for(name), changing(session._replace(scope=name)) as change:
        change.warnings += warnings
        if starts_scope:
            problems += _new_scope_problems(change, name)
        else:
            planning.require_ready_to_plan(change.state)
        problems += plan_problems(given, None if starts_scope else change.state)
        refuse_problems(problems, f"{source} cannot be planned", f"correct those; for a valid plan, see: {EXAMPLE}")
        if starts_scope:
            _create_scope(change, planning.new_scope(str(name), given), author)
        state = change.state
        said = [f"Started the scope {state['scope']}"] if starts_scope else []
        if has_sprint:
            sprint = planning.begin_sprint(state, given)
            _require_provable(change)
            remember_start(change.documents, state, start)
            said.append(f"Planned sprint {sprint['n']} ({sprint['slug']}): {counted(len(all_tasks(state)), 'task')}")
        data = {"mode": "sprint" if has_sprint else "init", "taskIds": [task["id"] for task in all_tasks(state)]}
        return with_next_step(change, change.commit(". ".join(said), data))


@contextmanager
def _hints_for(scope: str | None) -> Iterator[None]:
    """A plan may name its scope in the file, where the command line cannot see it."""
    try:
        yield
    except KyroError as error:
        if error.code in ("NOT_READY_TO_PLAN", "SPRINT_ALREADY_ACTIVE"):
            error.remedy = in_scope(error.remedy, scope)
        raise


def _named_scope(session: Session, given: Json) -> str | None:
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


def _require_provable(change: Change) -> None:
    project = change.documents.project()
    unchecked = [task["id"] for task in all_tasks(change.state) if not task_commands(task, project)]
    if unchecked and load_policy(change.session.workspace).require_proof:
        message = f"the policy requires proof, and no check covers {listing(unchecked)}"
        raise invalid(message, 'give each task "checks", or: kyro check add --run "the test command"')
    if unchecked:
        change.warnings.append(f"no check covers {listing(unchecked)}, so that work can only be claimed")
