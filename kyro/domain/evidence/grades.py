"""Grade a task's evidence, decide when to refuse it, and list what a reviewer must be told."""

from collections.abc import Mapping, Sequence
from shlex import quote
from typing import NamedTuple, cast

from kyro.domain.errors import KyroError
from kyro.domain.model import Evidence, Json, Task
from kyro.domain.sprint.policy import Policy
from kyro.domain.sprint.steps import ADD_A_CHECK, evidence_command
from kyro.domain.sprint.tasks import GRADES, grade
from kyro.domain.text import capped, counted, listing

KINDS = ("feature", "fix", "refactor", "tests", "docs", "chore")
MUST_BE_PROVEN = ("feature", "fix")
LEAVE_SOURCE_ALONE = ("docs", "tests", "chore")
NO_CHECK = "No check from the plan or the project ran."
NAMES_KEPT = 20
NAMES_SHOWN = 5


class Finding(NamedTuple):
    """The result of running the tests without the change. If `failed_before` is empty, `why` gives the reason."""

    why: str = ""
    failed_before: Sequence[str] = ()
    # Tests that passed before and fail, as they stood, on the new code, each with its message.
    broken: Mapping[str, str] = {}
    # Tests that passed before and no longer run.
    dropped: Sequence[str] = ()
    # Tests that have both passed and failed on the same files.
    flaky: Sequence[str] = ()
    # Kyro has shown that no check notices the change. `tried` names the tests that show it.
    is_unnoticed: bool = False
    tried: Sequence[str] = ()
    # Kyro could not tell whether a check notices the change.
    is_unclear: bool = False
    # None where Kyro cannot see the files.
    changes_files: bool | None = None
    changes_tests: bool | None = None
    changes_source: bool = False
    # What the experiment could not settle, and a reviewer must.
    doubts: Sequence[str] = ()
    # Where the proof is a plain command, and the change edited a file that the command names.
    named_files: Sequence[str] = ()


class Reasons(NamedTuple):
    unproven: str | None = None
    changed_tests: str | None = None


def graded(finding: Finding, *, checks_ran: bool) -> Json:
    """Return the grade and the lists of tests, under the keys with which evidence stores them."""
    result: Json = {"grade": "proven" if finding.failed_before else "checked" if checks_ran else "claimed"}
    lists = {"failedBefore": finding.failed_before, "brokenTests": finding.broken, "droppedTests": finding.dropped}
    for key, names in (lists | {"flakyTests": finding.flaky}).items():
        if names or key in ("failedBefore", "brokenTests"):
            result[key] = list(names)[:NAMES_KEPT]
        if names:
            result[f"{key}Count"] = len(names)
    return result | ({} if finding.failed_before else {"why": finding.why})


def refusal(task: Task, finding: Finding, reasons: Reasons) -> KyroError | None:
    """Return the error that refuses this evidence, or None. Callers from Kyro 0.1 give no kind, and are not refused."""
    kind, name, again = task.get("kind"), task["id"], evidence_command(task)
    if kind is None:
        return None
    flags = zip(("--unproven", "--changed-tests"), reasons, strict=True)
    again += "".join(f" {flag} {quote(text)}" for flag, text in flags if text)
    way_out = f'If no test can show it, say why: {again} --unproven "why no test can show it"'
    if finding.broken and not reasons.changed_tests:
        lines = [f"{test}: {message}" for test, message in finding.broken.items()]
        head = f"{name} breaks {counted(len(lines), 'test')} that passed before, run as before:"
        remedy = f'mend the code. If the change is intended, say why: {again} --changed-tests "why they had to change"'
        details = {"brokenTests": list(finding.broken)[:NAMES_KEPT]}
        return KyroError("TESTS_BROKEN", "\n  ".join([head, *capped(lines, NAMES_SHOWN)]), remedy, details)
    if reasons.unproven:
        return None
    if finding.changes_files is False:
        remedy = f'do the task, or if it needs no change, say why: {again} --unproven "why no file had to change"'
        return KyroError("NOT_PROVEN", f"{name} changed no file", remedy)
    if kind == "tests" and finding.changes_tests is False:
        message = f"{name} is of the kind tests, and no test that runs was added or edited"
        return KyroError("NOT_PROVEN", message, f"write a test that the checks run. {way_out}")
    if kind in MUST_BE_PROVEN and finding.is_unnoticed:
        message = "\n  ".join([f"{name} is not proven. {finding.why}", *capped(finding.tried, NAMES_SHOWN)])
        remedy = f"write a test that fails without your change, then record it again. {way_out}"
        return KyroError("NOT_PROVEN", message, remedy, {"tried": list(finding.tried)[:NAMES_KEPT]})
    return None


def review_reasons(task: Task, finding: Finding, reasons: Reasons) -> list[str]:
    """List the reasons why the task needs a review even if it is low-risk and its checks pass."""
    kind, is_proven = task.get("kind"), bool(finding.failed_before)
    facts = {
        "it changed no file": finding.changes_files is False,
        "its maker gave a reason in place of proof": any(reasons),
        "it broke a test": bool(finding.broken),
        "it dropped a test": bool(finding.dropped),
        f"it is a {kind} that is not proven": kind in MUST_BE_PROVEN and not is_proven,
        f"it is of the kind {kind} and changed source code": (
            kind in LEAVE_SOURCE_ALONE and finding.changes_source and not is_proven
        ),
    }
    return [reason for reason, holds in facts.items() if holds] + [
        *finding.doubts,
        *(finding.named_files if kind else ()),
    ]


def is_unchanged_since_review(task: Task, evidence: Evidence) -> bool:
    """Return whether new evidence has exactly the files that a review rejected with a critical finding."""
    earlier, verdict = task["evidence"], task["verdict"]
    if earlier is None or any(
        earlier.get(key) != evidence.get(key) for key in ("fingerprint", "executable") if key in earlier
    ):
        return False
    is_critical = verdict is not None and any(finding["severity"] == "critical" for finding in verdict["findings"])
    return is_critical or earlier.get("unchangedSinceReview", False)


def wants_proof(task: Task) -> bool:
    """A task that names no kind may be a feature or a fix."""
    return task.get("kind") in (None, *MUST_BE_PROVEN)


def for_the_maker(task: Task, policy: Policy) -> list[str]:
    """List the warnings for whoever recorded the task's evidence, without the reasons that they gave themselves."""
    evidence, found = cast(Json, task["evidence"]), grade(task)
    lines = cautions({key: value for key, value in evidence.items() if key not in ("unproven", "changedTests")})
    if found == "claimed":
        lines.append(f"no check from the plan or the project ran, so this is only claimed. To add one: {ADD_A_CHECK}")
    elif found == "checked" and wants_proof(task) and not evidence.get("unproven"):
        remedy = "add a test that fails without the change, and record it again"
        lines.append(f"checked, not proven. {evidence['why']} To prove it, {remedy}")
    if too_low := below_minimum(task, policy):
        lines.append(f"{too_low.message}, so no review can pass it; {too_low.remedy}")
    return lines


def cautions(evidence: Evidence | Json | None) -> list[str]:
    """List the warnings about this evidence that anyone who judges the work must see first."""
    found = cast(Json, evidence or {})
    lines = [f"Not proven, says its maker: {found['unproven']}"] if found.get("unproven") else []
    return lines + changed_tests(found) + other_cautions(found)


def changed_tests(found: Json) -> list[str]:
    lines = [f"Tests changed, says its maker: {found['changedTests']}"] if found.get("changedTests") else []
    if found.get("brokenTests"):
        lines.append(f"Passed before, and fail on the new code as they stood: {test_names(found, 'brokenTests')}")
    if found.get("droppedTests"):
        lines.append(f"Passed before, and no longer run: {test_names(found, 'droppedTests')}")
    return lines


def other_cautions(found: Json) -> list[str]:
    lines = []
    if found.get("flakyTests"):
        lines.append(f"Flaky, so they count for nothing: {test_names(found, 'flakyTests')}")
    if found.get("unchangedSinceReview"):
        lines.append("No file has changed since a review sent this work back with a critical finding")
    return lines


def test_names(evidence: Evidence | Json, key: str, most: int = NAMES_SHOWN) -> str:
    """Format one of the evidence's lists of tests as text, with a count of the names that are left out."""
    names = cast(Json, evidence).get(key, [])[:most]
    rest = cast(Json, evidence).get(f"{key}Count", len(names)) - len(names)
    return listing(names, most) + (f" and {rest} more" if rest > 0 else "")


def without_file(test: str) -> str:
    """Return a test's name without its file, so that it can be recognised after it has moved."""
    return test.partition("::")[2] or test


def criteria_without_a_test(task: Task) -> list[int]:
    tied = {row["criterion"] for row in task["evidence"].get("proves", [])} if task["evidence"] else set()
    return [number for number in range(1, len(task["acceptance_criteria"]) + 1) if number not in tied]


def below_minimum(task: Task, policy: Policy) -> KyroError | None:
    """Return an error if the task's grade is below the policy's minimum, else None.

    `checked` is always enough for a kind of task that needs no proof, and for work with an `--unproven` reason.
    """
    found, evidence = grade(task) or "claimed", task["evidence"]
    is_excused = not wants_proof(task) or bool(evidence and evidence.get("unproven"))
    if GRADES.index(found) >= GRADES.index(policy.minimum_grade) or (found == "checked" and is_excused):
        return None
    message = f"{task['id']} is only {found}, and the policy's minimumGrade is {policy.minimum_grade}"
    again = evidence_command(task)
    if found == "claimed":
        return KyroError("POLICY_BLOCKED", message, f"{ADD_A_CHECK}, then {again}")
    remedy = f'write a test that fails without the change, or say why none can: {again} --unproven "why"'
    return KyroError("POLICY_BLOCKED", message, remedy)
