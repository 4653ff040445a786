"""checkpoint: what the hooks do, for hosts that have none. None of these changes state."""

from collections.abc import Sequence

from kyro.app import scans
from kyro.app.brief import build_brief
from kyro.app.declaration import Rest, command
from kyro.app.named_files import named_files
from kyro.app.options import TIMEOUT, argument
from kyro.app.reminders import retro_proposals
from kyro.app.run_checks import run_checks
from kyro.app.session import Answer, Session, default_scope, read_state, read_state_if_any
from kyro.commands import pre_approved
from kyro.commands.evidence import examine, run_task_checks
from kyro.domain.errors import KyroError, invalid, problems_error
from kyro.domain.evidence.checks import project_commands
from kyro.domain.model import Json, State
from kyro.domain.plan.analysis import analyze, principle_findings
from kyro.domain.plan.questions import require_no_questions
from kyro.domain.sprint.routing import route
from kyro.domain.sprint.tasks import all_tasks, failed_verdicts, find_task, sprint_tasks
from kyro.hosts.installation import outdated_files
from kyro.proof.changes import SprintFiles, uncommitted
from kyro.store import archive
from kyro.store.load import load_policy, load_project
from kyro.store.workspace import Workspace
from kyro.views.checkpoints import checked_text, corrections_text, phase_text, rules_text, startup_text

TASK = argument("task_id", "TASK", "default: the next task", optional=True)
FILES = argument("files", "PATH", "default: every changed file", optional=True, is_list=True)


@command("checkpoint startup", TASK, view=startup_text)
def startup(session: Session, task_id: str | None = None) -> Answer:
    """Show the route, what the task has changed so far and the rules, and say if the installed files are stale."""
    workspace = session.workspace
    state = read_state(session) if session.scope or default_scope(workspace) else None
    named = find_task(state, task_id)["id"] if state and task_id else None
    brief = build_brief(workspace, state, named, verbosity="concise", agent=session.agent)
    return Answer(
        {
            "brief": brief,
            "changedFiles": _changed_so_far(workspace, state, brief["taskId"]) if state and brief["taskId"] else [],
            "staleFiles": outdated_files(workspace, pre_approved()),
        }
    )


def _changed_so_far(workspace: Workspace, state: State, task_id: str) -> list[str]:
    try:
        return SprintFiles(workspace, state).unrecorded(find_task(state, task_id))
    except KyroError:
        # The route and the rules are worth having even when git fails.
        return []


@command("checkpoint pre-phase", view=phase_text, rest=Rest())
def pre_phase(session: Session) -> Answer:
    """Before a new phase: refuse while a question or a blocking finding is open, and show the handoff."""
    state = read_state(session)
    require_no_questions(state)
    findings = analyze(state, load_project(session.workspace), load_policy(session.workspace))
    blocking = [f"{finding.detail} ({finding.remedy})" for finding in findings if finding.blocks]
    failure = problems_error(blocking, "settle these before the next phase", "kyro analyze", "BLOCKING_FINDINGS")
    return Answer({"nextAction": route(state).action, "handoff": state["handoff"]}, failure=failure)


@command("checkpoint rule-check", TASK, view=rules_text, rest=Rest("task_id"))
def rule_check(session: Session, task_id: str | None = None) -> Answer:
    """Show the rules and decisions that bear on a task, and refuse if a principle is broken."""
    state = read_state_if_any(session)
    brief = build_brief(session.workspace, state, find_task(state, task_id)["id"] if state and task_id else None)
    broken = [f.detail for f in principle_findings(state, load_project(session.workspace)) if f.blocks] if state else []
    data = {key: brief[key] for key in ("principles", "answers", "conventions", "adrs", "learnings", "omitted")}
    return Answer(data, failure=problems_error(broken, "principles are broken", "kyro analyze", "BLOCKING_FINDINGS"))


@command("checkpoint post-edit", FILES, view=checked_text)
def post_edit(session: Session, files: Sequence[str] = ()) -> Answer:
    """Look for debug leftovers and likely secrets in what is not yet committed."""
    named = named_files(session, None, files)
    changes = uncommitted(session.workspace, named)
    hits = scans.scan_changes(session.workspace.root, changes, named or changes.paths)
    return Answer(
        {"runs": [], "warnings": [str(hit) for hit in hits if not hit.is_secret]}, failure=scans.secrets_error(hits)
    )


@command("checkpoint task-complete", TASK, TIMEOUT, view=checked_text, runs_commands=True)
def task_complete(session: Session, task_id: str | None = None, *, timeout: float | None = None) -> Answer:
    """Run a task's checks and the scan as record-evidence would, and record nothing."""
    state = read_state(session)
    task = find_task(state, task_id) if task_id else route(state, session.agent).task
    if task is None:
        raise invalid("no task is next", "name one: kyro checkpoint task-complete TASK")
    work = examine(session, state, task)
    results = run_task_checks(session, work, timeout, "fix what it reports, then run this again")
    return Answer({"taskId": task["id"], "runs": [result.run for result in results], "warnings": work.warnings})


@command("checkpoint pre-commit", TIMEOUT, view=checked_text, runs_commands=True)
def pre_commit(session: Session, *, timeout: float | None = None) -> Answer:
    """Scan what is staged, and run the project's `commit` checks."""
    root = session.workspace.root
    staged = scans.staged_files(root)
    warnings = scans.refuse_secrets(scans.scan_staged(root, staged))
    commands = project_commands(load_project(session.workspace), "commit", staged)
    results = run_checks(session, commands, timeout, lambda _: "fix what it reports, then commit again")
    return Answer({"runs": [result.run for result in results], "warnings": warnings})


@command("checkpoint learn", view=corrections_text, rest=Rest())
def learn(session: Session) -> Answer:
    """List this sprint's corrections, the findings that recur across the scope's sprints, and proven learnings."""
    state = read_state(session)
    corrections: list[Json] = []
    for task in all_tasks(state):
        failed = failed_verdicts(task)
        details = [finding["detail"] for verdict in failed for finding in verdict["findings"]]
        details += [unblock["reason"] for unblock in task.get("unblocks", [])]
        corrections += [{"taskId": task["id"], "detail": detail} for detail in details]
    earlier = [task for sprint in archive.closed_sprints(session.workspace, state) for task in sprint_tasks(sprint)]
    return Answer({"corrections": corrections, **retro_proposals(session.workspace, earlier + all_tasks(state))})
