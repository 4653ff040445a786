"""Whole processes, timed in turn."""

import json
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Hashable, Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import Generic, NamedTuple, TypeVar

Timer = Callable[[], float]
Name = TypeVar("Name", bound=Hashable)


class Run(NamedTuple):
    milliseconds: float
    output: str
    # Known only to `probe`.
    megabytes: float | None = None


def run(command: Sequence[str], root: Path, stdin: str = "", env: Mapping[str, str] | None = None) -> Run:
    started = time.perf_counter()
    done = subprocess.run(command, cwd=root, input=stdin.encode(), env=env, capture_output=True)
    elapsed = time.perf_counter() - started
    if done.returncode:
        raise SystemExit(f"{shlex.join(command)} failed:\n{(done.stdout + done.stderr).decode()}")
    return Run(elapsed * 1000, done.stdout.decode())


def timer(command: Sequence[str], root: Path, stdin: str = "") -> Timer:
    return lambda: run(command, root, stdin).milliseconds


def probe(command: Sequence[str], root: Path, env: Mapping[str, str] | None = None, within: Sequence[str] = ()) -> Run:
    """Measure from a small parent, since a child inherits its parent's peak memory. `within` is not timed."""
    return Run(*json.loads(run([*within, sys.executable, "-I", "-S", __file__, *command], root, env=env).output))


class Times(Generic[Name]):
    def __init__(self, rounds: list[dict[Name, float]]) -> None:
        self._rounds = rounds

    def __getitem__(self, name: Name) -> float:
        return median(times[name] for times in self._rounds)

    def ratio(self, name: Name, to: Name) -> float:
        """Taken within each round. On a machine with fast and slow spells, two medians may each fall in another."""
        return median(times[name] / times[to] for times in self._rounds)


def medians(timers: Mapping[Name, Timer], rounds: int) -> Times[Name]:
    """Interleaved, so that a change in the machine's load falls on all alike. One more round warms up."""
    return Times([{name: timer() for name, timer in timers.items()} for _ in range(rounds + 1)][1:])


def _answer_probe(command: list[str]) -> None:
    import resource

    done = run(command, Path.cwd())
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(json.dumps(done._replace(megabytes=peak / 10**6)))


if __name__ == "__main__":
    _answer_probe(sys.argv[1:])
