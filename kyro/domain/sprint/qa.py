"""QA: an audit of the whole sprint. A fail sends corrections back as tasks; later work voids a pass."""

import re
from collections.abc import Sequence

from kyro.domain.digests import digest
from kyro.domain.errors import KyroError, invalid
from kyro.domain.model import Act, Files, QaRound, ReviewFinding, Sprint, State, Task
from kyro.domain.plan.planning import add_emergent
from kyro.domain.sprint.policy import Policy
from kyro.domain.sprint.review import draft_verdict, judge, parse_finding
from kyro.domain.sprint.tasks import active_sprint, find_task, is_settled, sprint_tasks
from kyro.domain.sprint.verdicts import sprint_digest
from kyro.domain.text import comparable, listing, shorten, unique


def record(
    state: State,
    verdict: str,
    findings: Sequence[str],
    reopen: Sequence[str],
    files: Files,
    policy: Policy,
    act: Act,
) -> QaRound:
    """Record a QA verdict, and on a fail reopen or add tasks. `files` is all evidence files as they are now."""
    sprint = active_sprint(state)
    parsed = [parse_finding(text) for text in findings]
    audit: QaRound = {"verdict": verdict, "findings": parsed, "by": act.by, "recordedAt": act.at}
    if verdict == "pass":
        _require_passable(sprint, audit, reopen, policy)
        audit.update({"seal": sprint_digest(sprint), "files": _short(files.fingerprint)})
        audit["modes"] = _short(files.executable)
    elif reopen:
        audit["corrections"] = unique(find_task(state, name)["id"] for name in reopen)
        for name in audit["corrections"]:
            _send_back(find_task(state, name), audit, policy)
    elif parsed:
        critical = [finding for finding in parsed if finding["severity"] == "critical"]
        audit["corrections"] = [_correction(sprint, finding) for finding in critical or parsed]
    else:
        raise invalid("a failed QA must say what to correct", 'add --finding "critical:what is wrong" or --reopen TASK')
    sprint.setdefault("qa", []).append(audit)
    return audit


def saw(audit: QaRound, files: Files) -> bool:
    """Return whether the audit was made on exactly these files. One from Kyro 0.1 records no modes."""
    return audit.get("files") == _short(files.fingerprint) and audit.get("modes") in (None, _short(files.executable))


def _short(value: object) -> str:
    return digest(value)[:16]


def _require_passable(sprint: Sprint, audit: QaRound, reopen: Sequence[str], policy: Policy) -> None:
    tasks = sprint_tasks(sprint)
    if reopen or any(finding["severity"] == "critical" for finding in audit["findings"]):
        raise KyroError(
            "CHECKER_FAILED", "QA cannot pass with a critical finding or a reopened task", "give --verdict fail"
        )
    if unfinished := [task["id"] for task in tasks if not is_settled(task)]:
        raise KyroError("CHECKER_FAILED", f"QA cannot pass while tasks remain: {listing(unfinished)}", "kyro next")
    makers = {comparable(task["evidence"]["by"]) for task in tasks if task["evidence"]}
    if policy.separate_checker and comparable(audit["by"]) in makers:
        message = f"{audit['by']} made part of this sprint, and the policy requires another auditor"
        raise KyroError("SELF_REVIEW_BLOCKED", message, "have someone else audit it, under their own --by")


def _send_back(task: Task, audit: QaRound, policy: Policy) -> None:
    """Record a failed QA as a failed review of the task. A finding that names reopened tasks goes only to them."""
    verdict = draft_verdict(task, "fail", [], [], [], Act(audit["by"], audit["recordedAt"]))
    about = [(finding, _tasks_named(finding, audit["corrections"])) for finding in audit["findings"]]
    verdict["findings"] = [finding for finding, names in about if not names or task["id"] in names]
    judge(task, verdict, Files({}), policy)


def _tasks_named(finding: ReviewFinding, names: Sequence[str]) -> list[str]:
    return [name for name in names if re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)", finding["detail"])]


def _correction(sprint: Sprint, finding: ReviewFinding) -> str:
    row = {
        "title": f"Correct: {shorten(finding['detail'], 80)}",
        "description": f"QA found ({finding['severity']}): {finding['detail']}",
        "acceptance_criteria": ["What QA found no longer holds."],
    }
    return add_emergent(sprint, row)["id"]
