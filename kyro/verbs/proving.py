"""Running checks in the workspace, and saying why one failed."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from textwrap import indent
from typing import NamedTuple

from kyro.domain import shell
from kyro.domain.checks import Command, require_report_places, require_runnable
from kyro.domain.errors import KyroError
from kyro.domain.model import Json, Run
from kyro.domain.steps import AMEND_COMMAND
from kyro.domain.text import capped, counted
from kyro.gates.reports import ChangedLines, read_into
from kyro.log import mask, note
from kyro.proof import process, reports, scratch, trial
from kyro.proof.experiment.checks import Passed
from kyro.proof.runners.runner import Job, Report
from kyro.store.workspace import Workspace
from kyro.verbs.session import Session, now

DEFAULT_TIMEOUT_SECONDS = 600
LOGS_KEPT = 200
LARGEST_LOG_MASKED = 2**20
COMMAND_NOT_FOUND = 127
QUOTED_LINES, NAMES_SHOWN = 12, 10
HIDDEN_BY_A_PIPE = "a pipe in this check hides whether the command before it failed; leave out `| tail` and the like"


class Result(NamedTuple):
    command: Command
    run: Run
    failure: str | None
    log: str
    output: str
    report: Report | None

    @property
    def headline(self) -> str:
        return f"`{mask(self.command.run)}` ({self.command.owner}) {self.failure or 'passed'}"

    def as_json(self) -> Json:
        facts = {**self.run, "owner": self.command.owner, "passed": self.failure is None, "log": self.log}
        facts["command"] = mask(self.command.run)
        return facts | ({"failure": self.failure, "output": self.output} if self.failure else {})


def run_command(
    session: Session,
    command: Command,
    timeout: float | None,
    changed: ChangedLines | None = None,
    logs: Path | None = None,
) -> Result:
    """`logs` is a temporary folder for the log, where there is no workspace to keep it in."""
    require_runnable([command.run])
    require_report_places(command.reports)
    workspace, root = session.workspace, session.workspace.root
    session.show(f"running: {mask(command.run)}")
    log = logs / "check.log" if logs else _new_log(workspace, now())
    earlier_reports = reports.versions(root, command.reports)
    with scratch.folder() as folder:
        seconds = timeout or command.timeout or DEFAULT_TIMEOUT_SECONDS
        outcome, report, _ = trial.run(Job(command, root, folder, log), seconds)
    run: Run = {"command": command.run, "exitCode": outcome.exit_code, "durationMs": outcome.duration_ms}
    if command.ad_hoc:
        run["adHoc"] = True
    if report:
        run["tests"] = report.counts
    failure = outcome.failure
    if command.reports and not failure:
        failure = read_into(run, root, command.reports, earlier_reports, changed)
    if not failure and report and shell.expects_tests_to_pass(command.run) and (failed := report.failures):
        failure = f"exited with 0, but reports {counted(len(failed), 'failed test')}"
    shown = "" if logs else workspace.relative(log)
    note("ran", command=command.run, exit=outcome.exit_code, ms=outcome.duration_ms, log=shown)
    output = _masked_tail(log) if failure and log.exists() else ""
    return Result(command, run, failure, shown, (_failed_tests(report) if failure else "") or output, report)


def run_checks(
    session: Session,
    commands: Iterable[Command],
    timeout: float | None,
    remedy: Callable[[Command], str],
    changed: ChangedLines | None = None,
    logs: Path | None = None,
) -> list[Result]:
    """Run each command, and refuse at the first that fails."""
    results = []
    for command in commands:
        result = run_command(session, command, timeout, changed, logs)
        if result.failure:
            lines = [result.headline, result.output, result.log and f"full log: {result.log}"]
            hint = _if_not_found(command) if result.run["exitCode"] == COMMAND_NOT_FOUND and not logs else ""
            raise KyroError("CHECK_FAILED", "\n".join(filter(None, lines)), hint + remedy(command), result.as_json())
        results.append(result)
    return results


def passed(results: Iterable[Result]) -> list[Passed]:
    """The checks that can raise a grade: those from the plan or the project that passed."""
    able = (result for result in results if not result.failure and not result.command.ad_hoc)
    return [Passed(result.command, result.run["durationMs"] / 1000, result.report) for result in able]


def _failed_tests(report: Report | None) -> str:
    """The end of a log often cuts off the test that failed, so this names the tests and quotes the first failure."""
    failures = report.failures if report else {}
    if not failures:
        return ""
    name, first = next(iter(failures.items()))
    where = [f"in {first.place}, {first.source}"] if first.place else []
    quoted = indent("\n".join([*where, *first.message.strip().splitlines()[:QUOTED_LINES]]), "    ")
    others = capped([f"  {other}" for other in failures if other != name], NAMES_SHOWN)
    return str(mask("\n".join([f"{counted(len(failures), 'test')} failed:", f"  {name}", quoted, *others])))


def _if_not_found(command: Command) -> str:
    if command.ad_hoc:
        return "its program was not found; install it, or correct --run. "
    correction = f"kyro check remove {command.check_id}" if command.check_id else AMEND_COMMAND
    return f"its program was not found; install it, or replace the check: `{correction}`. "


def _masked_tail(log: Path) -> str:
    """A failure sends its reader to the log, so that is masked too. Doing so first keeps the cut out of a secret."""
    if log.stat().st_size <= LARGEST_LOG_MASKED:
        text = log.read_bytes().decode(errors="surrogateescape")
        log.write_bytes(mask(text).encode(errors="surrogateescape"))
    return str(mask(process.tail(log)))


def _new_log(workspace: Workspace, now: str) -> Path:
    folder = workspace.cache / "logs"
    log = workspace.prepare(folder / f"{now[:19].replace(':', '')}-{os.urandom(3).hex()}.log")
    for old in sorted(folder.glob("*.log"))[:-LOGS_KEPT]:
        old.unlink(missing_ok=True)
    return log
