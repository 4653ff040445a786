"""`kyro run` on eight independent tasks: what --jobs 4 gains when workers wait, and Kyro's own time for a task."""

import json
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks import workload
from benchmarks.__main__ import KYRO, milliseconds

TASKS = 8
WAIT_SECONDS = 3
ROUNDS = 3
NEEDED_GAIN = 3
WORKER = """sleep {seconds}
if [ "$KYRO_ROLE" = checker ]; then echo '{{"findings": [], "met": [1]}}'
else touch "$KYRO_TASK.txt"; echo '{{"status": "done", "summary": "Made."}}'; fi"""


def plan() -> dict[str, object]:
    names = [f"T{number}" for number in range(1, TASKS + 1)]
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


def seconds(jobs: int, wait: int) -> float:
    with tempfile.TemporaryDirectory(prefix="kyro-bench-") as scratch:
        root, source = Path(scratch, "project"), Path(scratch, "plan.json")
        root.mkdir()
        source.write_text(json.dumps(plan()))
        workload.git(root, "init", "-q")
        workload.git(root, "config", "user.name", "Benchmark")
        workload.git(root, "config", "user.email", "benchmark@example.invalid")
        workload.git(root, "commit", "-qm", "Start", "--allow-empty")
        workload.kyro(root, "init")
        workload.kyro(root, "plan", "--from", str(source))
        return milliseconds([KYRO, "run", "--jobs", str(jobs), "--command", WORKER.format(seconds=wait)], root) / 1000


def main() -> int:
    cases = [(jobs, wait) for wait in (0, WAIT_SECONDS) for jobs in (1, 4)]
    samples = [{case: seconds(*case) for case in cases} for _ in range(ROUNDS)]
    took = {case: median(sample[case] for sample in samples) for case in cases}
    gain = took[1, WAIT_SECONDS] / took[4, WAIT_SECONDS]
    print(f"| {TASKS} independent tasks | `--jobs 1` | `--jobs 4` |\n|---|---|---|")
    print(f"| Each worker waits {WAIT_SECONDS} s | {took[1, WAIT_SECONDS]:.1f} s | {took[4, WAIT_SECONDS]:.1f} s |")
    print(f"| Workers answer at once: Kyro's time a task | {took[1, 0] / TASKS:.2f} s | {took[4, 0] / TASKS:.2f} s |")
    print(f"\n{gain:.1f} times sooner with four jobs; {NEEDED_GAIN} is needed.")
    return 0 if gain >= NEEDED_GAIN else 1


if __name__ == "__main__":
    sys.exit(main())
