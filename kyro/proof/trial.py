"""Run a check once, and collect its tests' results by name where its runner can give them."""

import os
import shutil
import signal
import sys
from collections.abc import Mapping
from typing import NamedTuple

from kyro.domain.evidence import shell
from kyro.proof import main_tree, process
from kyro.proof.runners import cargo, go, junit, maven, node, python
from kyro.proof.runners.runner import Job, Report, merged
from kyro.proof.runners.wrapping import IN_A_TEST

RUNNERS = (python.RUNNER, node.RUNNER, go.RUNNER, cargo.RUNNER, maven.RUNNER)
# The shell's exit statuses for a program that it cannot run or find.
NO_PROGRAM = (126, 127)


class Trial(NamedTuple):
    """A check's result. `report` is None if it named no tests; `elsewhere` lists changed modules not from the copy."""

    outcome: process.Outcome
    report: Report | None
    elsewhere: list[str]


def run(job: Job, seconds: float, variables: Mapping[str, str] | None = None) -> Trial:
    """Run a check and collect its test results. `variables` is the whole environment, by default Kyro's own."""
    command, environment = job.command.run, dict(variables or os.environ)
    environment["_KYRO_PROBE"] = str(job.folder)
    environment |= main_tree.variables(job.redirect.workspace if job.redirect else job.tree)
    environment.pop(IN_A_TEST, None)
    job.save()
    for runner in (*RUNNERS, junit.RUNNER):
        command = runner.prepare(job, command, environment)
    strict = _with_pipefail(command)
    outcome = process.run_logged(
        strict or command, job.tree, job.log, seconds, process.Streams(environment=environment)
    )
    if strict and sys.platform != "win32" and outcome.exit_code == 128 + signal.SIGPIPE:
        # `head` stopped reading, which says nothing against the command before it.
        outcome = outcome._replace(exit_code=0)
    # A JUnit report beside a known runner's own would name the same tests again.
    report = merged([found for runner in RUNNERS if (found := runner.read(job))]) or junit.read(job)
    return Trial(outcome, report, [name for runner in RUNNERS for name in runner.loaded_elsewhere(job)])


def _with_pipefail(command: str) -> list[str] | None:
    """Return the command under bash with `pipefail` if its pipes only display output, unlike `| grep -q`. Else None."""
    pipes = shell.hiding_pipes(command)
    bash = shutil.which("bash") if pipes and all(pipes) and sys.platform != "win32" else None
    return [bash, "--posix", "-o", "pipefail", "-c", command] if bash else None


def hides_failures(command: str) -> bool:
    return any(shell.hiding_pipes(command)) and not _with_pipefail(command)
