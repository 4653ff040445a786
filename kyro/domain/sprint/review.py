"""Review a task: check that a verdict is allowed, and apply it."""

from collections.abc import Sequence

from kyro.domain.errors import KyroError, invalid
from kyro.domain.evidence.grades import below_minimum
from kyro.domain.evidence.ownership import stale_files
from kyro.domain.model import Act, Files, ReviewFinding, Task, Verdict, Waiver
from kyro.domain.sprint.owners import ONLY_DEFAULTS, are_defaults, is_same
from kyro.domain.sprint.policy import Policy
from kyro.domain.sprint.steps import ADD_A_CHECK, evidence_command, task_command
from kyro.domain.sprint.tasks import failures, needs_a_person, proof, risk, standing
from kyro.domain.sprint.verdicts import task_digest, void_verdict
from kyro.domain.text import comparable, listing, position, shorten

SEVERITIES = ("critical", "warning", "suggestion")


def parse_finding(text: str) -> ReviewFinding:
    severity, _, detail = text.partition(":")
    if severity.strip().lower() not in SEVERITIES or not detail.strip():
        raise invalid(f'"{text}" is not a finding', f'write "SEVERITY:detail", with one of {listing(SEVERITIES)}')
    return {"severity": severity.strip().lower(), "detail": detail.strip()}


def _criterion(task: Task, name: str) -> str:
    criteria = task["acceptance_criteria"]
    index = position(name, criteria)
    if index is None:
        raise invalid(f'{task["id"]} has no criterion "{name}"', f"name one by number: {_numbered(task, criteria)}")
    return criteria[index]


def _parse_waiver(task: Task, text: str) -> Waiver:
    # Either side may hold "::" itself, as in `std::io`, so take the first split that names a criterion.
    parts = text.split("::")
    criteria = task["acceptance_criteria"]
    most = max((criterion.count("::") for criterion in criteria), default=0) + 1
    cuts = range(1, len(parts))[:most]
    cut = next((n for n in cuts if position("::".join(parts[:n]), criteria) is not None), 1)
    reason = "::".join(parts[cut:]).strip()
    if not reason:
        raise invalid(f'the waiver "{text}" gives no reason', 'write --waive-criterion "2::why it does not apply"')
    return {"criterion": _criterion(task, "::".join(parts[:cut])), "reason": reason}


def _numbered(task: Task, criteria: list[str]) -> str:
    return listing(f"{task['acceptance_criteria'].index(text) + 1}. {shorten(text, 80)}" for text in criteria)


def draft_verdict(
    task: Task, result: str, checked: Sequence[str], waived: Sequence[str], findings: Sequence[str], act: Act
) -> Verdict:
    """Build a verdict from a reviewer's input. A pass that names no criterion covers all that are not waived."""
    waivers = [_parse_waiver(task, text) for text in waived]
    excused = {waiver["criterion"] for waiver in waivers}
    met = {_criterion(task, name) for name in checked}
    if both := sorted(met & excused):
        raise invalid(f"a criterion cannot be both met and waived: {_numbered(task, both)}", "name it only once")
    if result == "pass" and not met:
        met = set(task["acceptance_criteria"]) - excused
    verdict: Verdict = {
        "result": result,
        "checked_criteria": [text for text in task["acceptance_criteria"] if text in met],
        "findings": [parse_finding(text) for text in findings],
        "by": act.by,
        "reviewedAt": act.at,
        "seal": task_digest(task),
    }
    if waivers:
        verdict["waived_criteria"] = waivers
    return verdict


def repeats(task: Task, verdict: Verdict) -> bool:
    """Return whether this verdict is the same as the one on record, apart from its time and what hooks saw."""
    current, apart = task["verdict"], {"reviewedAt": "", "agents": None}
    return current is not None and {**current, **apart} == {**verdict, **apart}


def unanswered_criteria(task: Task, verdict: Verdict) -> list[str]:
    if verdict["checked_criteria"] == task["acceptance_criteria"]:
        return []
    waived = [waiver["criterion"] for waiver in verdict.get("waived_criteria", [])]
    answered = set(map(comparable, verdict["checked_criteria"] + waived))
    return [text for text in task["acceptance_criteria"] if comparable(text) not in answered]


def is_self_review(task: Task, verdict: Verdict) -> bool:
    return task["evidence"] is not None and is_same(task["evidence"]["by"], verdict["by"])


def unnamed_parts(tasks: list[Task], checker: str, policy: Policy) -> list[str]:
    """Warn if the policy asks for a separate checker, and nothing but the default names says that there was one."""
    is_unnamed = any(task["evidence"] and are_defaults(task["evidence"]["by"], checker) for task in tasks)
    return [ONLY_DEFAULTS] if policy.separate_checker and is_unnamed else []


def doubts_about_the_checker(task: Task, verdict: Verdict, policy: Policy) -> list[str]:
    """Warn if the policy asks for a separate checker, and the hooks saw one agent or only default names say two."""
    if "agents" not in verdict:
        return unnamed_parts([task], verdict["by"], policy)
    is_one_agent = policy.separate_checker and not verdict["agents"]["separate"]
    return [f"the policy asks for a separate checker, and the agent that made {task['id']} reviewed it"] * is_one_agent


def judge(task: Task, verdict: Verdict, files_now: Files, policy: Policy) -> None:
    """Put the verdict on the task. `files_now` is the present content of the files in its evidence."""
    name = task["id"]
    if standing(task) not in ("in_review", "passed") or (task["evidence"] is None and verdict["result"] == "pass"):
        fact = f"is {standing(task)}, not done" if task["evidence"] else "has no evidence to review"
        raise KyroError("CHECKER_FAILED", f"{name} {fact}", task_command(task))
    if verdict["result"] == "pass":
        _require_earned(task, verdict)
        _require_allowed(task, verdict, policy)
        _require_fresh(task, files_now)
    void_verdict(task)
    task["verdict"] = verdict
    if verdict["result"] == "fail":
        task["status"] = "blocked" if needs_a_person(task) else "pending"


def pass_on_checks(task: Task, policy: Policy, act: Act) -> None:
    """Pass a low-risk task on its checks alone, unless the policy, its evidence or a failed review demands a review."""
    evidence = task["evidence"]
    if evidence is None or evidence.get("reviewBecause") or below_minimum(task, policy):
        return
    if policy.review_low_risk or policy.separate_checker or failures(task):
        return
    if risk(task) == "low" and proof(task) == "proven":
        task["verdict"] = verdict = draft_verdict(task, "pass", [], [], [], act._replace(by="its checks"))
        verdict["automatic"] = True


def _require_earned(task: Task, verdict: Verdict) -> None:
    name = task["id"]
    if any(finding["severity"] == "critical" for finding in verdict["findings"]):
        remedy = f'kyro review {name} --verdict fail --finding "critical:what is wrong"'
        raise KyroError("CHECKER_FAILED", f"{name} cannot pass with a critical finding", remedy)
    if unanswered := unanswered_criteria(task, verdict):
        message = f"{name} has criteria that are neither met nor waived: {_numbered(task, unanswered)}"
        remedy = 'add --checked-criterion N or --waive-criterion "N::reason" for each, or give --verdict fail'
        raise KyroError("CHECKER_FAILED", message, remedy)


def _require_allowed(task: Task, verdict: Verdict, policy: Policy) -> None:
    name = task["id"]
    if policy.separate_checker and is_self_review(task, verdict):
        message = f"{verdict['by']} made {name}, and the policy requires another checker"
        raise KyroError("SELF_REVIEW_BLOCKED", message, "have someone else review it, under their own --by")
    if policy.require_proof and proof(task) != "proven":
        raise proof_required(task)
    if refusal := below_minimum(task, policy):
        raise refusal


def proof_required(task: Task) -> KyroError:
    message = f"the policy requires proof, and no check from the plan or the project covers {task['id']}"
    return KyroError("POLICY_BLOCKED", message, f"{ADD_A_CHECK}, then {evidence_command(task)}")


def _require_fresh(task: Task, files_now: Files) -> None:
    if stale := stale_files(task, files_now):
        message = f"files changed after the evidence for {task['id']} was recorded: {listing(stale)}"
        raise KyroError("EVIDENCE_STALE", message, evidence_command(task), {"files": stale})
