"""Intercept a test runner that `make test` or the like starts, with a script of the same name first on PATH."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from kyro.domain.model import Json
from kyro.proof.runners.runner import Job, Report, Result, merged

# Set while tests run, so that a test runner which a test starts is left alone.
IN_A_TEST = "_KYRO_IN_A_TEST"


def wrap(job: Job, environment: dict[str, str], name: str, first: Callable[[str], str]) -> None:
    """Put a wrapper for a program on PATH. `first` gets the real path, and returns shell code to run before it."""
    real = shutil.which(name, path=environment.get("PATH"))
    if not real or sys.platform == "win32":
        return
    script = job.folder / f"{name}-wrapper" / name
    script.parent.mkdir()
    script.write_bytes(os.fsencode(f'#!/bin/sh\n{first(real)}\nexec {shlex.quote(real)} "$@"\n'))
    script.chmod(0o755)
    environment["PATH"] = os.pathsep.join([str(script.parent), environment.get("PATH", os.defpath)])


def wrap_tests(job: Job, environment: dict[str, str], name: str, starts: str) -> None:
    """Hand the program to this package's module of the same name when its first two words match `starts`."""

    def hand_over(real: str) -> str:
        module = shlex.join([sys.executable, "-P", "-m", f"{__package__}.{name}", str(job.folder), real])
        return f'[ -z "${IN_A_TEST}" ] && case "$1 $2" in {starts}) exec {module} "$@";; esac'

    wrap(job, environment, name, hand_over)


def saved_reports(job: Job, name: str) -> Report | None:
    def load(file: Path) -> Report:
        results, unloaded, is_complete, *_ = json.loads(file.read_bytes())
        by_name = {test: Result(*result) for test, result in results.items()}
        return Report(by_name, [Result(*error) for error in unloaded], is_complete, is_steered=True)

    return merged([load(file) for file in sorted(job.folder.glob(f"{name}-*.json"))])


class Wrapped(NamedTuple):
    """A call that a wrapper has handed over. `job` is what `Job.save` wrote."""

    folder: Path
    program: str
    words: list[str]
    job: Json

    @property
    def tree(self) -> Path:
        return Path(self.job["tree"])

    def ask(self, *words: str) -> str:
        return subprocess.run([self.program, *words], capture_output=True, text=True, errors="replace").stdout

    def run_unchanged(self) -> None:
        os.execv(self.program, [self.program, *self.words])

    def run(self, words: Sequence[str], read: Callable[[Iterator[str]], Report]) -> None:
        """Run the real program, save its report and exit. `read` parses its output and prints it for people."""
        with subprocess.Popen(
            [self.program, *words], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", errors="replace"
        ) as process:
            report = read(iter(process.stdout or ()))
        if report.results or report.unloaded or not process.returncode:
            saved = self.folder / f"{Path(self.program).name}-{os.getpid()}.json"
            saved.write_text(json.dumps(report._replace(variables={})), encoding="utf-8")
        sys.exit(0 if self.job["keepGoing"] and report.failures else process.returncode)


def handed_over() -> Wrapped:
    folder, program, *words = sys.argv[1:]
    os.environ[IN_A_TEST] = "1"
    return Wrapped(Path(folder), program, words, json.loads(Path(folder, "job.json").read_bytes()))
