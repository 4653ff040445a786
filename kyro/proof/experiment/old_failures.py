"""Find which failing tests fail in the same way without the change."""

import re
from collections.abc import Callable
from contextlib import suppress

from kyro.proof import scratch
from kyro.proof.experiment.change import Change, Subject
from kyro.proof.experiment.checks import Ran, Rerunner
from kyro.proof.experiment.copy import CannotTell, warm_build_folder
from kyro.proof.runners.runner import Result, Selection
from kyro.store.workspace import Workspace


def failing_already(
    subject: Subject, check: Ran, failures: dict[str, Result], show: Callable[[str], None]
) -> list[str]:
    """Return the failing tests that failed in the same way before the change, or none if Kyro cannot try them."""
    failures = {name: failure for name, failure in failures.items() if failure.file or name in check.results}
    if not subject.own:
        return list(failures)
    with suppress(CannotTell, OSError), scratch.folder() as folder, warm_build_folder(Workspace(subject.root), folder):
        change = Change(subject, check.results, ())
        old = {name: failure for name, failure in failures.items() if name not in change.edited}
        if old:
            show("trying the failed tests on the old code")
            selection = Selection({failure.file for failure in old.values()}, list(old))
            rerunner = Rerunner(subject.root, folder, [check], list(subject.own), show)
            before = rerunner.run(check, change.old_code_and_tests(), selection).report.failures
            return [name for name in old if name in before and _cause(before[name]) == _cause(old[name])]
    return []


def _cause(failure: Result) -> list[str]:
    """Return the first word of a failure's message. The rest may hold a time or an address that differs each run."""
    return re.findall(r"[^\W\d]+", failure.headline)[:1]
