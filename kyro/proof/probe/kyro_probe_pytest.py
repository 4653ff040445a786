"""A pytest plugin that writes down each test's result and, in the copy, runs only the chosen tests."""

from __future__ import annotations

import os

import kyro_probe as probe
import pytest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator
    from typing import Any


def pytest_configure(config: Any) -> None:
    if probe.is_active():
        config.pluginmanager.register(Recorder())
        if probe.JOB["keepGoing"]:
            config.pluginmanager.register(KeepGoing(config))
        if probe.JOB["workspace"]:
            config.pluginmanager.register(Chooser(config))


def _file(node: Any) -> str:
    path = str(getattr(node, "path", None) or node.fspath)
    return str(probe.in_tree(path) or os.path.basename(path))


def _name(item: Any) -> str:
    # pytest-xdist adds the test's group to its id.
    rest = item.nodeid.partition("::")[2]
    rest = rest.rpartition("@")[0] if "@" in rest.rpartition("]")[2] else rest
    return f"{_file(item)}::{probe.plain(rest)}" if rest else _file(item)


class Recorder:
    def __init__(self) -> None:
        self.result: dict[str, object] = {}
        self.has_failed = False

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: Any) -> Generator[None, Any, None]:
        self.result, self.has_failed = {"outcome": "skipped"}, False
        os.environ[probe.IN_A_TEST] = "1"
        yield
        os.environ.pop(probe.IN_A_TEST, None)
        probe.write(event="test", name=_name(item), file=_file(item), **self.result)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: Any) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if report.when == "setup":
            # A plugin that runs a failed test again starts here too.
            self.result = {"outcome": "skipped"}
        if self.result["outcome"] == "failed":
            return
        if report.failed:
            error = call.excinfo
            facts = probe.describe(error.value, error.tb) if error else {"message": str(report.longrepr)[:2000]}
            self.result, self.has_failed = {"outcome": "failed", **facts}, True
        elif report.when == "call" and report.passed and not hasattr(report, "wasxfail"):
            self.result = {"outcome": "passed", "is_flaky": self.has_failed}

    def pytest_exception_interact(self, node: Any, call: Any, report: Any) -> None:
        if report.when == "collect":
            error = call.excinfo.value
            probe.write(event="unloaded", file=_file(node), **probe.describe(error.__cause__ or error, None))

    def pytest_sessionstart(self) -> None:
        probe.write(event="began", environment=probe.environment())

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        if exitstatus not in (pytest.ExitCode.INTERRUPTED, pytest.ExitCode.INTERNAL_ERROR):
            probe.write(event="ended")


class KeepGoing:
    def __init__(self, config: Any) -> None:
        config.option.maxfail = 0
        config.option.continue_on_collection_errors = True

    @pytest.hookimpl(hookwrapper=True)
    def pytest_sessionfinish(self, session: Any) -> Generator[None, Any, None]:
        yield
        # So that in `pytest a && pytest b` the second runs too. Kyro goes by the tests' names.
        if probe.JOB["workspace"] or session.exitstatus == pytest.ExitCode.TESTS_FAILED:
            session.exitstatus = 0


class Chooser:
    def __init__(self, config: Any) -> None:
        # The command may name a test file that the old tests do not have.
        present = [word for word in config.args if os.path.exists(word.partition("::")[0])]
        self.has_nothing = bool(config.args) and not present and not config.option.pyargs
        config.args = present or ([] if self.has_nothing else config.args)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: Any) -> Generator[None, Any, None]:
        is_file = isinstance(collector, pytest.Module) and not isinstance(collector, pytest.Package)
        if is_file and (self.has_nothing or not probe.wants_file(_file(collector))):
            # Importing a test file that is not wanted would cost time for nothing.
            collector.collect = list
        yield

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        items[:] = [item for item in items if probe.is_selected(_name(item), _file(item))]

    def pytest_sessionfinish(self) -> None:
        probe.note_modules()
