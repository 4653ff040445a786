"""Running checks. This is the only module that executes a command from the repository."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from kyro.domain.checks import Command, require_report_places, require_runnable
from kyro.domain.errors import KyroError
from kyro.domain.model import Json, Run
from kyro.domain.steps import AMEND_COMMAND
from kyro.gates import reports
from kyro.log import mask, note
from kyro.proof import process
from kyro.store.workspace import Workspace
from kyro.verbs.session import Session, now

DEFAULT_TIMEOUT_SECONDS = 600
LOGS_KEPT = 200
LARGEST_LOG_MASKED = 2**20
COMMAND_NOT_FOUND = 127


class Result(NamedTuple):
    command: Command
    run: Run
    failure: str | None
    log: str
    output: str

    @property
    def headline(self) -> str:
        return f"`{mask(self.command.run)}` ({self.command.owner}) {self.failure or 'passed'}"

    def as_json(self) -> Json:
        facts = {**self.run, "owner": self.command.owner, "passed": self.failure is None, "log": self.log}
        facts["command"] = mask(self.command.run)
        return facts | ({"failure": self.failure, "output": self.output} if self.failure else {})


def run_command(
    session: Session, command: Command, timeout: float | None, changed: reports.ChangedLines | None = None
) -> Result:
    require_runnable([command.run])
    require_report_places(command.reports)
    workspace = session.workspace
    session.show(f"running: {mask(command.run)}")
    log = _new_log(workspace, now())
    earlier_reports = reports.versions(workspace.root, command.reports)
    outcome = process.run_logged(
        command.run, workspace.root, log, timeout or command.timeout or DEFAULT_TIMEOUT_SECONDS
    )
    run: Run = {"command": command.run, "exitCode": outcome.exit_code, "durationMs": outcome.duration_ms}
    if command.ad_hoc:
        run["adHoc"] = True
    failure = outcome.failure
    if command.reports and not failure:
        failure = reports.read_into(run, workspace.root, command.reports, earlier_reports, changed)
    note("ran", command=command.run, exit=outcome.exit_code, ms=outcome.duration_ms, log=workspace.relative(log))
    output = _masked_tail(log) if failure and log.exists() else ""
    return Result(command, run, failure, workspace.relative(log), output)


def prove(
    session: Session,
    commands: Iterable[Command],
    timeout: float | None,
    remedy: Callable[[Command], str],
    changed: reports.ChangedLines | None = None,
) -> list[Run]:
    """Run each command, and refuse at the first that fails."""
    runs = []
    for command in commands:
        result = run_command(session, command, timeout, changed)
        if result.failure:
            lines = [result.headline, result.output, f"full log: {result.log}"]
            hint = _if_not_found(command) if result.run["exitCode"] == COMMAND_NOT_FOUND else ""
            raise KyroError("CHECK_FAILED", "\n".join(filter(None, lines)), hint + remedy(command), result.as_json())
        runs.append(result.run)
    return runs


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
