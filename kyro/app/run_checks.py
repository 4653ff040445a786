"""Running checks in the workspace, and saying why one failed."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from textwrap import indent
from typing import NamedTuple

from kyro.app.session import Session, now
from kyro.domain.errors import KyroError
from kyro.domain.evidence import shell
from kyro.domain.evidence.checks import Command, require_report_places, require_runnable
from kyro.domain.model import Json, Run
from kyro.domain.sprint.steps import AMEND_COMMAND
from kyro.domain.text import capped, counted, listing, shorten
from kyro.gates.reports import ChangedLines, read_into
from kyro.log import mask, note
from kyro.plugins import in_force
from kyro.proof import flaky, process, reports, scratch, trial
from kyro.proof.experiment.checks import Ran
from kyro.proof.past_runs import PastRuns
from kyro.proof.runners.printed import Reading, first_reading
from kyro.proof.runners.runner import Job, Report
from kyro.proof.runners.runner import Result as TestResult
from kyro.store.workspace import Workspace

DEFAULT_TIMEOUT_SECONDS = 600
LOGS_KEPT = 200
LONGEST_NAME = 500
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
    reading: Reading

    @property
    def report(self) -> Report | None:
        return self.reading.report

    @property
    def headline(self) -> str:
        return f"`{mask(self.command.run)}` ({self.command.owner}) {self.failure or 'passed'}"

    @property
    def check(self) -> Ran:
        return Ran(self.command, self.run["durationMs"] / 1000, *self.reading)

    @property
    def new_failures(self) -> dict[str, TestResult]:
        return _not_tolerated(self.command, self.report)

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
    past: PastRuns | None = None,
) -> Result:
    """Run one check, or reuse its last pass. `logs` is a folder for the log where there is no workspace to keep it."""
    require_runnable([command.run])
    require_report_places(command.reports)
    workspace, root = session.workspace, session.workspace.root
    if past and (earlier := past.reusable(command)):
        session.show(f"not run again: {mask(command.run)} has passed on these very files; --rerun runs it")
        earlier["reused"] = True
        failure = read_into(earlier, root, command.reports, {}, changed) if command.reports else None
        return Result(command, earlier, failure, "", "", Reading(None))
    session.show(f"running: {mask(command.run)}")
    log = logs / "check.log" if logs else _new_log(workspace, now())
    earlier_reports = reports.versions(root, command.reports)
    with scratch.folder() as folder:
        seconds = timeout or command.timeout or DEFAULT_TIMEOUT_SECONDS
        outcome, reading = _run_and_read(session, Job(command, root, folder, log), seconds)
    report = reading.report
    run, failure = _judge(command, outcome, report)
    if command.reports and not failure:
        failure = read_into(run, root, command.reports, earlier_reports, changed)
    if past:
        past.note(command, report, None if failure else run)
    shown = "" if logs else workspace.relative(log)
    note("ran", command=command.run, exit=outcome.exit_code, ms=outcome.duration_ms, log=shown)
    output = _masked_tail(log) if failure and log.exists() else ""
    named = _failed_tests(_not_tolerated(command, report), flaky.known(workspace)) if failure else ""
    return Result(command, run, failure, shown, named or output, reading)


def _run_and_read(session: Session, job: Job, seconds: float) -> tuple[process.Outcome, Reading]:
    """Plugins are asked only about a check in which Kyro itself finds no test."""
    outcome, report, _ = trial.run(job, seconds)
    if report or shell.cannot_prove(job.command.run) or not job.log.exists():
        return outcome, Reading(report)
    reading = first_reading(in_force.test_runners(session.workspace), job, outcome)
    if reading.trouble:
        session.show(f"its tests could not be read: {reading.trouble}")
    return outcome, reading


def _judge(command: Command, outcome: process.Outcome, report: Report | None) -> tuple[Run, str | None]:
    """Return the record of a run for the evidence, and why the check failed, if it did."""
    failed = _not_tolerated(command, report)
    tolerated = len(report.failures) - len(failed) if report else 0
    # Runners that Kyro controls exit with 0 here. Another's status is ignored only if it is the only command.
    if report and tolerated and not (failed or report.is_steered or shell.pipelines(command.run)[1:]):
        outcome = outcome._replace(exit_code=0)
    run: Run = {"command": command.run, "exitCode": outcome.exit_code, "durationMs": outcome.duration_ms}
    if command.ad_hoc:
        run["adHoc"] = True
    if report:
        run["tests"] = report.counts | ({"tolerated": tolerated} if tolerated else {})
    if outcome.failure or report is None:
        return run, outcome.failure
    if command.tolerated and (failed or not report.is_complete):
        return run, f"reports {counted(len(failed), 'failed test')}" if failed else "stopped before its last test"
    if failed and shell.runs_tests(command.run) and not shell.expects_failure(command.run):
        return run, f"exited with 0, but reports {counted(len(failed), 'failed test')}"
    return run, None


def _not_tolerated(command: Command, report: Report | None) -> dict[str, TestResult]:
    tolerated, failures = set(command.tolerated), report.failures if report else {}
    return {name: failure for name, failure in failures.items() if not tolerated or stored_name(name) not in tolerated}


def run_checks(
    session: Session,
    commands: Iterable[Command],
    timeout: float | None,
    remedy: Callable[[Result], str],
    changed: ChangedLines | None = None,
    logs: Path | None = None,
    past: PastRuns | None = None,
) -> list[Result]:
    """Run each command, and refuse at the first that fails."""
    results = []
    for command in commands:
        result = run_command(session, command, timeout, changed, logs, past)
        if result.failure:
            lines = [result.headline, result.output, result.log and f"full log: {result.log}"]
            hint = _if_not_found(command) if result.run["exitCode"] == COMMAND_NOT_FOUND and not logs else ""
            raise KyroError("CHECK_FAILED", "\n".join(filter(None, lines)), hint + remedy(result), result.as_json())
        results.append(result)
    return results


def passed(results: Iterable[Result]) -> list[Ran]:
    """The checks that can raise a grade: those from the plan or the project that passed."""
    return [result.check for result in results if not result.failure and not result.command.ad_hoc]


def stored_name(name: str) -> str:
    """Make a test's name safe to store, by masking secrets and shortening it. Its parameters are part of the name."""
    name = mask(name).encode(errors="replace").decode()
    return name if len(name) <= LONGEST_NAME else shorten(name, LONGEST_NAME)


def _failed_tests(failures: dict[str, TestResult], flaky_tests: list[str]) -> str:
    """List the failed tests and quote the first failure, which the end of the log often leaves out."""
    if not failures:
        return ""
    name, first = next(iter(failures.items()))
    where = [f"in {first.place}, {first.source}"] if first.place else []
    quoted = indent("\n".join([*where, *first.message.strip().splitlines()[:QUOTED_LINES]]), "    ")
    others = capped([f"  {other}" for other in failures if other != name], NAMES_SHOWN)
    if unsteady := [test for test in flaky_tests if test in failures]:
        others.append(f"flaky, having both passed and failed on the same files: {listing(unsteady, 3)}")
    return str(mask("\n".join([f"{counted(len(failures), 'test')} failed:", f"  {name}", quoted, *others])))


def _if_not_found(command: Command) -> str:
    if command.ad_hoc:
        return "its program was not found; install it, or correct --run. "
    correction = f"kyro check remove {command.check_id}" if command.check_id else AMEND_COMMAND
    return f"its program was not found; install it, or replace the check: `{correction}`. "


def _masked_tail(log: Path) -> str:
    """Mask secrets in the log file, and return its last lines. Masking comes first, so that no secret is cut in two."""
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
