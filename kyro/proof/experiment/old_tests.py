"""Run the old tests on the new code, to find those that the change broke or that no longer run."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from kyro.domain.evidence.grades import without_file
from kyro.proof.experiment.change import Change
from kyro.proof.experiment.checks import Attempt, Ran, Rerunner
from kyro.proof.experiment.copy import CannotTell
from kyro.proof.runners.runner import Selection

# pytest names a case that it cannot spell by its place in the list, as in `test_size[given12-1 kB]`.
PLACE_IN_A_LIST = r"(?<=[^\W\d])\d+(?=[-\]])"


class Losses(NamedTuple):
    broken: dict[str, str]
    dropped: list[str]


def losses(rerunner: Rerunner, change: Change, check: Ran, passing_now: Sequence[str]) -> Losses:
    """Find the old tests that the change broke or dropped. `passing_now` has those that pass now, under any check."""
    selection = change.old_tests_at_risk()
    # The code itself can make a test skip, with no test file changed.
    skipped = [name for name in check.report.named("skipped") if name not in change.edited] if check.report else []
    if selection is None:
        before = _before(rerunner, change, check, check.choose(skipped)) if skipped and change.code else None
        return Losses({}, _gone(before.report.named("passed"), passing_now, change.edited) if before else [])
    rerunner.show("trying the old tests on the new code")
    after = rerunner.run(check, change.old_tests(), selection)
    suspects = [name for name, result in after.report.results.items() if result.outcome != "passed"]
    passed_before = []
    if after.report.unloaded or after.trouble:
        passed_before = _before(rerunner, change, check, selection).report.named("passed")
    elif suspects or skipped:
        files = {
            result.file
            for name, result in (check.results | after.report.results).items()
            if name in {*suspects, *skipped}
        }
        passed_before = _before(rerunner, change, check, Selection(files, [*suspects, *skipped])).report.named("passed")
    if after.trouble and not all(map(after.result, passed_before)):
        passed_before = list(filter(after.result, passed_before))
        if not _failures(after, passed_before):
            raise CannotTell(f"with the old tests, `{check.command.run}` {after.trouble}")
    broken = _failures(after, passed_before)
    if broken:
        rerunner.show("trying the old tests that failed once more")
        again = _failures(rerunner.run(check, change.old_tests(), selection._replace(only=list(broken))), list(broken))
        broken = {name: message for name, message in broken.items() if name in again}
    ran = [*after.report.named("passed"), *passed_before]
    maybe_new = set(passing_now) if selection.files is None else change.edited
    return Losses(broken, [name for name in _gone(ran, passing_now, maybe_new) if name not in broken])


def _before(rerunner: Rerunner, change: Change, check: Ran, selection: Selection) -> Attempt:
    rerunner.show("trying the old tests on the old code")
    return rerunner.run(check, change.old_code_and_tests(), selection)


def _failures(attempt: Attempt, names: Sequence[str]) -> dict[str, str]:
    unloaded = attempt.report.unloaded
    found = {}
    for name in names:
        own_error = next((error for error in unloaded if error.file and name.startswith(f"{error.file}::")), None)
        result = attempt.result(name) or own_error or next(iter(unloaded), None)
        if result and result.outcome == "failed":
            found[name] = result.headline
    return found


def _gone(passed_before: Sequence[str], passing_now: Sequence[str], maybe_new: Collection[str]) -> list[str]:
    """Return the tests that passed before and no longer do. One that only moved to another file is left out."""
    before, now = _without_places(passed_before), _without_places(passing_now)
    arrived = Counter(bare for name, bare in now.items() if name not in before and name in maybe_new)
    with_cases = {name.partition("[")[0] for name in now}
    gone = []
    for name, bare in before.items():
        if name not in now and name not in with_cases:
            arrived[bare] -= 1
            gone += [name] if arrived[bare] < 0 else []
    return gone


def _without_places(names: Iterable[str]) -> dict[str, str]:
    """Map each test to its name without its file, its class and its position in a list of cases."""
    parts = {name: without_file(name).partition("[") for name in names}
    cases = Counter(test for test, _, _ in parts.values())

    def bare(test: str, case: str) -> str:
        unnumbered = re.sub(PLACE_IN_A_LIST, lambda number: "" if int(number[0]) < cases[test] else number[0], case)
        return f"{test.rpartition('::')[2]} {unnumbered}"

    return {name: bare(test, case) for name, (test, _, case) in parts.items()}
