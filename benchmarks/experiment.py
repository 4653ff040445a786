"""What the experiment adds to `record-evidence`, beside one run of a suite of about ten seconds."""

import shlex
import sys
from pathlib import Path
from statistics import median

from benchmarks import workload
from benchmarks.bench import Bench
from benchmarks.tables import Table, at_most
from benchmarks.timing import run

ROUNDS = 3
TESTS = 100
SECONDS_A_TEST = 0.1
FIRST_BUDGET, USUAL_BUDGET = 2.5, 1.5
PYTEST = [sys.executable, "-m", "pytest", "-q"]


def measure(bench: Bench) -> list[Table]:
    rounds = bench.rounds(ROUNDS)
    steps = {"A sprint's first task: a new function": _add, "A new function": _add, "A fix": _fix}
    steps["A change of behaviour, with --changed-tests"] = _change
    ratios: dict[str, list[float]] = {name: [] for name in steps}
    suite = []
    for _ in range(rounds):
        root = build(bench.folder(), len(steps))
        for number, (name, step) in enumerate(steps.items(), 1):
            flags = step(root, number)
            suite.append(run(PYTEST, root).milliseconds)
            done = run([bench.kyro, "record-evidence", f"T{number}", "--summary", "Made.", *flags], root)
            if "is done, proven" not in done.output:
                raise SystemExit(f"T{number} was not proven:\n{done.output}")
            ratios[name].append(done.milliseconds / suite[-1])
    budgets = [FIRST_BUDGET] + [USUAL_BUDGET] * (len(steps) - 1)
    rows = [
        [name, f"{median(found):.2f}", at_most(budget, median(found))]
        for (name, found), budget in zip(ratios.items(), budgets, strict=True)
    ]
    caption = f"`record-evidence` with a pytest suite of {median(suite) / 1000:.1f} s in one file, {rounds} rounds."
    return [Table(caption, ["Task", "In runs of the suite", "Budget"], rows)]


def build(root: Path, tasks: int) -> Path:
    (root / "prices.py").write_text("".join(_function(f"price_{n}", n) for n in range(TESTS)))
    tests = "".join(_test(f"price_{n}", f"price_{n}(1) == {n + 1}") for n in range(TESTS))
    (root / "test_prices.py").write_text(f"import time\n\nimport prices\n{tests}")
    workload.start_repository(root)
    workload.kyro(root, "init")
    workload.kyro(root, "check", "add", "tests", "--run", shlex.join(PYTEST))
    workload.commit(root)
    plan = workload.plan(tasks)
    for task in (task for phase in plan["phases"] for task in phase["tasks"]):
        task |= {"files_to_touch": [], "depends_on": [], "checks": [], "kind": "feature"}
    workload.submit(root, plan)
    return root


def _function(name: str, fee: int) -> str:
    return f"\n\ndef {name}(cents):\n    return cents + {fee}\n"


def _test(name: str, fact: str) -> str:
    return f"\n\ndef test_{name}():\n    time.sleep({SECONDS_A_TEST})\n    assert prices.{fact}\n"


def _edit(file: Path, old: str = "", new: str = "", more: str = "") -> None:
    file.write_text(file.read_text().replace(old, new, 1) + more)


def _add(root: Path, number: int) -> list[str]:
    _edit(root / "prices.py", more=_function(f"fee_{number}", number))
    _edit(root / "test_prices.py", more=_test(f"fee_{number}", f"fee_{number}(0) == {number}"))
    return []


def _fix(root: Path, number: int) -> list[str]:
    _edit(root / "prices.py", "cents + 0\n", "max(cents, 0)\n")
    _edit(root / "test_prices.py", more=_test("never_negative", "price_0(-1) == 0"))
    return []


def _change(root: Path, number: int) -> list[str]:
    _edit(root / "prices.py", "cents + 1\n", "cents + 9\n")
    _edit(root / "test_prices.py", "price_1(1) == 2", "price_1(1) == 10")
    return ["--changed-tests", "The fee went up."]
