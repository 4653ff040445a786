"""Hooks, reads and writes on the usual workload, as multiples of a bare Python start."""

from benchmarks import workload
from benchmarks.bench import Bench
from benchmarks.cases import HOOKS, IN_A_FRESH_CLONE, VERBS
from benchmarks.tables import Table, at_most
from benchmarks.timing import medians
from kyro.store.workspace import Workspace

ROUNDS = 21
BARE = "`python -c pass`"


def measure(bench: Bench) -> list[Table]:
    root, clone, rounds = bench.project(), bench.folder(), bench.rounds(ROUNDS)
    workload.git(root, "clone", "-q", ".", str(clone))
    size = Workspace(root).sprint_file(workload.SCOPE).stat().st_size
    places = [(case, root) for case in HOOKS + VERBS] + [(case, clone) for case in IN_A_FRESH_CLONE]
    timers = {case.name: case.timer(bench.kyro, place, workload.next_task(bench.tasks)) for case, place in places}
    times = medians({BARE: bench.bare_start, **timers}, rounds)
    rows = [[BARE, times[BARE], 1.0, ""]]
    for case, _ in places:
        ratio = times.ratio(case.name, BARE)
        budget = at_most(case.budget, ratio) if case.budget else ""
        rows.append([case.name, times[case.name], ratio, budget])
    caption = f"{bench.tasks} tasks, {size // 1000} kB of state, {rounds} rounds."
    return [Table(caption, ["Case", "Median ms", "Ratio", "Budget"], rows)]
