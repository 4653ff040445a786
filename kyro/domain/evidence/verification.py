"""Decide whether a passed task still holds after `kyro verify` has run its commands again."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from kyro.domain.evidence.checks import rests_on
from kyro.domain.evidence.grades import below_minimum, without_file
from kyro.domain.evidence.ownership import recorded_files
from kyro.domain.model import Json, Project, Task
from kyro.domain.sprint.policy import Policy
from kyro.domain.sprint.tasks import grade, proof
from kyro.domain.text import listing


class Retrial(NamedTuple):
    """The result of running the tests on the base commit. `faults` says why a test proves nothing."""

    proving: Collection[str]
    faults: Mapping[str, str]
    why: str


class Rerun(NamedTuple):
    """The result of running the commands again. `failures` is by command, and `passing` has the tests' names."""

    failures: Mapping[str, str]
    passing: Collection[str]
    project: Project
    policy: Policy


class Since(NamedTuple):
    """What later tasks did: which of this task's files they removed, and whether one explained changing tests."""

    removed: Sequence[str]
    changed_tests: bool


def judge(task: Task, rerun: Rerun, since: Since, retrial: Retrial | None) -> Json:
    """Return the task's row in the report of `verify`. `retrial` is None unless the task is new in the pull request."""
    commands = [command.run for command in rests_on(task, rerun.project)]
    failed = {command: f"`{command}` {rerun.failures[command]}" for command in commands if command in rerun.failures}
    current = {check["run"] for check in rerun.project.get("checks", [])}
    outdated = [command for command in failed if since.removed and command not in current]
    problems = [fault for command, fault in failed.items() if command not in outdated]
    warnings = [f"{failed[name]}, but a later task renamed or removed {listing(since.removed)}" for name in outdated]
    found = grade(task)
    if not failed:
        found = _regrade(task, rerun, since, retrial, problems, warnings)
    if rerun.policy.require_proof and proof(task) != "proven":
        problems.append("it is only claimed, and the policy requires a check")
    elif too_low := below_minimum(task, rerun.policy):
        problems.append(too_low.message)
    result = "failed" if problems else "outdated" if outdated else proof(task) or "claimed"
    facts = {"result": result, "grade": found, "commands": commands, "problems": problems, "warnings": warnings}
    return {"id": task["id"], "title": task["title"], **facts}


def _regrade(
    task: Task, rerun: Rerun, since: Since, retrial: Retrial | None, problems: list[str], warnings: list[str]
) -> str | None:
    """Return the grade that the task's recorded tests support now, and add any faults to `problems` or `warnings`."""
    recorded = recorded_tests(task)
    present = present_names(recorded, rerun.passing)
    if gone := [name for name in recorded if name not in present]:
        fault = f"its tests no longer run and pass: {listing(gone, 3)}"
        if since.changed_tests:
            warnings.append(f"{fault}; a later task gave a reason")
        else:
            problems.append(f"{fault}; restore them, or record the task that removed them with --changed-tests")
    if not recorded or (retrial is None and present):
        return grade(task)
    if retrial is None or not present:
        return "checked"
    faults = [retrial.faults[name] for name in present.values() if name in retrial.faults]
    is_proven = any(name in retrial.proving for name in present.values())
    # A later task may have put back the behaviour of the base, and said so.
    is_error = rerun.policy.minimum_grade == "proven" and not since.changed_tests
    (problems if is_error else warnings).extend(faults[:3])
    if not is_proven and not faults:
        warnings.append(retrial.why or "Kyro cannot tell whether its tests fail on the base")
    return "proven" if is_proven else "checked"


def recorded_tests(task: Task) -> list[str]:
    return task["evidence"].get("failedBefore", []) if task["evidence"] else []


def present_names(recorded: Iterable[str], passing: Collection[str]) -> dict[str, str]:
    """Map each recorded test that still passes to its present name, which differs if it moved to another file."""
    moved = {without_file(name): name for name in passing}
    found = {name: name if name in passing else moved.get(without_file(name)) for name in recorded}
    return {name: today for name, today in found.items() if today}


def last_reason(tasks: Iterable[Task]) -> str:
    """Return the latest time at which one of these tasks gave a reason for changing tests."""
    records = (task["evidence"] for task in tasks if task["evidence"])
    return max((evidence["recordedAt"] for evidence in records if evidence.get("changedTests")), default="")


def removals(passed: Iterable[Task]) -> dict[str, str]:
    """Map each file that these tasks deleted or renamed to the latest time at which it was recorded as gone."""
    records = sorted((task["evidence"] for task in passed if task["evidence"]), key=lambda found: found["recordedAt"])
    return {
        path: evidence["recordedAt"]
        for evidence in records
        for path, content in evidence.get("fingerprint", {}).items()
        if content is None
    }


def since(task: Task, gone: Mapping[str, str], reason_at: str) -> Since:
    recorded_at = task["evidence"]["recordedAt"] if task["evidence"] else ""
    removed = [path for path, content in recorded_files(task).items() if content and gone.get(path, "") > recorded_at]
    return Since(removed, reason_at > recorded_at)
