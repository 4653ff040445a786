"""Run the present tests on the old code, to find those that fail because the change is missing."""

import re
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from kyro.domain.evidence import file_kinds, shell
from kyro.domain.text import counted, listing, unique
from kyro.proof.experiment.change import Change
from kyro.proof.experiment.checks import Attempt, Ran, Rerunner
from kyro.proof.experiment.copy import CannotTell, Files
from kyro.proof.runners.runner import Result

A_STUB = r"(?i)not ?(yet )?implemented|UnsupportedOperation"
NO_SUCH_FILE = r"FileNotFound|NoSuchFile|ENOENT"
MOVED_NAME = r"^(Import|ModuleNotFound|Name|Reference)Error"
NOT_ON_OLD_CODE = Result("failed", message="NameError: the old code does not have this test")


class Verdicts(NamedTuple):
    """The tests that were tried, sorted by what they showed. Each dictionary maps a test to the reason."""

    proving: list[str]
    # They pass on the old code.
    passing: list[str]
    # They lack only a name on the old code, and pass when the changed functions do nothing.
    hollow: dict[str, str]
    # They fail on the old code, but that may not be for want of the change.
    weak: dict[str, str]
    unclear: dict[str, str]
    # They failed only once in two runs on the old code.
    flaky: list[str]


def no_verdicts() -> Verdicts:
    return Verdicts([], [], {}, {}, {}, [])


class Inquiry:
    """Runs one check's tests on the old code, and adds the results to `found`."""

    def __init__(
        self, rerunner: Rerunner, change: Change, check: Ran, found: Verdicts, wanted: Collection[str]
    ) -> None:
        self._rerunner, self._change, self._check, self._found, self._wanted = rerunner, change, check, found, wanted
        self._old = change.old_code() if check.is_suite else change.old_files()
        self.elsewhere: list[str] = []

    def try_tests(self, names: Sequence[str]) -> None:
        found = self._found
        first = self._run(names, self._old, "on the old code")
        self.elsewhere += first.elsewhere
        found.passing.extend(name for name in names if first.has(name, "passed"))
        failing = self._failures(first, names)
        skipped = [name for name in names if first.has(name, "skipped")]
        if first.trouble:
            missing = [name for name in names if not first.result(name)]
            found.unclear.update(
                dict.fromkeys(missing, f"on the old code, `{self._check.command.run}` {first.trouble}")
            )
        if failing:
            again = self._failures(self._run(list(failing), self._old, "on the old code again"), list(failing))
            flaky = [name for name in failing if name not in again]
            found.unclear.update({name: f"{name} failed only once in two runs on the old code" for name in flaky})
            found.flaky.extend(flaky)
            failing = again
        if failing or skipped:
            sound = self._passing_in_the_copy([*failing, *skipped])
            found.passing.extend(name for name in skipped if name in sound)
            self._judge({name: failure for name, failure in failing.items() if name in sound})

    def _run(self, names: Sequence[str], files: Files, where: str) -> Attempt:
        self._rerunner.show(f"trying {counted(len(names), 'test' if self._check.report else 'check')} {where}")
        return self._rerunner.run(self._check, files, self._check.choose(names))

    def _failures(self, attempt: Attempt, names: Sequence[str]) -> dict[str, Result]:
        """Return the tests that failed. If a changed file does not load, only its edited or wanted tests count."""
        change, failures = self._change, {}
        unloaded = {error.file: error for error in attempt.report.unloaded}
        for name in names:
            result, file = attempt.result(name), self._check.results[name].file
            if result is None and not attempt.trouble:
                error = unloaded.get(file) or next(iter(unloaded.values()), None)
                if name in change.edited or name in self._wanted or (error and not change.is_touched(file)):
                    result = error._replace(place="") if error else NOT_ON_OLD_CODE
            if result and result.outcome == "failed":
                failures[name] = result
        return failures

    def _passing_in_the_copy(self, names: list[str]) -> set[str]:
        """Return the tests that pass on the new code in the copy. Others may fail because the copy is incomplete."""
        control = self._run(names, {}, "on the new code, in the same copy")
        for name in names:
            if not control.has(name, "passed"):
                said = control.result(name) or next(iter(control.report.unloaded), None)
                cause = (said and said.headline) or control.trouble or "it did not run"
                self._found.unclear[name] = f"{name} passes in the workspace but not in a copy of it ({cause})"
        return {name for name in names if control.has(name, "passed")}

    def _judge(self, failing: dict[str, Result]) -> None:
        """Sort tests that fail on the old code and pass on the new by whether they really test the change."""
        change, found = self._change, self._found
        if not self._check.is_suite and all(
            path in change.code and change.is_only_comments(path) for path in self._old
        ):
            found.weak.update(dict.fromkeys(failing, "the change edits only comments and layout"))
            return
        enough = [name for name, failure in failing.items() if self._is_enough(failure)]
        found.proving.extend(enough)
        doubtful = {name: failure for name, failure in failing.items() if name not in enough}
        if doubtful and not change.functions:
            found.weak.update({name: f"{name} fails on the old code, {change.nothing_to_empty()}" for name in doubtful})
        elif doubtful:
            noticing = self._noticing_emptied(doubtful)
            new_names = [name for name in noticing if doubtful[name].lacks_a_name]
            unloaded = [name for name in new_names if self._check.report and not doubtful[name].place]
            old_behaviour = self._passing_without_new_imports(unloaded)
            old_behaviour += self._passing_with_old_bodies([name for name in new_names if name not in old_behaviour])
            found.proving.extend(name for name in noticing if name not in old_behaviour)

    def _is_enough(self, failure: Result) -> bool:
        """Return whether a failure is proof by itself, such as a crash inside the project's code."""
        if failure.lacks_a_name:
            return False
        # It was built with the old code, so it has no new name to test.
        if not self._check.is_suite or self._change.never_emptied:
            return True
        is_crash = bool(failure.place) and not self._change.is_test(failure.place)
        return is_crash and bool(self._change.functions) and not self._lacks_something_new(failure)

    def _lacks_something_new(self, failure: Result) -> bool:
        """Return whether the test failed on a "not implemented" stub, or on a missing file that the change adds."""
        if not re.search(NO_SUCH_FILE, failure.message):
            return bool(re.search(A_STUB, failure.message))
        added = [PurePosixPath(path) for path, file in self._old.items() if file is None]
        folders = {f"{folder}'" for path in added for folder in path.parents[:-1]}
        return any(word in failure.message for word in folders | {path.name for path in added})

    def _noticing_emptied(self, failing: dict[str, Result]) -> list[str]:
        change, found, noticing = self._change, self._found, []
        attempt = self._run(list(failing), change.emptied(change.functions), "with the changed functions emptied")
        for name, failure in failing.items():
            result = attempt.result(name)
            if result is None or (not self._check.report and result.outcome == "failed" and result.lacks_a_name):
                found.weak[name] = f"{name} fails on the old code, but does not load with the functions emptied"
            elif result.outcome != "failed" and change.never_emptied and not change.asserts_nothing(name):
                found.weak[name] = f"{name} fails on the old code, {change.nothing_to_empty()}"
            elif result.outcome != "failed":
                verdicts = found.hollow if failure.lacks_a_name else found.weak
                but = "" if failure.lacks_a_name else "fails on the old code, but "
                verdicts[name] = f"{name} {but}also passes when the changed functions do nothing"
            elif self._asserts_nothing(name, result):
                (found.hollow if failure.lacks_a_name else found.weak)[name] = f"{name} asserts nothing"
            else:
                noticing.append(name)
        return noticing

    def _asserts_nothing(self, name: str, result: Result) -> bool:
        """Return whether the test has no assertion, and so failed on the emptied code only by crashing."""
        in_a_helper = result.place != result.file and self._change.is_test(result.place)
        return not (result.is_assertion or in_a_helper) and self._change.asserts_nothing(name)

    def _passing_without_new_imports(self, names: list[str]) -> list[str]:
        """Return the tests that pass on the old code once missing imports are ignored, and mark them weak."""
        files = self._change.old_code_and_tests_that_load() if names else {}
        if not names or all(self._change.new(path) == files[path] for path in files.keys() - self._old.keys()):
            return []
        attempt = self._run(names, files, "on the old code, without the imports that it lacks")
        passing = [name for name in names if attempt.has(name, "passed")]
        self._found.weak.update(
            {name: f"{name} fails on the old code only for an import that it does not use" for name in passing}
        )
        return passing

    def _passing_with_old_bodies(self, names: list[str]) -> list[str]:
        """Return the tests that may need only the new names and not the new behaviour, and mark them weak."""
        files = self._change.with_old_bodies() if names else {}
        if not files:
            return []
        attempt = self._run(names, files, "with the new names and the old behaviour")
        passing = [name for name in names if attempt.has(name, "passed")]
        reasons = {name: f"{name} needs a new name, but only tests the old behaviour" for name in passing}
        for name, result in attempt.report.results.items():
            # An old body that fails because a name has moved shows nothing about behaviour.
            if name in names and re.search(MOVED_NAME, result.message) and not self._change.is_test(result.place):
                reasons[name] = f"{name} fails on the old code, but maybe only because a name has moved"
        self._found.weak.update(reasons)
        return list(reasons)

    def require_sight_of_the_change(self) -> None:
        """Raise `CannotTell` if the tests may not have run the copy's code, since their passing then means nothing."""
        check, change = self._check, self._change
        if self.elsewhere:
            raise CannotTell(f"the tests load {listing(unique(self.elsewhere), 3)} from outside the project's folder")
        if shell.runs_a_linter(check.command.run) and not check.report:
            raise CannotTell(f"`{check.command.run}` also runs a linter, and names no tests")
        if not (check.report and check.report.is_watched):
            self._require_use_of_the_copy()
        elif compiled := [path for path in change.code if file_kinds.is_compiled(path)]:
            raise CannotTell(f"{compiled[0]} has to be compiled, and the tests may have used the workspace's build")

    def _require_use_of_the_copy(self) -> None:
        check, change = self._check, self._change
        if not check.is_suite:
            return
        self._rerunner.show("trying the check without the source files")
        sources = self._rerunner.copy.source_files_beside(change.code)
        without = {path: None for path in sources if not change.is_test(path)}
        attempt = self._rerunner.run(check, without)
        if all(attempt.has(name, "passed") for name in check.passing):
            raise CannotTell(f"`{check.command.run}` passes even without the source files of what changed")
