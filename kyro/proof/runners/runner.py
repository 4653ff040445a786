"""What a test runner is asked, and what it reports."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from kyro.domain.checks import Command

# What Python says when a module, an attribute or a parameter does not exist.
NO_SUCH_NAME = (
    r"\b(ImportError|ModuleNotFoundError|NameError)\b|unexpected keyword argument|positional arguments? but"
    r"|missing \d+ required|takes no arguments|AttributeError: (module|type object|<)"
)
ASKS_FOR_A_NAME = r"\b(hasattr|getattr|dir|vars|signature|find_spec|callable)\(|__all__|^__getattr__:"
FAILED_ASSERTION = r"\b(AssertionError|Failed|DocTestFailure|MultipleDoctestFailures)\b|^assert\b"


class Result(NamedTuple):
    """One test's `outcome`: passed, failed or skipped.

    For a failure, `place` is the last of the project's files that it passed through, and `source` the line there.
    """

    outcome: str
    file: str = ""
    message: str = ""
    place: str = ""
    source: str = ""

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
    """`unloaded` has a result for each test file that failed to load, and so named no tests."""

    results: dict[str, Result]
    unloaded: Sequence[Result] = ()
    is_complete: bool = True
    # Whether the runner can run chosen tests, and tell where the project's code was loaded from.
    is_watched: bool = False
    # Variables that the same command needs in the copy.
    variables: Mapping[str, str] = {}

    @property
    def failures(self) -> dict[str, Result]:
        unloaded = {f"{error.file or 'a test file'} (did not load)": error for error in self.unloaded}
        return unloaded | {name: self.results[name] for name in self.named("failed")}

    @property
    def counts(self) -> dict[str, int]:
        failed = len(self.named("failed")) + len(self.unloaded)
        return {"run": len(self.named("passed")) + failed, "failed": failed, "skipped": len(self.named("skipped"))}

    def named(self, outcome: str) -> list[str]:
        return [name for name, result in self.results.items() if result.outcome == outcome]


class Selection(NamedTuple):
    """Which tests to run, where None means all. A runner that cannot choose runs them all."""

    files: Collection[str] | None = None
    only: Collection[str] | None = None
    skip: Collection[str] = ()


class Redirect(NamedTuple):
    """For a run in the copy: what lies under `workspace` must be loaded from `copy` instead."""

    workspace: Path
    copy: Path
    changed: Sequence[str]


class Job(NamedTuple):
    """One run of a command in `tree`. A runner may keep its own files in `folder`."""

    command: Command
    tree: Path
    folder: Path
    selection: Selection = Selection()
    redirect: Redirect | None = None


class Runner(NamedTuple):
    """`prepare` may change the command's environment and returns its text. `read` gives None if it did not run."""

    prepare: Callable[[Job, str, dict[str, str]], str]
    read: Callable[[Job], Report | None]
    # The changed files that a run in the copy loaded from somewhere else.
    loaded_elsewhere: Callable[[Job], list[str]] = lambda job: []
