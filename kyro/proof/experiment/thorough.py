"""Make each changed function return at once, one at a time, to find those that no test notices."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from kyro.proof.experiment.change import Change
from kyro.proof.experiment.checks import Ran, Rerunner
from kyro.proof.experiment.copy import Files

SECONDS = 120


class Survey(NamedTuple):
    """The changed functions, each as `file::name`, sorted by whether a test noticed when they were emptied."""

    noticed: list[str]
    unnoticed: list[str]
    untried: list[str]


def survey(rerunner: Rerunner, change: Change, checks: Sequence[Ran]) -> Survey:
    found = Survey([], [], [])
    functions = [(path, name) for path, names in change.functions.items() for name in names]
    if not functions:
        return found
    rerunner.show("trying every test on the new code, in the copy")
    sound = [(check, rerunner.run(check, {}).report.named("passed")) for check in checks]
    deadline = time.monotonic() + max(SECONDS, 10 * sum(check.seconds for check in checks))
    for path, name in functions:
        label = f"{path}::{name}"
        if time.monotonic() > deadline or not any(names for _, names in sound):
            found.untried.append(label)
            continue
        rerunner.show(f"trying {label} emptied")
        files = change.emptied({path: [name]})
        is_noticed = any(_notices(rerunner, change, check, names, files) for check, names in sound)
        (found.noticed if is_noticed else found.unnoticed).append(label)
    return found


def _notices(rerunner: Rerunner, change: Change, check: Ran, names: list[str], files: Files) -> bool:
    """Return whether any of these tests stops passing with these files. Edited tests run first, as the likeliest."""
    first = [name for name in names if check.can_choose and name in change.edited]
    for group in filter(None, (first, [name for name in names if name not in first])):
        attempt = rerunner.run(check, files, check.choose(group))
        if not all(attempt.has(name, "passed") for name in group):
            return True
    return False
