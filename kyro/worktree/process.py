"""Running a shell command under a time limit, with its output in a file and no process left behind."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

MAX_LOG_BYTES = 2**30
TAIL_BYTES = 2000
TAIL_LINES = 30


class Outcome(NamedTuple):
    exit_code: int
    duration_ms: int
    stopped_because: str | None

    @property
    def failure(self) -> str | None:
        return self.stopped_because or (f"exited with {self.exit_code}" if self.exit_code else None)


def run_logged(command: str, folder: Path, log: Path, seconds: float) -> Outcome:
    started = time.monotonic()
    with log.open("wb") as output:
        process = subprocess.Popen(
            command,
            shell=True,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        with _ending_its_group(process):
            stopped_because = _watch(process, output.fileno(), started + seconds, seconds)
    return Outcome(process.returncode, round((time.monotonic() - started) * 1000), stopped_because)


def _watch(process: subprocess.Popen[bytes], log: int, deadline: float, seconds: float) -> str | None:
    while True:
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.05)
            return None
        if time.monotonic() > deadline:
            return f"timed out after {seconds:g} s"
        if os.fstat(log).st_size > MAX_LOG_BYTES:
            return f"was stopped after printing {MAX_LOG_BYTES >> 30} GB"


@contextmanager
def _ending_its_group(process: subprocess.Popen[bytes]) -> Iterator[None]:
    # The guard kills the command's process group when its input closes, which happens even if Kyro is killed.
    guard = None
    if sys.platform != "win32":
        script = f"read _; kill -s KILL -- -{process.pid} 2>/dev/null"
        guard = subprocess.Popen(script, shell=True, stdin=subprocess.PIPE, start_new_session=True)
    try:
        yield
    finally:
        if process.poll() is None:
            _kill_tree(process.pid)
        if guard:
            guard.communicate()
        process.wait()


def _kill_tree(pid: int) -> None:
    """This also reaches children that left the process group, and is the only way on Windows."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        for member in [parent, *parent.children(recursive=True)]:
            with suppress(psutil.Error):
                member.kill()


def tail(log: Path) -> str:
    with log.open("rb") as stream:
        stream.seek(max(log.stat().st_size - TAIL_BYTES, 0))
        return "\n".join(stream.read(TAIL_BYTES).decode(errors="replace").strip().splitlines()[-TAIL_LINES:])
