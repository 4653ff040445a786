"""`kyro run` on eight independent tasks: what --jobs 4 gains when workers wait, and Kyro's own time for a task."""

from benchmarks import workload
from benchmarks.bench import Bench
from benchmarks.tables import Table
from benchmarks.timing import run

TASKS = 8
WAIT_SECONDS = 3
WORKER = """sleep {seconds}
if [ "$KYRO_ROLE" = checker ]; then echo '{{"findings": [], "met": [1]}}'
else touch "$KYRO_TASK.txt"; echo '{{"status": "done", "summary": "Made."}}'; fi"""


def plan(count: int = TASKS) -> dict[str, object]:
    names = [f"T{number}" for number in range(1, count + 1)]
    tasks = [
        {"id": n, "title": f"Make {n}", "acceptance_criteria": [f"{n}.txt exists."], "checks": [f"test -f {n}.txt"]}
        for n in names
    ]
    return {
        "scope": "bench",
        "title": "Bench",
        "objective": "Measure.",
        "successCriteria": ["Measured."],
        "sprint": {"slug": "only", "title": "Only", "objective": "Measure."},
        "phases": [{"id": "P1", "title": "Work", "tasks": tasks}],
        "definitionOfDone": ["All pass."],
    }


def seconds(bench: Bench, jobs: int, wait: int) -> float:
    root = bench.folder()
    workload.start_repository(root)
    workload.kyro(root, "init")
    workload.commit(root)
    workload.submit(root, plan())
    command = [bench.kyro, "run", "--jobs", str(jobs), "--command", WORKER.format(seconds=wait)]
    return run(command, root).milliseconds / 1000


def measure(bench: Bench) -> list[Table]:
    """One run of each, since they are long and mostly waiting."""
    alone, together = (seconds(bench, jobs, WAIT_SECONDS) for jobs in (1, 4))
    own = [f"{seconds(bench, jobs, 0) / TASKS:.2f}" for jobs in (1, 4)]
    gain = alone / together
    rows = [
        [f"Each worker waits {WAIT_SECONDS} s", alone, together, gain],
        ["Workers answer at once: Kyro's time a task", *own, ""],
    ]
    caption = f"`kyro run` on {TASKS} independent tasks, in seconds, one run of each."
    return [Table(caption, ["Case", "`--jobs 1`", "`--jobs 4`", "Gain"], rows)]
