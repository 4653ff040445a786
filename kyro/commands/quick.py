"""quick: a scope of one low-risk task, for work too small to plan."""

from collections.abc import Sequence
from itertools import chain, count

from kyro.app.brief import with_next_step
from kyro.app.change import Change, changing
from kyro.app.declaration import command
from kyro.app.options import KIND, argument, values, words
from kyro.app.planning import observe, stage_plan
from kyro.app.session import Answer, Session, is_finished
from kyro.commands.setup import set_up
from kyro.domain.errors import invalid
from kyro.domain.evidence.ownership import among
from kyro.domain.plan.problems import scope_name_problem
from kyro.domain.sprint.closing import CHECKS_PASS
from kyro.domain.text import listing, slug

NAME_CHARACTERS = 40


@command(
    "quick",
    argument("title", "TITLE", "the change, in a line", convert=words),
    values("--check", "a command that checks it; the project's checks run too", "checks", "COMMAND"),
    values("--file", "a file to touch, or one that you have already changed", "files", "PATH"),
    KIND,
    example='kyro quick "Round half up" --kind fix --check "pytest -q"',
    writes=True,
)
def quick(
    session: Session, title: str, *, checks: Sequence[str] = (), files: Sequence[str] = (), kind: str | None = None
) -> Answer:
    """Start one small task in a scope of its own. record-evidence and close-sprint finish it."""
    workspace = session.workspace
    task = {"id": "T1", "title": title, "acceptance_criteria": [title], "checks": list(checks), "risk": "low"}
    task |= {"kind": kind} if kind else {}
    plan = {
        "title": title,
        "objective": title,
        "successCriteria": [title],
        "sprint": {"slug": "quick", "title": title, "objective": title},
        "phases": [{"id": "P1", "title": "The change", "tasks": [task | {"files_to_touch": list(files)}]}],
        "definitionOfDone": [CHECKS_PASS],
    }
    observed = observe(workspace, plan)
    with changing(session._replace(scope=None), creating=True) as change:
        if not workspace.exists:
            set_up(change.documents)
        name = session.scope or _free_name(title, workspace.scopes())
        if name in workspace.scopes():
            raise invalid(f"the scope {name} exists", "leave out --scope, and Kyro picks a name")
        local = change.documents.local()
        local.setdefault("returnTo", {})[name] = local.get("activeScope")
        stage_plan(change, name, plan, observed, "the quick task", [])
        local["activeScope"] = name
        if observed.start and (earlier := [path for path in observed.start.snapshot.edits if not among(files)(path)]):
            change.warnings.append(
                f"already changed, so not this task's work: {listing(earlier)}. If they are, name them with --file"
            )
        return with_next_step(change, change.commit(f"Started the quick scope {name}", {"taskId": "T1"}))


def _free_name(title: str, taken: list[str]) -> str:
    stem = slug(title, NAME_CHARACTERS, fallback="quick")
    if scope_name_problem(stem):
        stem = "quick"
    names = chain([stem], (f"{stem}-{n}" for n in count(2)))
    return next(name for name in names if name not in taken)


def step_back(change: Change) -> str:
    """When a quick scope ends, the scope that it interrupted is active again. Returns a sentence that says so."""
    local, scope, workspace = change.documents.local(), change.state["scope"], change.session.workspace
    waiting = local.get("returnTo", {})
    if scope not in waiting:
        return ""
    previous = waiting.pop(scope)
    # A quick scope that interrupted this one must now return to where this one came from.
    waiting.update({later: previous for later, back in waiting.items() if back == scope})
    if not waiting:
        del local["returnTo"]
    if local.get("activeScope") != scope:
        return ""
    local["activeScope"] = previous
    resumed = previous in workspace.scopes() and not is_finished(workspace, previous)
    return change.clause(f" {previous} is the active scope again.") if resumed else ""
