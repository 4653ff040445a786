"""The everyday verbs with ten times the tasks, a long history, and many scopes, each against the usual workload."""

from pathlib import Path
from typing import NamedTuple

from benchmarks import workload
from benchmarks.bench import Bench
from benchmarks.cases import RECORD, REVIEW, VERBS, Case
from benchmarks.tables import Table, at_most
from benchmarks.timing import medians, probe, timer

# Some tenfold ratios lie within a tenth of their budget, which fewer rounds cannot tell apart.
ROUNDS = 41
MANY = 100
TENFOLD_BUDGET = 2
# "No slower", with room for the noise in a median of few rounds.
SAME_BUDGET = 1.2
MEMORY_BUDGET_MB = 100
DOCTOR_BUDGET = 40
OTHER_WORK = {
    "edits existing files": {"edits": True},
    "commits nothing": {"commits": False},
    "edits existing files and commits nothing": {"edits": True, "commits": False},
}


class Variant(NamedTuple):
    name: str
    root: Path
    tasks: int
    budget: float = SAME_BUDGET


def measure(bench: Bench) -> list[Table]:
    tasks, rounds = bench.tasks, bench.rounds(ROUNDS)
    plain = Variant(f"{tasks} tasks", bench.project(), tasks)
    large = Variant(f"{tasks * 10} tasks", workload.build(bench.folder(), tasks * 10), tasks * 10, TENFOLD_BUDGET)
    old = Variant(f"{MANY} closed sprints", workload.build(bench.folder(), tasks, closed_sprints=MANY), tasks)
    wide = Variant(f"{MANY} scopes", workload.build(bench.folder(), tasks, scopes=MANY), tasks)
    times = compare(bench, plain, [large, old, wide], rounds)
    peaks = memory(bench, large, workload.next_task(large.tasks) + rounds + 1)
    return [times, other_work(bench, rounds), peaks, doctor(bench, old, rounds)]


def compare(bench: Bench, plain: Variant, variants: list[Variant], rounds: int) -> Table:
    timers = {
        (case.name, variant): case.timer(bench.kyro, variant.root, workload.next_task(variant.tasks))
        for case in VERBS
        for variant in (plain, *variants)
    }
    times = medians(timers, rounds)

    def row(case: Case, variant: Variant) -> list[object]:
        usual, this = (case.name, plain), (case.name, variant)
        ratio = times.ratio(this, usual)
        return [variant.name, case.name, times[usual], times[this], f"{ratio:.2f}", at_most(variant.budget, ratio)]

    rows = [row(case, variant) for variant in variants for case in VERBS]
    caption = f"Against the plain case of {plain.name}, {rounds} rounds."
    return Table(caption, ["Project", "Case", "Plain ms", "Median ms", "Ratio", "Budget"], rows)


def other_work(bench: Bench, rounds: int) -> Table:
    """`record-evidence` is the one everyday verb whose cost depends on what git holds."""
    sizes = small, large = bench.tasks, bench.tasks * 10
    roots = {
        (work, size): workload.build(bench.folder(), size, **options)
        for work, options in OTHER_WORK.items()
        for size in sizes
    }
    timers = {
        (case.name, work, size): case.timer(bench.kyro, root, workload.next_task(size))
        for case in (RECORD, REVIEW)
        for (work, size), root in roots.items()
    }
    times = medians(timers, rounds)

    def row(work: str) -> list[object]:
        few, many = (RECORD.name, work, small), (RECORD.name, work, large)
        ratio = times.ratio(many, few)
        return [work, times[few], times[many], f"{ratio:.2f}", at_most(TENFOLD_BUDGET, ratio)]

    head = ["The sprint", f"{small} tasks, ms", f"{large} tasks, ms", "Ratio", "Budget"]
    return Table(f"`{RECORD.name}` on other kinds of work, {rounds} rounds.", head, [*map(row, OTHER_WORK)])


def memory(bench: Bench, variant: Variant, task: int) -> Table:
    peaks = {case.name: probe(case.prepare(bench.kyro, variant.root, task), variant.root).megabytes for case in VERBS}
    rows = [[name, peak, at_most(MEMORY_BUDGET_MB, peak)] for name, peak in peaks.items()]
    return Table(f"Peak resident memory at {variant.name}.", ["Case", "MB", "Budget"], rows)


def doctor(bench: Bench, variant: Variant, rounds: int) -> Table:
    audit = timer([bench.kyro, "doctor", "--artifacts"], variant.root)
    times = medians({"bare": bench.bare_start, "doctor": audit}, rounds)
    ratio = times.ratio("doctor", "bare")
    row = ["doctor --artifacts", times["doctor"], ratio, at_most(DOCTOR_BUDGET, ratio)]
    return Table(f"With {variant.name}, {rounds} rounds.", ["Case", "Median ms", "Bare starts", "Budget"], [row])
