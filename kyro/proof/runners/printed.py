"""Collect test results from what a check printed, with a test runner that a plugin adds."""

import re
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from kyro.proof import reports
from kyro.proof.process import Outcome
from kyro.proof.runners.runner import Job, Report, Result, in_tree, numbered

COLOUR = r"\x1b\[[\d;]*m"


class TestResult(NamedTuple):
    """How one test ended. A failure with no `name` says that its `file` did not load."""

    name: str
    outcome: Literal["passed", "failed", "skipped"]
    file: str = ""
    message: str = ""


class TestRunner(NamedTuple):
    """`read(command, output)` gives a result for each test that a check ran, or none if another runner ran them."""

    name: str
    read: Callable[[str, str], Iterable[TestResult]]


class Unread(Exception):
    """A test runner failed or is out of service, so nobody knows which tests a check ran."""


def read(runner: TestRunner, command: str, job: Job, outcome: Outcome) -> Report | None:
    """`command` is as the user wrote it, and the tree's path is left out, so that a copy gives the same names."""
    try:
        output = reports.content(job.log).decode(errors="replace")
    except ValueError as error:
        raise Unread(f"no plugin can read the output of `{command}`, since {error}") from None
    output = re.sub(COLOUR, "", output).replace("\r\n", "\n").replace(f"{job.tree}/", "")
    rows, unloaded = [], []
    for test in runner.read(command, output):
        result = Result(test.outcome, in_tree(test.file, job.tree), test.message)
        if test.name:
            rows.append(("::".join(filter(None, [result.file, test.name])), result))
        else:
            unloaded.append(result)
    report = Report(numbered(rows), unloaded)
    # A command that fails while no test does has stopped early, or the plugin missed the failure.
    is_complete = not outcome.stopped_because and bool(report.failures or not outcome.exit_code)
    return report._replace(is_complete=is_complete) if rows or unloaded else None


class Reading(NamedTuple):
    """A check's report, with the plugin's runner that gave it. `trouble` says why there may be none."""

    report: Report | None
    runner: TestRunner | None = None
    trouble: str | None = None


def first_reading(runners: Iterable[TestRunner], job: Job, outcome: Outcome) -> Reading:
    trouble = None
    for runner in runners:
        try:
            if report := read(runner, job.command.run, job, outcome):
                return Reading(report, runner)
        except Unread as error:
            trouble = trouble or str(error)
    return Reading(None, trouble=trouble)
