"""close-sprint: prove the sprint again on the final tree, then archive it."""

from collections.abc import Sequence
from contextlib import suppress

from kyro.app import gating
from kyro.app.brief import with_next_step
from kyro.app.change import Change, changing, diverged, read_changeable
from kyro.app.closing_question import ask_to_close
from kyro.app.declaration import OVERRIDING, Tool, command
from kyro.app.options import OVERRIDE, RERUN, TIMEOUT, remark, value, values
from kyro.app.run_checks import Result, run_checks
from kyro.app.session import Answer, Session, guard
from kyro.commands.quick import step_back
from kyro.commands.traceability import scope_chain
from kyro.domain.errors import KyroError
from kyro.domain.evidence.checks import closing_commands
from kyro.domain.model import Json, Sprint, State, Task
from kyro.domain.plan.requirements import note_built, unbuilt, uncounted_closes, wanted
from kyro.domain.records import risks
from kyro.domain.sprint import closing
from kyro.domain.sprint.cost import totals
from kyro.domain.sprint.routing import planned_sprints, store_derived
from kyro.domain.sprint.tasks import active_sprint, all_tasks, sprint_tasks
from kyro.domain.text import counted, listing
from kyro.domain.versions import checkpoint
from kyro.proof import baseline, git
from kyro.proof.changes import SprintFiles, evidence_files, uncommitted
from kyro.proof.past_runs import PastRuns
from kyro.proof.watch import REWRITTEN, Watch
from kyro.store import archive, jsonfile, trace
from kyro.store.load import load_policy, load_project
from kyro.store.workspace import Workspace
from kyro.views.answers import close_text
from kyro.views.narrative import narrative


@command(
    "close-sprint",
    remark("--summary", "what was delivered"),
    values("--learning", "what the sprint taught", "learnings"),
    values("--recommendation", "advice for planning the next sprint", "recommendations"),
    value("--outcome", "default: shipped, or partial if work was left out"),
    remark("--note", "the handoff note"),
    values("--met", "a line of the definition of done that holds, or all, and who says so", "met", "N[::NAME]"),
    TIMEOUT,
    RERUN,
    OVERRIDE,
    view=close_text,
    example='kyro close-sprint --summary "Lines are parsed into grams." --yes',
    writes=True,
    runs_commands=True,
    person=OVERRIDING,
    tool=Tool(
        "close_sprint",
        "Run every shell check, then archive the sprint. Previews unless confirm.",
        "outcome note summary recommendations learnings met overrides confirm=yes scope",
        previews_unless_confirmed=True,
    ),
)
def close_sprint(
    session: Session,
    *,
    outcome: str | None = None,
    summary: str | None = None,
    note: str | None = None,
    recommendations: Sequence[str] = (),
    learnings: Sequence[str] = (),
    timeout: float | None = None,
    overrides: Sequence[str] = (),
    rerun: bool = False,
    met: Sequence[str] = (),
) -> Answer:
    """Run every check again on the final tree, then archive the sprint."""
    workspace, reasons = session.workspace, gating.read_overrides(session, overrides)
    before, project = read_changeable(session), load_project(workspace)
    session = session._replace(scope=before["scope"])
    policy = load_policy(workspace)
    closing.require_closable(before, project, policy)
    sprint = active_sprint(before)
    audited = evidence_files(workspace, all_tasks(before) if "qa" in sprint else [])
    qa_warnings = closing.check_qa(sprint, audited, policy)
    outcome = closing.choose_outcome(sprint, outcome)
    commands = closing_commands(all_tasks(before), project)
    if commands and closing.CHECKS_PASS in sprint["definitionOfDone"]:
        met = [*met, f"{closing.CHECKS_PASS}::Kyro"]
    done = _confirm(session, sprint, f"close sprint {sprint['n']} ({sprint['slug']}) as {outcome}", met)

    files, watch = SprintFiles(workspace, before), Watch(workspace, all_tasks(before))
    # Asked now, since a file that the checks create is their output and not the sprint's work.
    unreviewed = files.unreviewed
    past = PastRuns(workspace, watch.before, reuse=not rerun)
    results = run_checks(session, commands, timeout, _way_out, files.texts(files.of_sprint).changed_lines, past=past)
    runs = [result.run for result in results]
    if rewritten := watch.rewritten():
        message = f"files changed while the checks ran, so they did not pass on the final tree: {listing(rewritten)}"
        raise KyroError("EVIDENCE_STALE", message, REWRITTEN, {"files": rewritten})
    gates = gating.run_stage(gating.context_for(workspace, "close", before, runs, files))
    facts: Json = {"runs": runs, "unreviewedFiles": unreviewed, "definitionOfDone": done, **git_at_close(workspace)}
    stock_note = f"Sprint {sprint['n']} ({sprint['slug']}) closed as {outcome}."
    retro = closing.Retro(outcome, note or stock_note, summary, list(recommendations), list(learnings))

    with changing(session) as change:
        state, project = change.state, change.documents.project()
        if state["activeSprint"] != sprint or closing_commands(all_tasks(state), project) != commands:
            raise diverged("the sprint")
        closing.require_closable(state, project, load_policy(workspace))
        change.warnings += qa_warnings + files.warnings
        gating.enforce(change, "close", gates, reasons)
        baseline.retire(change.documents, state, files.now)
        paths = archive_sprint(change, retro, facts)
        change.warnings += [] if planned_sprints(change.state) else _partly_built(workspace, state)
        back = "" if planned_sprints(change.state) else step_back(change)
        earlier = f", {count} of them in an earlier run" if (count := sum("reused" in run for run in runs)) else ""
        proved = f"{counted(len(runs), 'check')} passed on the final tree{earlier}."
        message = f"{stock_note} {proved}{back} Archive: {paths['narrative']}"
        data = {"sprintN": sprint["n"], "outcome": outcome, **paths, **facts, "risks": risks.of_sprint(state)}
        return with_next_step(change, change.commit(message, data, reason=note or summary))


def _confirm(session: Session, sprint: Sprint, doing: str, met: Sequence[str]) -> list[Json]:
    """Have the close confirmed, and return who confirmed each line of the definition of done."""
    guard(session._replace(yes=True), "close_sprint", doing)
    said = [] if session.yes or session.dry_run else ask_to_close(session, sprint, f"{doing[0].upper()}{doing[1:]}?")
    guard(session._replace(yes=said is not None, prompt=None), "close_sprint", doing)
    return closing.confirmations(sprint, [*met, *(said or [])], session.act().by)


def git_at_close(workspace: Workspace) -> Json:
    root = workspace.root
    if not git.is_repository(root):
        return {}
    commit = git.commit_id(root)
    dirty = bool(uncommitted(workspace).paths)
    return {"git": {"branch": git.branch(root), "endCommit": commit, "dirty": dirty}}


def archive_sprint(change: Change, retro: closing.Retro, facts: Json) -> dict[str, str]:
    """Stage the three archive files and the state without its sprint. Returns the files' paths."""
    before, act, workspace = change.state, change.act, change.session.workspace
    note_built(before, _uncounted_tasks(workspace, before))
    store_derived(before, act.date)
    sprint = active_sprint(before)
    after = closing.after_close(before, retro, act.date, facts.get("git"))
    snapshot = jsonfile.encode(sprint)
    spent = totals(trace.read(workspace, before["scope"])[0], sprint["n"])
    story = narrative(before, retro, act.date, facts, spent).encode()
    record = checkpoint.build(before, after, retro, act.at, facts, {"legacySnapshot": snapshot, "narrative": story})
    files = {
        "checkpoint": (".checkpoint.json", jsonfile.encode(record)),
        "snapshot": (".json", snapshot),
        "narrative": (".md", story),
    }
    paths = {}
    for kind, (suffix, content) in files.items():
        path = workspace.scope_folder(before["scope"]) / f"{closing.archive_stem(sprint)}{suffix}"
        change.documents.put_file(path, content)
        paths[kind] = workspace.relative(path)
    change.replace_state(after)
    change.is_final = True
    change.trace("close_snapshot", sprintN=sprint["n"], snapshotId=record["checkpointId"], outcome=retro.outcome)
    return paths


def _partly_built(workspace: Workspace, state: State) -> list[str]:
    """Warn of `must` requirements whose passed work leaves out a scenario, since those do not keep the scope open."""
    left = {need["id"] for need in unbuilt(state)}
    musts = {need["id"] for need in wanted(state) if need.get("priority") == "must"} - left
    try:
        scenarios = scope_chain(workspace, state)["scenarios"] if musts else []
    except KyroError:
        return []
    missing = [one for one in scenarios if one["requirement"] in musts and one["status"] == "uncovered"]
    names = listing((f"{one['id']} of {one['requirement']}" for one in missing), 20)
    return [f"no task delivers {names}. See: kyro analyze --matrix"] if missing else []


def _uncounted_tasks(workspace: Workspace, state: State) -> list[Task]:
    tasks = []
    for entry in uncounted_closes(state):
        # A lost archive shows no passed work, and is no reason to keep this sprint open.
        with suppress(KyroError):
            tasks += sprint_tasks(archive.closed_sprint(workspace, state["scope"], entry))
    return tasks


def _way_out(failed: Result) -> str:
    command = failed.command
    if command.check_id:
        return "fix what it reports, then run the same command again"
    return (
        "fix what it reports, then run the same command again; if the check itself no longer applies, "
        f'prove the task anew: kyro record-evidence {command.owner} --summary "what changed"'
    )
