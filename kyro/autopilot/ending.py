"""The end of a sprint: the audit, if one is wanted, and the close."""

from kyro.autopilot import briefs, commits
from kyro.autopilot.approvals import require_approval
from kyro.autopilot.pilot import Halt, Pilot
from kyro.autopilot.workers import Step, ask
from kyro.commands.close import close_sprint
from kyro.commands.qa import qa, record_qa
from kyro.domain.evidence.grades import cautions
from kyro.domain.model import State
from kyro.domain.sprint import rounds
from kyro.domain.sprint.tasks import active_sprint, all_tasks, grade, has_passed
from kyro.domain.text import counted, listing, shorten
from kyro.proof.changes import SprintFiles
from kyro.scanning.texts import without_secrets
from kyro.store.load import load_policy, load_state
from kyro.views.dossier import dossier


def wants_audit(pilot: Pilot, state: State) -> bool:
    if pilot.options.qa or load_policy(pilot.workspace).needs_qa(active_sprint(state)):
        return True
    question = "Every task is settled. Audit the sprint before it closes?"
    return "close" not in pilot.options.approved and pilot.session.says_yes(question)


def audit(pilot: Pilot, state: State) -> None:
    """A fail becomes tasks, as it does for any auditor."""
    files = SprintFiles(pilot.workspace, state)
    changes = files.texts(files.of_sprint).patch()
    with pilot.running_checks(pilot.root):
        proofs = qa(pilot.acting("qa"))
    parts = {"The dossier": dossier(proofs.data), "Lenses": briefs.lenses(), "The change": briefs.shown_diff(changes)}
    answer = ask(pilot, Step("test-engineer", "worker-test-engineer", parts, pilot.root, active_sprint(state)["n"]))
    findings = rounds.findings_of(answer)
    if proofs.failure:
        findings.append(without_secrets(f"critical:{proofs.failure.message}"))
    passed = not any(map(rounds.is_critical, findings))
    recorded = record_qa(pilot.acting("record-qa", "test-engineer"), "pass" if passed else "fail", findings=findings)
    pilot.say(pilot.noted(recorded)["message"])
    pilot.failed_audits = 0 if passed else pilot.failed_audits + 1
    if pilot.failed_audits >= rounds.MAX_ROUNDS:
        raise Halt("blocked", f"{counted(pilot.failed_audits, 'audit')} failed", "kyro next")


def close(pilot: Pilot, state: State) -> None:
    sprint = active_sprint(state)
    delivered = list(filter(has_passed, all_tasks(state)))
    lines = [f"{task['id']}: {shorten(line, 600)}" for task in delivered for line in cautions(task["evidence"])]
    details = "\n".join(lines + [f"{task['id']} {task['title']} ({grade(task)})" for task in delivered])
    audit_first = "" if sprint.get("qa") else "; add --qa to audit it first"
    require_approval(pilot, "close", f"Close sprint {sprint['n']} ({sprint['slug']})?", details, audit_first)
    summary = f"Delivered {listing((task['title'] for task in delivered), 12)}."
    pilot.journal.closing = {"scope": pilot.scope, "sprint": sprint["n"]}
    pilot.journal.save()
    with pilot.running_checks(pilot.root):
        closed = pilot.noted(close_sprint(pilot.acting("close-sprint")._replace(yes=True), summary=summary))
    pilot.closed.append({key: closed[key] for key in ("sprintN", "outcome", "narrative")})
    commit_close(pilot)


def commit_close(pilot: Pilot) -> None:
    """The next run calls this too, in case this one was killed or git refused."""
    if not (closing := pilot.journal.closing):
        return
    scope, number = closing["scope"], closing["sprint"]
    if scope in pilot.workspace.scopes() and not load_state(pilot.workspace, scope)["activeSprint"]:
        message = f"Close sprint {number} of {scope}\n\nIts checks passed again on the final tree."
        commits.commit_with_state(pilot, [], message)
    pilot.journal.closing = None
    pilot.journal.save()
