"""Wrap what a plugin provides, so that it gets copies of its input and its errors and results are checked."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from kyro.domain.model import Project
from kyro.domain.sprint.gating import SEVERITIES, remembered_gates
from kyro.domain.text import listing
from kyro.hosts.runners.runner import Job, Printed, Reply, Runner
from kyro.memory.index import Index
from kyro.plugins import health
from kyro.plugins.api import Backend, Backlog, Changes, Context, Gate, Hit, Importer, Item, Match, Query, Record
from kyro.plugins.isolation import PluginFailed
from kyro.plugins.loading import Plugin
from kyro.plugins.shapes import expect, expect_each, expect_type
from kyro.proof.runners.printed import TestResult, TestRunner, Unread
from kyro.scanning.scanner import Scanner

TEST_RUNNER = "the test runner"


class _ChangesView:
    """Gives a plugin copies of the lists in `Changes`, since Kyro's own gates read the same lists afterwards."""

    def __init__(self, changes: Changes) -> None:
        self._changes = changes

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._changes, name)
        return list(found) if isinstance(found, list) else found


def _view_of(changes: Changes | None) -> Any:
    return changes and _ChangesView(changes)


class _MemoryView(NamedTuple):
    admitted: list[Record]

    def records(self) -> list[Record]:
        return list(self.admitted)


def gates(plugin: Plugin, project: Project) -> Iterator[Gate]:
    """Yield the plugin's gates, wrapped. A recorded gate that cannot run now is replaced by one that fails."""
    for gate in plugin.parts.get("gates", []):
        yield gate._replace(inspect=partial(_inspect, plugin, gate))
    known = remembered_gates(project, plugin.name)
    if plugin.problem:
        known |= health.health_of(plugin.workspace, plugin.name).gates
        fault, remedy = plugin.problem.headline, plugin.problem.remedy
    else:
        fault = f"the installed version of the plugin {plugin.name} lacks this gate"
        remedy = f"install one that has it; to accept this one: kyro plugin enable {plugin.name}"
    for name, facts in known.items():
        if name not in plugin.gates:
            yield _stand_in(name, facts["stages"], facts["mode"], Item(name, fault, remedy, "CRITICAL"))


def _stand_in(name: str, stages: list[str], mode: str, fault: Item) -> Gate:
    return Gate(name, tuple(stages), mode, lambda context: [fault])


def _inspect(plugin: Plugin, gate: Gate, context: Context) -> list[Item]:
    views = {field: _view_of(getattr(context, field)) for field in ("changes", "uncommitted", "whole_sprint")}
    copy = deepcopy(context._replace(changes=None, uncommitted=None, whole_sprint=None))._replace(**views)
    try:
        with plugin.running(f"the gate {gate.name}", judges=True):
            items = expect_each(gate.inspect(copy), Item, "inspect()")
            for item in items:
                expect(item.severity in SEVERITIES, f"a severity among {listing(SEVERITIES)}", item.severity)
                expect(item.weight >= 0, "a weight of 0 or more", item.weight)
    except PluginFailed as failure:
        return [Item(gate.name, failure.headline, failure.remedy, "CRITICAL")]
    return items


def scanner(plugin: Plugin, own: Scanner) -> Scanner:
    """Wrap a plugin's scanner. If it fails, that is reported once, and it is not given the remaining files."""
    has_failed = False

    def scan(path: str, lines: list[tuple[int, str]]) -> list[Hit]:
        nonlocal has_failed
        if has_failed:
            return []
        try:
            with plugin.running(f"the scanner {own.name}", judges=True):
                hits = expect_each(own.scan(path, list(lines)), Hit, "scan()")
                for hit in hits:
                    expect(isinstance(hit.line, int) and 0 <= hit.line <= len(lines), f"a line of {path}", hit.line)
        except PluginFailed as failure:
            has_failed = True
            return [Hit(path, 0, failure.message)]
        return hits

    return own._replace(scan=scan)


def importer(plugin: Plugin, own: Importer, warnings: list[str]) -> Importer:
    def detect(path: Path) -> bool:
        try:
            with plugin.running(f"detect() of the importer {own.name}"):
                return bool(own.detect(path))
        except PluginFailed as failure:
            warnings.append(failure.message)
            return False

    def read(path: Path) -> Backlog:
        with plugin.running(f"the importer {own.name}", may_refuse=True):
            return expect_type(own.read(path), Backlog, "the result of read()")

    return Importer(own.name, detect, read)


def backend(plugin: Plugin, own: Backend, warnings: list[str]) -> Backend:
    def search(index: Index, query: Query) -> list[Match]:
        records = index.records(query)
        view: Any = _MemoryView(records)
        try:
            with plugin.running(f"the back end {own.name}"):
                matches, given = expect_each(own.search(view, deepcopy(query)), Match, "search()"), set(records)
                for record, score in matches:
                    expect(record in given, "a record from memory.records()", record)
                    expect(0 < score < float("inf"), "a positive score", score)
        except PluginFailed as failure:
            warnings.append(failure.message)
            return []
        return sorted(matches, key=lambda match: -match.score)[: query.limit]

    return own._replace(search=search)


def runner(plugin: Plugin, own: Runner) -> Runner:
    def command_line(job: Job) -> list[str] | str:
        with plugin.running(f"command_line() of the runner {own.name}", may_refuse=True):
            line = own.command_line(job)
            return expect_type(line, str if isinstance(line, str) else list[str], "the result of command_line()")

    def read(job: Job, printed: Printed) -> Reply:
        with plugin.running(f"read() of the runner {own.name}"):
            return expect_type(own.read(job, printed), Reply, "the result of read()")

    def variables(job: Job) -> dict[str, str]:
        with plugin.running(f"variables() of the runner {own.name}", may_refuse=True):
            added = dict(own.variables(job))
            expect_each([*added, *added.values()], str, "variables()")
            return added

    return own._replace(command_line=command_line, read=read, variables=variables)


def test_runners(plugin: Plugin, project: Project) -> list[TestRunner]:
    """Wrap the plugin's test runners. If one that it had cannot run now, one that always fails stands in for it."""
    found = [own._replace(read=partial(_read_tests, plugin, own)) for own in plugin.parts.get("test_runners", [])]
    recorded = project.get("testRunners", {}).get(plugin.name, [])
    # An upgrade may have added one that project.json does not know.
    has_failed = any(part.startswith(TEST_RUNNER) for part in health.health_of(plugin.workspace, plugin.name).failures)
    if plugin.problem and (recorded or has_failed):
        why = f"{plugin.problem.headline} ({plugin.problem.remedy})"
    elif lost := [name for name in recorded if name not in plugin.test_runners]:
        why = f"the installed version of the plugin {plugin.name} lacks the test runner {lost[0]}"
    else:
        return found

    def fail(command: str, output: str) -> list[TestResult]:
        raise Unread(why)

    return [*found, TestRunner(plugin.name, fail)]


def _read_tests(plugin: Plugin, own: TestRunner, command: str, output: str) -> list[TestResult]:
    try:
        with plugin.running(f"{TEST_RUNNER} {own.name}", judges=True):
            results = expect_each(own.read(command, output), TestResult, "read()")
            for result in results:
                expect(result.name or result.outcome == "failed", "a name for a test that did not fail", result)
                expect(result.file.isprintable() and len(result.file) < 256, "a test file's path", result.file)
    except PluginFailed as failure:
        raise Unread(f"{failure.headline} ({failure.remedy})") from failure
    return results


GUARDS: dict[str, Callable[..., object]] = {
    "scanners": scanner,
    "importers": importer,
    "backends": backend,
    "runners": runner,
}
