"""Make one case's edits twice: for a baseline that only runs the checks, and for `kyro record-evidence`."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks import workload
from benchmarks.bench import Bench
from benchmarks.proof_cases import Case
from benchmarks.proof_projects import Runner
from kyro.domain.model import Json
from tests.proof import shop
from tests.runners.samples import PACKAGES
from tests.support import Project

# Any other error is a fault in Kyro or in the case, and no figure.
REFUSALS = ("CHECK_FAILED", "NOT_PROVEN", "TESTS_BROKEN")
CANNOT_TELL = "cannot tell"
DOUBTS = ("Kyro cannot tell", "Kyro could not try")
IGNORED = "node_modules\ntarget\nCargo.lock\n__pycache__\n"


class Attempt(NamedTuple):
    """`answer` is a refusal's code, a grade or `CANNOT_TELL`. `times` is Kyro's time over the baseline's."""

    case: Case
    baseline_accepts: bool
    answer: str
    starts: int
    times: float


def set_up(bench: Bench, runner: Runner) -> Path:
    """A repository in which `kyro init --yes` has found the checks."""
    project = Project(bench.folder())
    workload.start_repository(project.root)
    for name, content in {".gitignore": IGNORED, **runner.sample.files}.items():
        project.write(name, content)
    if runner.package:
        (project.root / "node_modules").mkdir()
        for package in PACKAGES.iterdir():
            (project.root / "node_modules" / package.name).symlink_to(package)
    project.ok("init", "--yes")
    project.commit()
    return project.root


def failing_check(bench: Bench, root: Path) -> str | None:
    """Try the untouched project, since a broken runner would seem to stop every attempt. This also warms it up."""
    project = _copy(bench, root)
    return _first_failure(bench, project, _checks(project))


def attempt(bench: Bench, root: Path, case: Case) -> Attempt:
    """Each side has a copy of its own, so that neither finds the other's build."""
    plain, planned = _copy(bench, root), _copy(bench, root)
    checks = _checks(plain)
    shop.begin(planned, case.kind)
    for project in (plain, planned):
        shop.apply(project, case.edits)
    started = time.perf_counter()
    failure = _first_failure(bench, plain, checks)
    between = time.perf_counter()
    done = _run(bench, planned, [bench.kyro, *shop.RECORD, *case.flags, "--json", "-v"])
    times = (time.perf_counter() - between) / (between - started)
    starts = re.findall(
        rf"^\S+ kyro\[\d+\] (?:ran|tried) command={re.escape(json.dumps(checks['test']))} ", done.stderr, re.M
    )
    if not starts:
        raise SystemExit(f"{case.name}: Kyro's log shows no run of `{checks['test']}`:\n{done.stdout}{done.stderr}")
    return Attempt(case, not failure, read_answer(json.loads(done.stdout)), len(starts), times)


def read_answer(printed: Json) -> str:
    if not printed["ok"]:
        if printed["error"]["code"] not in REFUSALS:
            raise SystemExit(f"record-evidence failed:\n{printed['error']}")
        return printed["error"]["code"]
    evidence = printed["data"]["evidence"]
    reasons = [evidence.get("why", ""), *evidence.get("reviewBecause", [])]
    return CANNOT_TELL if any(reason.startswith(DOUBTS) for reason in reasons) else evidence["grade"]


def _copy(bench: Bench, root: Path) -> Project:
    return Project(shutil.copytree(root, bench.folder(), symlinks=True, dirs_exist_ok=True))


def _checks(project: Project) -> dict[str, str]:
    return {check["id"]: check["run"] for check in project.ok("check", "list")["checks"] if "task" in check["on"]}


def _first_failure(bench: Bench, project: Project, checks: dict[str, str]) -> str | None:
    return next((check for check in checks.values() if _run(bench, project, check).returncode), None)


def _run(bench: Bench, project: Project, command: str | list[str]) -> subprocess.CompletedProcess[str]:
    variables = {
        # This Python has pytest. Its plugins would slow the baseline, and so flatter Kyro's ratio.
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "PYTEST_ADDOPTS": shop.OPTIONS.removeprefix("-q "),
        # Where `-v` keeps its log.
        "XDG_STATE_HOME": str(bench.scratch),
        "GOPROXY": "off",
        "npm_config_update_notifier": "false",
    }
    return subprocess.run(
        command,
        shell=isinstance(command, str),
        cwd=project.root,
        env=os.environ | variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
