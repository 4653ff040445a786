"""Grade a task's evidence, by running its tests without its change."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import cast

from kyro.app.run_checks import stored_name
from kyro.app.session import Session
from kyro.domain.errors import invalid
from kyro.domain.evidence import grades
from kyro.domain.evidence.grades import Finding
from kyro.domain.model import CriterionTest, Evidence, Json, Task
from kyro.domain.text import listing, position
from kyro.proof.changes import SprintFiles, TaskChange
from kyro.proof.experiment.change import Subject
from kyro.proof.experiment.checks import Ran
from kyro.proof.experiment.run import experiment

OUTSIDE_GIT = Finding("Kyro needs git to take a change out, so it cannot tell whether the checks notice it.")


def grade(
    session: Session,
    task: Task,
    evidence: Evidence,
    sprint: SprintFiles,
    change: TaskChange,
    checks: Sequence[Ran],
    reasons: grades.Reasons,
    ties: Sequence[tuple[int, str]],
) -> None:
    """Add the grade and its details to the task's new evidence, or raise if the evidence must be refused."""
    tests = [(number, _tests_meant(typed, checks)) for number, typed in ties]
    finding = OUTSIDE_GIT if checks else Finding(grades.NO_CHECK)
    if sprint.in_git:
        wanted = [name for _, names in tests for name in names]
        if change.unsure and task["evidence"]:
            wanted += task["evidence"].get("failedBefore", [])
        # Searching the whole suite for a test that notices costs a run of it, which only a claim of proof is worth.
        whole_suite = grades.wants_proof(task) and not reasons.unproven
        with experiment(subject_of(sprint, change), checks, session.show) as ready:
            finding = fit_to_store(ready.run(wanted, whole_suite=whole_suite))
    if refusal := grades.refusal(task, finding, reasons):
        raise refusal
    further = {
        "unproven": reasons.unproven,
        "changedTests": reasons.changed_tests,
        "proves": _tied(tests, finding),
        "reviewBecause": grades.review_reasons(task, finding, reasons),
        "unchangedSinceReview": grades.is_unchanged_since_review(task, evidence),
    }
    result = grades.graded(finding, checks_ran=bool(checks)) | {key: value for key, value in further.items() if value}
    cast(Json, evidence).update(result)


def subject_of(sprint: SprintFiles, change: TaskChange) -> Subject:
    return Subject(sprint.workspace.root, sprint.contents, change.own, change.others, change.judged, change.unsure)


def fit_to_store(finding: Finding) -> Finding:
    return finding._replace(
        why=stored_name(finding.why),
        failed_before=list(map(stored_name, finding.failed_before)),
        broken={stored_name(name): stored_name(message) for name, message in finding.broken.items()},
        dropped=list(map(stored_name, finding.dropped)),
        flaky=list(map(stored_name, finding.flaky)),
        tried=list(map(stored_name, finding.tried)),
        doubts=list(map(stored_name, finding.doubts)),
        named_files=list(map(stored_name, finding.named_files)),
    )


def read_ties(task: Task, given: Sequence[str]) -> list[tuple[int, str]]:
    """Parse each `--proves N=TEST` into the criterion's number and the test as it was typed."""
    ties = []
    for text in given:
        number, _, test = text.partition("=")
        index = position(number, task["acceptance_criteria"])
        if index is None or not test.strip():
            count = len(task["acceptance_criteria"])
            raise invalid(f'"{text}" ties no criterion to a test', f"write --proves N=TEST, with N from 1 to {count}")
        ties.append((index + 1, test.strip()))
    return ties


def _tests_meant(typed: str, checks: Sequence[Ran]) -> list[str]:
    """Find the passed tests whose name is or ends with `typed`. A name without parameters matches all its cases."""
    results = {name: result for check in checks for name, result in check.results.items()}
    wanted = "::" + typed.replace("\\", "/").removeprefix("./")
    found = [typed] if typed in results else [n for n in results if f"::{n}".endswith(wanted)]
    found = found or [name for name in results if f"::{name.partition('[')[0]}".endswith(wanted)]
    if not found:
        near = get_close_matches(typed, list(results), n=3, cutoff=0.3) or list(results)
        raise invalid(f"no test named {typed} ran", f"give --proves one that did, such as: {listing(near, 3)}")
    if len({name.partition("[")[0] for name in found}) > 1:
        raise invalid(f"{typed} could be {listing(found, 3)}", "give --proves the test's whole name")
    if not (passed := [name for name in found if results[name].outcome == "passed"]):
        raise invalid(f"{found[0]} was {results[found[0]].outcome}, so it proves nothing", "make it run and pass")
    return passed


def _tied(ties: Sequence[tuple[int, list[str]]], finding: Finding) -> list[CriterionTest]:
    return [
        {
            "criterion": number,
            "test": stored_name(names[0].partition("[")[0] if names[1:] else names[0]),
            "failedBefore": any(stored_name(name) in finding.failed_before for name in names),
        }
        for number, names in ties
    ]
