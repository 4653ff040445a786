"""The everyday verbs with ten times the tasks, a long history, and many scopes, each against the usual workload."""

from pathlib import Path
from typing import NamedTuple

from benchmarks import workload
from benchmarks.bench import Bench
from benchmarks.cases import VERBS, Case
from benchmarks.tables import Table, at_most
from benchmarks.timing import medians

ROUNDS = 21
MANY = 100
# Cost may grow as fast as the state does, and no faster.
TENFOLD_BUDGET = 10
# "No slower", with room for the noise in a median of few rounds.
SAME_BUDGET = 1.2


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
    return [compare(bench, plain, [large, old, wide], rounds)]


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
