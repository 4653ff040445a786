"""Measure Kyro and print Markdown tables. Exits with 1 if a budget is missed."""

import argparse
import importlib
import os
import platform
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.bench import Bench, forget_settings, install_kyro
from benchmarks.proof_projects import RUNNERS
from benchmarks.tables import Table

SUITES = (
    "everyday",
    "scale",
    "repository",
    "experiment",
    "proof",
    "peers",
    "agent",
    "recall",
    "patterns",
    "unattended",
)
# Each round passes one of the workload's open tasks.
MAX_ROUNDS = 200


def report(bench: Bench, suites: Sequence[str]) -> int:
    missed = []
    for suite in suites:
        started = time.perf_counter()
        parts = importlib.import_module(f"benchmarks.{suite}").measure(bench)
        print(f"\n## {suite}", *parts, sep="\n\n", flush=True)
        print(f"({suite} took {time.perf_counter() - started:.0f} s)", file=sys.stderr)
        if any(isinstance(part, Table) and part.missed for part in parts):
            missed.append(suite)
    if missed:
        print(f"\nA budget is missed in: {', '.join(missed)}.")
    return 1 if missed else 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"{', '.join(SUITES)} (default: all)")
    parser.add_argument("--rounds", type=int, help="timed runs of each case (default: the suite's own)")
    parser.add_argument("--runner", action="append", choices=RUNNERS, help="for proof; may be repeated (default: all)")
    options = parser.parse_args()
    if unknown := [suite for suite in options.suites if suite not in SUITES]:
        parser.error(f"there is no suite {unknown[0]}; there are: {', '.join(SUITES)}")
    if options.rounds is not None and not 1 <= options.rounds <= MAX_ROUNDS:
        parser.error(f"--rounds must be from 1 to {MAX_ROUNDS}")
    with tempfile.TemporaryDirectory(prefix="kyro-bench-") as scratch:
        scripts = install_kyro()
        forget_settings(Path(scratch))
        print(f"Python {platform.python_version()}, {platform.system()}, {os.cpu_count()} cores.")
        bench = Bench(scripts, Path(scratch), asked_rounds=options.rounds, asked_runners=options.runner)
        return report(bench, options.suites or SUITES)


if __name__ == "__main__":
    sys.exit(main())
