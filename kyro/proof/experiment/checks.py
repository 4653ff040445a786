"""Run the workspace's checks again in a scratch copy of the project."""

import itertools
import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from kyro.domain.evidence import file_kinds, shell
from kyro.domain.evidence.checks import Command
from kyro.domain.evidence.ownership import among
from kyro.log import note
from kyro.proof import process, trial
from kyro.proof.experiment.copy import CannotTell, Copy, Files
from kyro.proof.experiment.linters import linters_in, skipping
from kyro.proof.languages.registry import is_compiled
from kyro.proof.recognise.node_scripts import CALLS_A_SCRIPT
from kyro.proof.runners import printed
from kyro.proof.runners.runner import Job, Report, Result, Selection

# Old code may hang, so a run in the copy gets this long, and this many times what the check took.
SPARE_SECONDS, TIMES_AS_LONG = 10, 3
BUILD_SECONDS = 300
EVERY_TEST = Selection()


class Ran(NamedTuple):
    """A check as it ran in the workspace. `report` is None if it named no tests."""

    command: Command
    seconds: float
    report: Report | None
    # The plugin's test runner that gave the report, or why a plugin that might have given one could not.
    runner: printed.TestRunner | None = None
    unread: str | None = None

    @property
    def named_files(self) -> set[str]:
        """Return the words of the command as possible file paths, reading `a.b` also as `a/b.py`."""
        # In `npm test`, the last word is no folder.
        run = re.sub(rf"{CALLS_A_SCRIPT}|\bmake +test\b", "", self.command.run)
        words = {word.removeprefix("./") for word in shell.words(run)}
        return words | {f"{word.replace('.', '/')}.py" for word in words}

    def names(self, path: str) -> bool:
        """Whether the command names the file, or a folder that it lies in."""
        return among(self.named_files)(path) or ("." in self.named_files and "grep" in self.named_files)

    @property
    def is_suite(self) -> bool:
        if self.report or shell.runs_tests(self.command.run):
            return True
        stages = (stage for line in shell.pipelines(self.command.run) for stage in line)
        return any(file_kinds.is_test_file(word) for stage in stages if shell.runs_a_script(stage) for word in stage)

    @property
    def results(self) -> dict[str, Result]:
        """Return the results by test name. A check that names no tests counts as one test, named by its command."""
        return self.report.results if self.report else {self.command.run: Result("passed")}

    @property
    def passing(self) -> list[str]:
        return [name for name, result in self.results.items() if result.outcome == "passed"]

    @property
    def can_choose(self) -> bool:
        return bool(self.report and self.report.is_steered)

    def ran_in(self, files: Iterable[str]) -> bool:
        return {result.file for result in self.results.values()}.issuperset(files)

    def choose(self, names: Sequence[str]) -> Selection:
        files = {self.results[name].file for name in names if name in self.results}
        return Selection(files, names)


class Attempt(NamedTuple):
    """One run in the copy. `trouble` says why tests that are missing from the report did not run."""

    report: Report
    trouble: str | None
    elsewhere: list[str]

    def result(self, name: str) -> Result | None:
        return self.report.results.get(name)

    def has(self, name: str, outcome: str) -> bool:
        return name in self.report.results and self.report.results[name].outcome == outcome


class Rerunner:
    """Runs checks in a scratch copy of the project, which it makes when it is first needed."""

    def __init__(
        self, root: Path, folder: Path, checks: Sequence[Ran], changed: Sequence[str], show: Callable[[str], None]
    ) -> None:
        self._root, self._folder, self._checks, self._changed, self.show = root, folder, checks, changed, show
        self._numbers, self._started = itertools.count(1), set[str]()

    @cached_property
    def copy(self) -> Copy:
        return Copy(self._root, self._folder, [check.command.run for check in self._checks])

    def run(self, check: Ran, files: Files, selection: Selection = EVERY_TEST) -> Attempt:
        command = check.command
        if shell.has_its_own_environment(command.run):
            raise CannotTell(f"`{command.run}` runs in an environment of its own, which Kyro cannot point at a copy")
        copy, folder = self.copy, self._folder / f"run-{next(self._numbers)}"
        copy.show(files)
        folder.mkdir()
        if check.report and not check.report.is_watched and not check.ran_in(selection.files or ()):
            # Such a runner might run a chosen file that the command would have left out.
            selection = selection._replace(files=None)
        inside = command._replace(run=copy.inside(command.run))
        job = Job(inside, copy.root, folder, folder / "log", selection, copy.redirect(self._changed))
        variables = dict(copy.variables)
        if check.report:
            # A linter that `make test` runs first must not keep the tests from running.
            variables = {**check.report.variables, **variables, "MAKEFLAGS": "i"}
        if linters := linters_in(inside.run, copy.root):
            variables |= skipping(linters, folder / "linters", variables["PATH"])
        ran = trial.run(job, self._time_limit(check), variables)
        if check.runner:
            try:
                ran = ran._replace(report=printed.read(check.runner, command.run, job, ran.outcome))
            except printed.Unread as error:
                raise CannotTell(str(error)) from error
        output = process.tail(folder / "log").replace(f"{copy.root}/", "")
        note("tried", command=command.run, exit=ran.outcome.exit_code, ms=ran.outcome.duration_ms, output=output)
        attempt = _read(check, ran, output)
        whole = None if check.report else attempt.result(command.run)
        is_unexplained = whole and whole.outcome == "failed" and not whole.lacks_a_name
        if linters and is_unexplained and self._linters_fail(check, linters, variables):
            return Attempt(Report({}), "fails in its linter, which says nothing of its tests", ran.elsewhere)
        return attempt

    def _linters_fail(self, check: Ran, linters: str, variables: dict[str, str]) -> bool:
        """A check that names no tests has only its exit status, which may be that of a linter that was not skipped."""
        folder = self._folder / f"run-{next(self._numbers)}"
        folder.mkdir()
        path = [variables["PATH"], str(self.copy.root / "node_modules" / ".bin")]
        alone = Job(check.command._replace(run=linters), self.copy.root, folder, folder / "log")
        return bool(
            trial.run(alone, self._time_limit(check), variables | {"PATH": os.pathsep.join(path)}).outcome.failure
        )

    def _time_limit(self, check: Ran) -> float:
        """Return the seconds that a check may take in the copy. A compiled project's first run gets time to build."""
        files = {result.file for result in check.results.values()}
        is_cold = check.command.run not in self._started and any(map(is_compiled, files))
        self._started.add(check.command.run)
        return (BUILD_SECONDS if is_cold else SPARE_SECONDS) + TIMES_AS_LONG * round(check.seconds)


def _read(check: Ran, ran: trial.Trial, output: str) -> Attempt:
    outcome = ran.outcome
    trouble = outcome.stopped_because or ("found no such program" if outcome.exit_code in trial.NO_PROGRAM else None)
    if ran.report:
        return Attempt(ran.report, trouble or (None if ran.report.is_complete else "stopped early"), ran.elsewhere)
    lines = output.splitlines()[::-1]
    # npm and make add lines of their own after a compiler's.
    said = [*lines[:3], *(line for line in lines[3:] if "error TS" in line)]
    last = Result("failed" if outcome.exit_code else "passed", message="\n".join(said))
    if trouble:
        return Attempt(Report({}), trouble, ran.elsewhere)
    if check.report is None:
        return Attempt(Report({check.command.run: last}), None, ran.elsewhere)
    # A conftest.py or a test script that cannot be imported ends the runner before it names a test.
    if last.outcome == "failed" and last.lacks_a_name:
        return Attempt(Report({}, [last]), None, ran.elsewhere)
    return Attempt(Report({}), f"ran no test ({last.headline or 'and printed nothing'})", ran.elsewhere)
