"""`record-evidence` and `kyro run` in a very large repository, and what its snapshots keep on disk."""

import itertools
import os
import time
from pathlib import Path

from benchmarks import unattended, workload
from benchmarks.bench import Bench
from benchmarks.tables import Table, at_most
from benchmarks.timing import Timer, medians, run, timer

ROUNDS = 11
FILES = 100_000
FILES_IN_A_FOLDER = 100
CHANGED = 10
TASKS_RUN = 3
# How many runs of `git status` the size of the repository may add.
STATUS_BUDGET = 5
LARGE_FILE_MB = 200
DISK_BUDGET_MB = 1


def measure(bench: Bench) -> list[Table]:
    rounds = bench.rounds(ROUNDS)
    small, large = (build(bench.folder(), files, rounds + 2) for files in (FILES_IN_A_FOLDER, FILES))
    timers = {"small": recording(bench, small), "large": recording(bench, large)}
    times = medians(timers | {"status": timer(["git", "status"], large)}, rounds)
    added = (times["large"] - times["small"]) / times["status"]
    head = ["`git status` ms", "Small repository ms", "Large repository ms", "Added, in `git status`", "Budget"]
    row = [times["status"], times["small"], times["large"], added, at_most(STATUS_BUDGET, added)]
    caption = f"`record-evidence` with {CHANGED} of {FILES} files changed, {rounds} rounds."
    kept = disk(bench, small, f"T{rounds + 2}")
    return [Table(caption, head, [row]), kept, unattended_tasks(bench)]


def unattended_tasks(bench: Bench) -> Table:
    """If a task's cost grows as `git status` does, the last column stays level as the repository grows."""
    rows, least = [], 0.0
    for files in (FILES_IN_A_FOLDER, FILES // 10, FILES):
        root = populate(bench.folder(), files)
        workload.submit(root, unattended.plan(TASKS_RUN))
        command = [bench.kyro, "run", "--command", unattended.WORKER.format(seconds=0)]
        task = run(command, root).milliseconds / TASKS_RUN
        status, least = medians({"status": timer(["git", "status"], root)}, ROUNDS)["status"], least or task
        rows.append([files, status, task, (task - least) / status if task > least else ""])
    caption = f"`kyro run` on {TASKS_RUN} tasks whose workers answer at once, one run of each."
    return Table(caption, ["Files", "`git status` ms", "A task, ms", "Added, in `git status`"], rows)


def populate(root: Path, files: int) -> Path:
    for n in range(files):
        file = source(root, n)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"VALUE = {n}\n")
        # git reads a file again on every call if it is as new as the index, which real files are not for long.
        os.utime(file, (time.time() - 60,) * 2)
    (root / ".gitignore").write_text("*.log\n")
    workload.start_repository(root)
    workload.kyro(root, "init")
    workload.commit(root)
    return root


def build(root: Path, files: int, tasks: int) -> Path:
    populate(root, files)
    plan = workload.plan(tasks)
    for task in (task for phase in plan["phases"] for task in phase["tasks"]):
        task |= {"files_to_touch": [], "depends_on": []}
    workload.submit(root, plan)
    return root


def source(root: Path, n: int) -> Path:
    return root / "src" / f"part_{n // FILES_IN_A_FOLDER}" / f"module_{n}.py"


def record(bench: Bench, root: Path, task: str) -> float:
    return run([bench.kyro, "record-evidence", task, "--summary", "Changed the values."], root).milliseconds


def recording(bench: Bench, root: Path) -> Timer:
    numbers = itertools.count(1)

    def one_task() -> float:
        number = next(numbers)
        for n in range(CHANGED):
            source(root, n).write_text(f"VALUE = 'task {number}'\n")
        return record(bench, root, f"T{number}")

    return one_task


def disk(bench: Bench, root: Path, task: str) -> Table:
    for _ in range(3):
        for name in ("ignored.log", "model.bin"):
            (root / name).write_bytes(os.urandom(LARGE_FILE_MB * 10**6))
        record(bench, root, task)
    kept = sum(file.stat().st_size for file in root.glob(".agents/kyro/.local/snapshots/**/*")) / 10**6
    caption = f"After three records, each with a new ignored file and a new binary file of {LARGE_FILE_MB} MB."
    return Table(caption, ["Snapshots, MB", "Budget"], [[kept, at_most(DISK_BUDGET_MB, kept)]])
