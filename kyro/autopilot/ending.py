"""The end of a sprint: the audit, if one is wanted, and the close."""

from collections.abc import Iterator
from contextlib import contextmanager

from kyro.autopilot import briefs, commits, messages
from kyro.autopilot.approvals import require_approval
from kyro.autopilot.findings import save_finding
from kyro.autopilot.run import Halt, Run
from kyro.autopilot.task_trees import TaskTree
from kyro.autopilot.workers import Step, ask
from kyro.commands import debt
from kyro.commands.close import ask_what_is_met, close_sprint
from kyro.commands.qa import qa, record_qa
from kyro.domain.errors import KyroError
from kyro.domain.evidence.grades import cautions
from kyro.domain.model import Json, State
from kyro.domain.records.debt import unresolved
from kyro.domain.sprint import rounds
from kyro.domain.sprint.tasks import active_sprint, all_tasks, grade, has_passed
from kyro.domain.text import counted, listing, shorten
from kyro.proof.changes import SprintFiles
from kyro.scanning.texts import without_secrets
from kyro.store.load import load_policy, load_state
from kyro.views.dossier import dossier
from kyro.views.findings import qa_file
from kyro.views.records import section


def wants_audit(run: Run, state: State) -> bool:
    if run.options.qa or load_policy(run.workspace).needs_qa(active_sprint(state)):
        return True
    question = "Every task is settled. Audit the sprint before it closes?"
    return "close" not in run.options.approved and run.session.says_yes(question)


def audit(run: Run, state: State) -> None:
    """A fail becomes tasks, as it does for any auditor."""
    files, tree = SprintFiles(run.workspace, state), TaskTree.without_a_task(run)
    sprint, changes = active_sprint(state)["n"], files.texts(files.of_sprint).patch()
    with _running_checks(tree):
        proofs = qa(run.acting("qa"))
    parts = {"The dossier": dossier(proofs.data), "Lenses": briefs.lenses(), "The change": briefs.shown_diff(changes)}
    answer = ask(run, Step("test-engineer", "worker-test-engineer", parts, tree, sprint))
    tree.require_as_claimed()
    findings = rounds.findings_of(answer)
    if proofs.failure:
        findings.append(without_secrets(f"critical:{proofs.failure.message}"))
    passed = not any(map(rounds.is_critical, findings))
    recorded = record_qa(run.acting("record-qa", "test-engineer"), "pass" if passed else "fail", findings=findings)
    run.say(run.noted(recorded)["message"])
    _keep_the_audit(run, sprint, recorded.data["qa"])
    run.failed_audits = 0 if passed else run.failed_audits + 1
    if run.failed_audits >= rounds.MAX_ROUNDS:
        raise Halt("blocked", f"{counted(run.failed_audits, 'audit')} failed", "kyro next")


def _keep_the_audit(run: Run, sprint: int, result: Json) -> None:
    """Its report goes into the findings, and each warning becomes debt."""
    save_finding(run, f"qa-sprint-{sprint}", qa_file(run.scope, sprint, result))
    known = {item["title"] for item in unresolved(run.state())}
    for finding in result["findings"]:
        if finding["severity"] == "warning" and (title := shorten(finding["detail"], 200)) not in known:
            known.add(title)
            note = "" if title == finding["detail"] else f" {finding['detail']}"
            debt.add(run.acting("debt add", "test-engineer"), title, note=f"From the audit of sprint {sprint}.{note}")


@contextmanager
def _running_checks(tree: TaskTree) -> Iterator[None]:
    with tree.leaving_new_files(), tree.run.progress.doing(None, "checks"):
        try:
            yield
        except KyroError:
            tree.run.require_not_interrupted()
            raise


def close(run: Run, state: State) -> None:
    sprint = active_sprint(state)
    delivered = list(filter(has_passed, all_tasks(state)))
    lines = [f"{task['id']}: {shorten(line, 600)}" for task in delivered for line in cautions(task["evidence"])]
    lines += [f"{task['id']} {task['title']} ({grade(task)})" for task in delivered]
    details = "\n".join(lines + section("Definition of done", sprint["definitionOfDone"]))
    audit_first = "" if sprint.get("qa") else "; add --qa to audit it first"
    require_approval(run, "close", f"Close sprint {sprint['n']} ({sprint['slug']})?", details, audit_first)
    confirmed = [] if "close" in run.options.approved else ask_what_is_met(run.session, sprint)
    met = [f"{number}::{run.session.act('user').by}" for number in confirmed]
    summary = f"Delivered {listing((task['title'] for task in delivered), 12)}."
    run.journal.closing = {"scope": run.scope, "sprint": sprint["n"]}
    run.journal.save()
    with _running_checks(TaskTree.without_a_task(run)):
        closed = run.noted(close_sprint(run.acting("close-sprint")._replace(yes=True), summary=summary, met=met))
    run.closed.append({key: closed[key] for key in ("sprintN", "outcome", "narrative")})
    commit_close(run)


def commit_close(run: Run) -> None:
    """The next run calls this too, in case this one was killed or git refused."""
    if not (closing := run.journal.closing):
        return
    scope, number = closing["scope"], closing["sprint"]
    if scope in run.workspace.scopes() and not load_state(run.workspace, scope)["activeSprint"]:
        commits.commit_state(run, messages.of_close(run, scope, number))
    run.journal.closing = None
    run.journal.save()
