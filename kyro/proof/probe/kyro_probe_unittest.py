"""Wraps unittest's runner, to write down each test's result and, in the copy, run only the chosen tests."""

from __future__ import annotations

import os
import sys
from unittest.runner import TextTestRunner
from unittest.suite import BaseTestSuite

import kyro_probe as probe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

OUTCOMES = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addUnexpectedSuccess": "failed",
    "addSubTest": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
}
run_suite = TextTestRunner.run


def _identify(test: Any) -> tuple[str, str] | None:
    """Return a test's name and file, or None for the placeholder of a failed import or class set-up."""
    test = getattr(test, "test_case", test)
    if hasattr(test, "_dt_test"):
        path, name = test._dt_test.filename, test._dt_test.name
    elif hasattr(test, "_testMethodName") and type(test).__module__ != "unittest.loader":
        path = getattr(sys.modules.get(type(test).__module__), "__file__", None)
        name = f"{type(test).__qualname__}::{test._testMethodName}"
    else:
        return None
    file = probe.in_tree(path or "") or os.path.basename(path or "")
    return f"{file}::{name}", file


def _choose(suite: Any) -> None:
    for test in suite:
        if isinstance(test, BaseTestSuite):
            _choose(test)
    found = ((test, None if isinstance(test, BaseTestSuite) else _identify(test)) for test in suite)
    suite._tests = [test for test, known in found if known is None or probe.is_selected(*known)]


def _record(result: Any, method: str, seen: dict[str, str]) -> None:
    add = getattr(result, method)

    def add_and_write(test: Any, *details: Any) -> Any:
        known, outcome = _identify(test), OUTCOMES[method]
        error = details[-1] if details and isinstance(details[-1], tuple) else None
        facts = probe.describe(error[1], error[2]) if error and outcome == "failed" else {}
        if known is None and facts:
            # The message for a module that did not load is a whole traceback, which ends with the cause.
            probe.write(event="unloaded", file="", message=str(details[-1][1]).strip().rpartition("\n")[2])
        elif known and (error or method != "addSubTest") and seen.get(known[0]) != "failed":
            seen[known[0]] = outcome
            probe.write(event="test", name=known[0], file=known[1], outcome=outcome, **facts)
        return add(test, *details)

    setattr(result, method, add_and_write)


def run(runner: Any, suite: Any) -> Any:
    if not probe.is_active():
        return run_suite(runner, suite)
    make_result, in_copy = runner._makeResult, bool(probe.JOB["workspace"])

    def make_recording_result() -> Any:
        result = make_result()
        seen: dict[str, str] = {}
        for method in OUTCOMES:
            _record(result, method, seen)
        return result

    runner._makeResult = make_recording_result
    if probe.JOB["keepGoing"]:
        runner.failfast = False
    if in_copy and isinstance(suite, BaseTestSuite):
        _choose(suite)
    probe.write(event="began", environment=probe.environment())
    os.environ[probe.IN_A_TEST] = "1"
    try:
        result = run_suite(runner, suite)
    finally:
        os.environ.pop(probe.IN_A_TEST, None)
        del runner._makeResult
    probe.write(event="ended")
    if probe.JOB["keepGoing"]:
        # The exit status comes from these, and the commands after this one must run too. Kyro goes by the names.
        result.failures, result.errors, result.unexpectedSuccesses = [], [], []
    return result


TextTestRunner.run = run  # type: ignore[method-assign,assignment]
