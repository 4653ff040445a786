"""qa and record-qa: the auditor's dossier, and the auditor's result."""

from collections.abc import Sequence

from kyro.app.brief import with_next_step
from kyro.app.change import changing
from kyro.app.declaration import Tool, command
from kyro.app.options import RERUN, SCOPE, TIMEOUT, choice, values
from kyro.app.run_checks import run_command
from kyro.app.session import Answer, Session, guard, read_state
from kyro.domain.errors import problems_error
from kyro.domain.evidence.checks import closing_commands
from kyro.domain.evidence.grades import cautions
from kyro.domain.model import Json, Task
from kyro.domain.plan.analysis import analyze
from kyro.domain.records import debt, risks
from kyro.domain.records.rules import live_rules
from kyro.domain.sprint import qa as rules
from kyro.domain.sprint.owners import AUDITOR
from kyro.domain.sprint.review import unnamed_parts
from kyro.domain.sprint.tasks import active_sprint, all_tasks, grade_and_grounds, graded_evidence, proof, standing
from kyro.domain.text import listing
from kyro.proof.changes import SprintFiles, evidence_files
from kyro.proof.past_runs import PastRuns
from kyro.proof.watch import Watch
from kyro.store import archive
from kyro.store.load import load_policy, load_project
from kyro.views.dossier import dossier


@command(
    "qa",
    SCOPE,
    TIMEOUT,
    RERUN,
    view=dossier,
    runs_commands=True,
    tool=Tool("qa", "Run every shell check; return the auditor's dossier.", "scope"),
)
def qa(session: Session, name: str | None = None, *, timeout: float | None = None, rerun: bool = False) -> Answer:
    """Run the checks again and print the auditor's dossier, for the active sprint or else the last closed one."""
    workspace = session.workspace
    live = read_state(session._replace(scope=name or session.scope))
    closed = live["activeSprint"] is None and bool(live["ledger"])
    sprint = archive.closed_sprint(workspace, live["scope"], live["ledger"][-1]) if closed else active_sprint(live)
    state = live.copy()
    state["activeSprint"] = sprint
    project = load_project(workspace)
    unreviewed = [] if closed else SprintFiles(workspace, state).unreviewed
    watch = Watch(workspace, all_tasks(state))
    past, commands = PastRuns(workspace, watch.before, reuse=not rerun), closing_commands(all_tasks(state), project)
    results = [run_command(session, command, timeout, past=past) for command in commands]
    data = {
        "scope": state["scope"],
        "sprint": {key: value for key, value in sprint.items() if key not in ("phases", "emergentTasks")},
        "closed": closed,
        "successCriteria": state["successCriteria"],
        "requirements": state["spec"]["requirements"],
        "scenarios": state["spec"]["scenarios"],
        "tasks": [_task(task) for task in all_tasks(state)],
        "runs": [result.as_json() for result in results],
        "unreviewedFiles": unreviewed,
        "findings": [finding._asdict() for finding in analyze(live, project, load_policy(workspace))],
        "principles": project.get("principles", []),
        "conventions": live_rules(state, project),
        "adrs": [adr for adr in state["adrs"] if adr["status"] == "accepted"],
        "debt": debt.unresolved(state),
        "risks": risks.current(state),
        "specEvolution": [entry for entry in state.get("specEvolution", []) if entry.get("sprint") == sprint["n"]],
    }
    failed = [result.headline for result in results if result.failure]
    failed += [f"{path} changed while the checks ran" for path in watch.rewritten()]
    remedy = 'kyro record-qa --verdict fail --finding "critical:what is wrong"'
    return Answer(
        data, failure=problems_error(failed, "checks no longer pass", "kyro next" if closed else remedy, "CHECK_FAILED")
    )


def _task(task: Task) -> Json:
    result = {"proof": proof(task), **grade_and_grounds(task), "cautions": cautions(graded_evidence(task))}
    return {**task, "standing": standing(task), **result}


@command(
    "record-qa",
    choice("--verdict", ("pass", "fail"), "the result", required=True),
    values("--finding", "a critical, warning or suggestion finding", "findings", "SEVERITY:TEXT"),
    values("--reopen", "a task to send back with the findings", "reopen", "TASK"),
    example='kyro record-qa --verdict fail --finding "critical:Totals lose a cent." --reopen T2',
    writes=True,
    tool=Tool("record_qa", "Record an audit's result.", "verdict findings reopen by=actor confirm=yes scope"),
)
def record_qa(session: Session, verdict: str, *, findings: Sequence[str] = (), reopen: Sequence[str] = ()) -> Answer:
    """Store an audit's result. A fail reopens the named tasks, or else makes a task of each critical finding."""
    guard(session, "review_task", "record the QA result")
    with changing(session, AUDITOR) as change:
        files = evidence_files(session.workspace, all_tasks(change.state))
        policy = load_policy(session.workspace)
        audit = rules.record(change.state, verdict, findings, reopen, files, policy, change.act)
        change.warnings += unnamed_parts(all_tasks(change.state), change.act.by, policy) if verdict == "pass" else []
        message = "QA passed" if verdict == "pass" else f"QA failed; to correct: {listing(audit['corrections'])}"
        return with_next_step(change, change.commit(message, {"qa": audit}, reason="; ".join(findings)))
