"""What a test runner is asked, and what it reports."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from kyro.domain.evidence.checks import Command
from kyro.domain.evidence.tolerance import DID_NOT_LOAD
from kyro.domain.model import Json

OUTCOMES = ("failed", "passed", "skipped")
# How a failure begins where the tests could not be built.
NOT_COMPILED = "does not compile"
# What each language says when a module, a member or a parameter does not exist.
NO_SUCH_NAME = (
    r"\b(ImportError|ModuleNotFoundError|NameError)\b|unexpected keyword argument|positional arguments? but"
    r"|missing \d+ required|takes no arguments|AttributeError: (module|type object|<)"
    r"|is not a (function|constructor)|ReferenceError|not provide an export|Named export|Cannot find (module|package)"
    r"|Failed to (load url|resolve import)|\bTS\d{4,5}\b"
    rf"|NoSuch(Method|Field)|ClassNotFound|error\[E\d{{4}}\]|^{NOT_COMPILED}"
)
ASKS_FOR_A_NAME = (
    r"\b(hasattr|getattr|dir|vars|signature|find_spec|callable)\(|__all__|^__getattr__:"
    r"|\btypeof\b|toBe(Defined|TypeOf)|toHaveProperty|(instanceof |InstanceOf\()Function|Object\.keys\("
)
FAILED_ASSERTION = (
    r"\b(AssertionError|Failed|DocTestFailure|MultipleDoctestFailures|AssertionFailedError|ComparisonFailure)\b"
    r"|^assert(ion)?\b"
)


class Result(NamedTuple):
    """One test's `outcome`: passed, failed or skipped.

    For a failure, `place` is the last of the project's files that it passed through, and `source` the line there.
    """

    outcome: str
    file: str = ""
    message: str = ""
    place: str = ""
    source: str = ""
    # It passed only when the runner tried it again.
    is_flaky: bool = False

    @property
    def lacks_a_name(self) -> bool:
        return bool(re.search(NO_SUCH_NAME, self.message) or re.search(ASKS_FOR_A_NAME, self.source))

    @property
    def is_assertion(self) -> bool:
        return bool(re.search(FAILED_ASSERTION, self.message))

    @property
    def headline(self) -> str:
        return self.message.strip().partition("\n")[0]


class Report(NamedTuple):
    """The test results of one run. `unloaded` has a result for each test file that failed to load."""

    results: dict[str, Result]
    unloaded: Sequence[Result] = ()
    is_complete: bool = True
    # Whether the runner obeys a job's `selection` and `keep_going`.
    is_steered: bool = False
    # Whether it also tells where the project's code was loaded from, and never runs a file just because it is chosen.
    is_watched: bool = False
    # Variables that the same command needs in the copy.
    variables: Mapping[str, str] = {}

    @property
    def failures(self) -> dict[str, Result]:
        unloaded = {(error.file or "a test file") + DID_NOT_LOAD: error for error in self.unloaded}
        return unloaded | {name: self.results[name] for name in self.named("failed")}

    @property
    def counts(self) -> dict[str, int]:
        failed = len(self.named("failed")) + len(self.unloaded)
        return {"run": len(self.named("passed")) + failed, "failed": failed, "skipped": len(self.named("skipped"))}

    def named(self, outcome: str) -> list[str]:
        return [name for name, result in self.results.items() if result.outcome == outcome]


def merged(reports: Sequence[Report]) -> Report | None:
    """Combine several reports into one. If a test is in more than one, a failure wins, then a pass."""
    if not reports:
        return None
    results: dict[str, Result] = {}
    for name, result in (row for report in reports for row in report.results.items()):
        results[name] = min(results.get(name, result), result, key=lambda one: OUTCOMES.index(one.outcome))
    return Report(
        results,
        [error for report in reports for error in report.unloaded],
        all(report.is_complete for report in reports),
        all(report.is_steered for report in reports),
        all(report.is_watched for report in reports),
        {name: value for report in reports for name, value in report.variables.items()},
    )


def numbered(rows: Iterable[tuple[str, Result]]) -> dict[str, Result]:
    """Key results by test name, adding ` #2`, ` #3` and so on to a name that repeats."""
    results: dict[str, Result] = {}
    counts: dict[str, int] = {}
    for name, result in rows:
        counts[name] = counts.get(name, 0) + 1
        results[name if counts[name] == 1 else f"{name} #{counts[name]}"] = result
    return results


def in_tree(path: str | Path, tree: Path) -> str:
    """The path from the top of the tree, or "" if it is not one of the project's own files."""
    file = (tree / path).resolve()
    is_own = file.is_relative_to(tree) and "node_modules" not in file.relative_to(tree).parts and file.is_file()
    return file.relative_to(tree).as_posix() if is_own else ""


class Selection(NamedTuple):
    """Which tests to run, where None means all. A runner may run more than these."""

    files: Collection[str] | None = None
    only: Collection[str] | None = None
    skip: Collection[str] = ()


class Redirect(NamedTuple):
    """For a run in the copy: what lies under `workspace` must be loaded from `copy` instead."""

    workspace: Path
    copy: Path
    changed: Sequence[str]


class Job(NamedTuple):
    """One run of a command in `tree`, with its output in `log`. A runner may keep its own files in `folder`."""

    command: Command
    tree: Path
    folder: Path
    log: Path
    selection: Selection = Selection()
    redirect: Redirect | None = None

    @property
    def keep_going(self) -> bool:
        """Whether a failed test must stop neither the runner nor the commands after it. Kyro then goes by names."""
        return bool(self.redirect or self.command.tolerated)

    def save(self) -> None:
        """Write the job to job.json, for the parts of Kyro that run inside the command's own processes."""
        facts: Json = {key: None if names is None else list(names) for key, names in self.selection._asdict().items()}
        facts |= {"tree": str(self.tree), "keepGoing": self.keep_going, "namesReports": bool(self.command.reports)}
        facts |= {key: self.redirect and str(getattr(self.redirect, key)) for key in ("workspace", "copy")}
        (self.folder / "job.json").write_text(json.dumps(facts), encoding="utf-8")


class Runner(NamedTuple):
    """Support for one test runner. `prepare` returns the command to run, and `read` its report, or None if unused."""

    prepare: Callable[[Job, str, dict[str, str]], str]
    read: Callable[[Job], Report | None]
    # The changed files that a run in the copy loaded from somewhere else.
    loaded_elsewhere: Callable[[Job], list[str]] = lambda job: []
