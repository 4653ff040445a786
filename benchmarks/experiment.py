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
        root = build(bench.folder(), ["feature"] * len(steps), bench.folder() / "tally")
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
    return [Table(caption, ["Task", "In runs of the suite", "Budget"], rows), whole_runs(bench)]


def whole_runs(bench: Bench) -> Table:
    """One test writes a dot each time that it runs, which it does only in a run of the whole suite."""
    steps, tally = [_add, _document, _fix, _add, _change, _document], bench.folder() / "tally"
    root = build(bench.folder(), ["docs" if step is _document else "feature" for step in steps], tally)
    for number, step in enumerate(steps, 1):
        run([bench.kyro, "record-evidence", f"T{number}", "--summary", "Made.", *step(root, number)], root)
        workload.kyro(root, "review", f"T{number}", "--verdict", "pass")
        workload.commit(root)
    for words in (["qa"], ["record-qa", "--verdict", "pass"], ["close-sprint", "--yes"]):
        run([bench.kyro, *words], root)
    count = len(tally.read_text())
    caption = f"A sprint of {len(steps)} tasks, two of them docs only, with QA and a close."
    return Table(caption, ["Runs of the whole suite", "Budget"], [[count, at_most(len(steps) + 1, count)]])


def build(root: Path, kinds: list[str], tally: Path) -> Path:
    (root / "prices.py").write_text("".join(_function(f"price_{n}", n) for n in range(TESTS)))
    tests = "".join(_test(f"price_{n}", f"price_{n}(1) == {n + 1}") for n in range(TESTS))
    counting = f"\n\ndef test_tally():\n    with open({str(tally)!r}, 'a') as tally:\n        assert tally.write('.')\n"
    (root / "test_prices.py").write_text(f"import time\n\nimport prices\n{counting}{tests}")
    workload.start_repository(root)
    workload.kyro(root, "init")
    workload.kyro(root, "check", "add", "tests", "--run", shlex.join(PYTEST))
    workload.commit(root)
    plan = workload.plan(len(kinds))
    for task, kind in zip((task for phase in plan["phases"] for task in phase["tasks"]), kinds, strict=True):
        task |= {"files_to_touch": [], "depends_on": [], "checks": [], "kind": kind}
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


def _document(root: Path, number: int) -> list[str]:
    (root / f"page-{number}.md").write_text("Prices are in cents.\n")
    return []


def _fix(root: Path, number: int) -> list[str]:
    _edit(root / "prices.py", "cents + 0\n", "max(cents, 0)\n")
    _edit(root / "test_prices.py", more=_test("never_negative", "price_0(-1) == 0"))
    return []


def _change(root: Path, number: int) -> list[str]:
    _edit(root / "prices.py", "cents + 1\n", "cents + 9\n")
    _edit(root / "test_prices.py", "price_1(1) == 2", "price_1(1) == 10")
    return ["--changed-tests", "The fee went up."]
