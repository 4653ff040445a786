"""Kyro beside Backlog.md, OpenSpec and Task Master, where `make peers` has installed them."""

import json
import os
import shlex
import shutil
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks import peer_projects as projects
from benchmarks import workload
from benchmarks.bench import INSTALLED, Bench
from benchmarks.tables import Table, at_least
from benchmarks.timing import Run, Times, medians, probe

MODULES = INSTALLED / "peers" / "node_modules"
ROUNDS = 11
NEEDED_GAIN = 2.5
QUIET = {
    "DO_NOT_TRACK": "1",
    "OPENSPEC_TELEMETRY": "0",
    "OPENSPEC_NO_UPDATE_CHECK": "1",
    "TASKMASTER_SKIP_AUTO_UPDATE": "1",
}
ONLY_LOOPBACK = ["unshare", "--net", "--map-root-user", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
OPENSPEC_NOTE = (
    "OpenSpec has no command that picks a task or changes one. "
    "Its nearest are timed: listing the tasks to apply, and making an empty change."
)


class Commands(NamedTuple):
    """`write` marks the task {n} as in progress, and `wrote` looks on disk for the result."""

    read: str
    write: str
    wrote: Callable[[Path, int], bool]


class Peer(NamedTuple):
    name: str
    package: str
    program: str
    build: Callable[[Path, int], None]
    commands: Commands


class Tool(NamedTuple):
    name: str
    program: str
    root: Path
    commands: Commands


KYRO = Commands("next", "start T{n}", projects.kyro_wrote)
BACKLOG = Commands(
    "task list --status 'To Do' --ready --limit 1 --plain",
    "task edit {n} --status 'In Progress'",
    projects.backlog_wrote,
)
OPENSPEC = Commands("instructions apply --change exports --json", "new change report-{n}", projects.openspec_wrote)
TASK_MASTER = Commands("next --format json", "set-status {n} in-progress --format json", projects.task_master_wrote)
PEERS = [
    # Its own binary, which is quicker than the Node script that npm puts in front of it.
    Peer("Backlog.md", "backlog.md", "backlog.md-*/backlog", projects.backlog, BACKLOG),
    Peer("OpenSpec", "@fission-ai/openspec", ".bin/openspec", projects.openspec, OPENSPEC),
    Peer("Task Master", "task-master-ai", ".bin/task-master", projects.task_master, TASK_MASTER),
]


def installed(bench: Bench) -> dict[str, Tool]:
    tools = {}
    for peer in PEERS:
        if program := next(MODULES.glob(peer.program), None):
            root = bench.folder()
            workload.start_repository(root)
            peer.build(root, bench.tasks)
            workload.commit(root)
            version = json.loads((MODULES / peer.package / "package.json").read_bytes())["version"]
            tools[peer.name] = Tool(f"{peer.name} {version}", str(program), root, peer.commands)
    return tools


def isolation() -> list[str]:
    possible = shutil.which("unshare") and subprocess.run([*ONLY_LOOPBACK, "true"], capture_output=True).returncode == 0
    return ONLY_LOOPBACK if possible else []


def compare(bench: Bench, peers: list[Tool], within: list[str], rounds: int) -> list[list[object]]:
    kyro, first = Tool("Kyro", bench.kyro, bench.project(), KYRO), workload.next_task(bench.tasks)
    environment = {"PATH": os.environ["PATH"], "HOME": str(bench.folder()), **QUIET}

    def call(tool: Tool, words: str) -> Run:
        return probe([tool.program, *shlex.split(words)], tool.root, environment, within)

    def read(tool: Tool) -> float:
        done = call(tool, tool.commands.read)
        if workload.task(first)["title"] not in done.output:
            raise SystemExit(f"{tool.name} did not name task {first} as next:\n{done.output}")
        return done.milliseconds

    def write(tool: Tool, numbers: Iterator[int]) -> float:
        n = next(numbers)
        done = call(tool, tool.commands.write.format(n=n))
        if not tool.commands.wrote(tool.root, n):
            raise SystemExit(f"{tool.name} did not write task {n}:\n{done.output}")
        return done.milliseconds

    tools = [kyro, *peers]
    reads = medians({tool: partial(read, tool) for tool in tools}, rounds)
    writes = medians({tool: partial(write, tool, iter(ready_tasks(bench.tasks))) for tool in tools}, rounds)
    return [
        *rows("What is next", {tool: tool.commands.read for tool in tools}, reads, kyro),
        *rows("One write", {tool: tool.commands.write.format(n="N") for tool in tools}, writes, kyro),
    ]


def ready_tasks(size: int) -> list[int]:
    return [n for n, task, done in projects.tasks(size) if not done and not task["depends_on"]]


def rows(case: str, commands: dict[Tool, str], times: Times[Tool], kyro: Tool) -> Iterator[list[object]]:
    for tool in commands:
        gain = times.ratio(tool, kyro)
        judged = ["", ""] if tool is kyro else [gain, at_least(NEEDED_GAIN, gain)]
        yield [case, tool.name, f"`{commands[tool]}`", times[tool], *judged]


def measure(bench: Bench) -> list[Table | str]:
    peers, within = installed(bench), isolation()
    absent = [peer.name for peer in PEERS if peer.name not in peers]
    notes = [f"Skipped, since `make peers` has not installed it: {name}." for name in absent]
    if not peers:
        return notes
    if "OpenSpec" in peers:
        notes.append(OPENSPEC_NOTE)
    rounds = min(bench.rounds(ROUNDS), len(ready_tasks(bench.tasks)) - 1)
    network = "with only loopback" if within else "with the network, since no namespace could be made"
    head = ["Case", "Tool", "Command", "Median ms", "Times Kyro's", "Budget"]
    compared = compare(bench, list(peers.values()), within, rounds)
    return [Table(f"{bench.tasks} tasks, {rounds} rounds, {network}.", head, compared), *notes]
