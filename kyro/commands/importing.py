"""import: make a scope of another tool's backlog or a requirements document, or bring one up to date."""

import os
from pathlib import Path

from kyro.app.brief import with_next_step
from kyro.app.change import Change, changing
from kyro.app.declaration import command
from kyro.app.options import argument, words
from kyro.app.planning import observe, require_provable, stage_plan
from kyro.app.session import Answer, Session, guard
from kyro.commands.setup import set_up
from kyro.domain.errors import KyroError, invalid
from kyro.domain.model import Json, State, Task
from kyro.domain.plan.amending import log_evolution
from kyro.domain.plan.problems import scope_name_problem
from kyro.domain.sprint.tasks import all_tasks, is_imported_claim, sprint_tasks
from kyro.domain.text import counted, listing, slug, unique
from kyro.importers import amendments
from kyro.importers.backlog import Backlog, Importer
from kyro.importers.coverage import note_undelivered
from kyro.importers.files import require_few_enough
from kyro.importers.intake import Intake
from kyro.importers.into_spec import bring_spec
from kyro.importers.into_sprint import bring_tasks
from kyro.importers.origin import earlier_importer, earlier_scope, require_same_source, stored_path
from kyro.importers.registry import importer_for
from kyro.plugins import in_force
from kyro.proof.changes import begin_sprint
from kyro.proof.changes import observe as observe_files
from kyro.scanning.texts import without_secrets
from kyro.store import archive
from kyro.store.load import load_policy
from kyro.store.workspace import Workspace
from kyro.views.importing import imported, to_confirm


@command(
    "import",
    argument("path", "PATH", "a repository, a tool's folder or a file", convert=words),
    view=imported,
    example="kyro import specs/001-search --dry-run",
    writes=True,
)
def import_backlog(session: Session, path: str) -> Answer:
    """Make a scope from Spec Kit, OpenSpec, Kiro, Task Master, Backlog.md, Beads or a requirements document.

    Importing again shows what differs. It removes, cancels or reopens nothing unless you confirm.
    """
    where = Path(os.path.normpath(session.cwd / path))
    failures: list[str] = []
    try:
        importer = _importer(session, where, failures)
        backlog = importer.read(where)
    except OSError as error:
        raise invalid(f"cannot read {path}: {error.strerror}", "check the path and its permissions") from None
    require_few_enough(max(len(backlog.items), len(backlog.needs)))
    if not (backlog.items or backlog.needs or backlog.questions):
        raise invalid(f"{path} holds no tasks and no requirements ({importer.name})", "check the path")
    # The source may be another tool's, with history that cannot be edited, so a refusal would leave no way on.
    masked = Backlog(**without_secrets(vars(backlog)))
    answer = _bring_in(session, importer.name, masked, _agreed(session, importer.name, masked))
    if masked != backlog:
        answer.data["warnings"].append(f"{path} holds what looks like a secret, which was imported as ***")
    answer.data["warnings"] += unique(failures)
    return answer


def _importer(session: Session, where: Path, failures: list[str]) -> Importer:
    workspace = session.workspace
    try:
        known = in_force.importers(workspace, failures)
        return earlier_importer(workspace, session.scope, where, known) or importer_for(where, known)
    except KyroError as error:
        # The importer that would have known this format may be one that could not be asked.
        error.message = "\n  ".join([error.message, *unique(failures), *in_force.outages(workspace)])
        raise


def _agreed(session: Session, source_format: str, backlog: Backlog) -> Json | None:
    """Show the person at the terminal what needs confirmation, before the lock is taken. Return it if they agree."""
    if session.yes or session.dry_run or session.prompt is None:
        return None
    shown: Json = _bring_in(session._replace(dry_run=True), source_format, backlog, None).data["unconfirmed"]
    return shown if shown["changes"] and session.says_yes("\n".join([*to_confirm(shown), "Apply these?"])) else None


def _bring_in(session: Session, source_format: str, backlog: Backlog, agreed: Json | None) -> Answer:
    workspace = session.workspace
    origin = {"format": source_format, "name": backlog.name, "path": stored_path(workspace, backlog.path)}
    plan = _scope_plan(backlog)
    observed, start = observe(workspace, plan), observe_files(workspace)
    name = session.scope or earlier_scope(workspace, origin) or _default_name(backlog)
    with changing(session._replace(scope=name), creating=True) as change:
        if not workspace.exists:
            set_up(change.documents)
        is_new = name not in workspace.scopes()
        if is_new:
            stage_plan(change, name, plan, observed, backlog.path.name, [])
        else:
            require_same_source(change.state, origin, is_named=bool(session.scope))
        state = change.state
        state["source"] = state.get("source", {}) | origin
        had_sprint = state["activeSprint"] is not None
        intake = Intake(state, backlog, source_format, change.act, _closed_tasks(workspace, state))
        bring_tasks(intake, bring_spec(intake))
        if state["activeSprint"] and not had_sprint:
            begin_sprint(change.documents, state, start)
        data = _amend(intake, session.yes, agreed)
        note_undelivered(intake)
        if changed := unique(intake.added + intake.updated):
            _check_policy(change, is_new)
        if changed and not is_new:
            changes = [{"target": target, "field": "imported"} for target in changed]
            reason = f"Imported {origin['path']} again."
            log_evolution(state, reason, changes, change.act, voided=data["reopenedTaskIds"])
        data = _report(intake) | data
        return with_next_step(change, change.commit(_message(intake, data["source"], is_new), data))


def _amend(intake: Intake, is_confirmed: bool, agreed: Json | None) -> Json:
    """Apply what needs confirmation if it has it. An agreement holds only for the changes that were shown."""
    waiting = amendments.preview(intake)
    applied = amendments.nothing()
    if is_confirmed or waiting == agreed:
        applied, waiting = amendments.amend(intake), applied
    else:
        amendments.note_kept(intake)
    return applied | {"changes": intake.changes + applied["changes"], "unconfirmed": waiting}


def _scope_plan(backlog: Backlog) -> Json:
    return {
        "title": backlog.title,
        "objective": f"Deliver {backlog.title}.",
        "successCriteria": ["Every imported task is done." if backlog.items else "Every requirement is met."],
        "roadmap": {"sprints": [{"slug": _default_name(backlog), "title": backlog.title}]},
    }


def _default_name(backlog: Backlog) -> str:
    name = slug(backlog.name, fallback="imported")
    return "imported" if scope_name_problem(name) else name


def _closed_tasks(workspace: Workspace, state: State) -> list[Task]:
    sprints = [archive.closed_sprint(workspace, state["scope"], entry) for entry in state["ledger"]]
    return [task for sprint in reversed(sprints) for task in sprint_tasks(sprint)]


def _check_policy(change: Change, is_new: bool) -> None:
    if not is_new:
        # Asking for the import is the confirmation, but a policy that blocks changes to the plan still holds.
        guard(change.session._replace(yes=True), "amend_plan", "change the plan")
    require_provable(change)
    claims = [task["id"] for task in all_tasks(change.state) if is_imported_claim(task)]
    if claims and load_policy(change.session.workspace).require_proof:
        change.warnings.append(
            f"the policy requires proof, so the sprint cannot close on the source's word for {listing(claims)}. "
            f'Run the checks of each: kyro record-evidence {claims[0]} --summary "what was done"'
        )


def _report(intake: Intake) -> Json:
    backlog = intake.backlog
    items = backlog.items if backlog.counted is None else backlog.counted
    return {
        "source": {"format": intake.format, "tasks": len(items), "done": sum(i.status == "done" for i in items)},
        "added": intake.added,
        "updated": unique(intake.updated),
        "notes": unique(intake.notes + backlog.notes),
    }


def _message(intake: Intake, source: Json, is_new: bool) -> str:
    scope = intake.state["scope"]
    if not is_new:
        return (
            f"Imported {scope} again from {intake.format}: {len(intake.added)} new, {len(set(intake.updated))} changed"
        )
    held = [f"{counted(source['tasks'], 'task')} ({source['done']} done)"] if source["tasks"] else []
    if intake.backlog.needs or not held:
        held.append(counted(len(intake.backlog.needs), "requirement"))
    return f"Imported {' and '.join(held)} from {intake.format} into the scope {scope}"
