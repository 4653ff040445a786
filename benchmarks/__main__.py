"""Time each case as a whole process, in turn with `python -c pass`. Exits with 1 if a budget is missed."""

import argparse
import compileall
import json
import os
import platform
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import kyro
from benchmarks import workload
from benchmarks.cases import CASES, Case

KYRO = str(Path(sys.executable).with_name("kyro"))
BASELINE = "python -c pass"

Timer = Callable[[], float]


def milliseconds(command: list[str], root: Path, event: object = None) -> float:
    started = time.perf_counter()
    done = subprocess.run(command, cwd=root, input=json.dumps(event).encode(), capture_output=True)
    elapsed = time.perf_counter() - started
    if done.returncode:
        raise SystemExit(f"{shlex.join(command)} failed:\n{done.stderr.decode()}")
    return elapsed * 1000


def prepare(case: Case, source: Path, root: Path, task: str) -> Timer:
    """Each case has its own repository, and each run finds Kyro's files as the first did."""
    if case.fresh_clone:
        workload.git(source, "clone", "-q", ".", str(root))
    else:
        shutil.copytree(source, root)
    if case.before:
        workload.kyro(root, *shlex.split(case.before.format(task=task)))
    home = root / ".agents"
    saved = shutil.copytree(home, root.with_suffix(".saved"), ignore=shutil.ignore_patterns("*.log"))
    command = [KYRO, *shlex.split(case.command.format(task=task))]

    def timer() -> float:
        shutil.rmtree(home)
        shutil.copytree(saved, home)
        if hasattr(os, "sync"):  # Or Kyro's own fsync would pay for the copy.
            os.sync()
        return milliseconds(command, root, case.event)

    return timer


def medians(timers: dict[str, Timer], rounds: int) -> dict[str, float]:
    """Interleaved, so that a change in the machine's load falls on all alike. One more round warms up."""
    samples = [{name: timer() for name, timer in timers.items()} for _ in range(rounds + 1)][1:]
    return {name: median(sample[name] for sample in samples) for name in timers}


def report(times: dict[str, float]) -> bool:
    """Print a Markdown table, and say whether every budget is met."""
    print(f"| Case | Median ms | Ratio | Budget |\n|---|---|---|---|\n| `{BASELINE}` | {times[BASELINE]:.1f} | 1.0 | |")
    missed = []
    for case in CASES:
        ratio = times[case.name] / times[BASELINE]
        missed.append(case.budget is not None and ratio > case.budget)
        verdict = f"{case.budget}, {'missed' if missed[-1] else 'met'}" if case.budget else "none"
        print(f"| {case.name} | {times[case.name]:.1f} | {ratio:.1f} | {verdict} |")
    return not any(missed)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--tasks", type=int, default=500, help="the size of the sprint (default: 500)")
    parser.add_argument("--rounds", type=int, default=31, help="timed runs of each case (default: 31)")
    options = parser.parse_args()
    if options.tasks < 1 or options.rounds < 1:
        parser.error("--tasks and --rounds must be at least 1")
    for name in [name for name in os.environ if name.startswith(("GIT_", "KYRO_"))]:
        del os.environ[name]
    os.environ.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")
    # An installed Kyro has bytecode; a checkout under PYTHONDONTWRITEBYTECODE would compile on every run.
    compileall.compile_dir(Path(kyro.__file__).parent, quiet=1)

    with tempfile.TemporaryDirectory(prefix="kyro-bench-") as scratch:
        source = Path(scratch) / "source"
        print(f"Working through half of a sprint of {options.tasks} tasks...", file=sys.stderr)
        task = workload.build(source, options.tasks)
        (state,) = source.glob(".agents/kyro/scopes/*/sprint.json")
        print(f"{options.tasks} tasks, {state.stat().st_size // 1000} kB of state, {options.rounds} rounds.")
        print(f"Python {platform.python_version()}, {platform.system()}, {os.cpu_count()} cores.\n")
        timers: dict[str, Timer] = {BASELINE: lambda: milliseconds([sys.executable, "-c", "pass"], source)}
        timers |= {case.name: prepare(case, source, Path(scratch) / str(n), task) for n, case in enumerate(CASES)}
        return 0 if report(medians(timers, options.rounds)) else 1


if __name__ == "__main__":
    sys.exit(main())
