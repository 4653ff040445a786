"""Running a shell command under a time limit, with its output in a file and no process left behind."""

import os
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

MAX_LOG_BYTES = 2**30
TAIL_BYTES = 2000
TAIL_LINES = 30
# Windows ignores start_new_session. There, this flag keeps Ctrl-C from reaching a child.
OWN_GROUP: int = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)


class Outcome(NamedTuple):
    exit_code: int
    duration_ms: int
    stopped_because: str | None

    @property
    def failure(self) -> str | None:
        return self.stopped_because or (f"exited with {self.exit_code}" if self.exit_code else None)


class Streams(NamedTuple):
    """A command's input, error file and environment. By default it reads nothing, and its errors go into its log."""

    given: Path | None = None
    errors: Path | None = None
    environment: Mapping[str, str] | None = None
    max_bytes: int = MAX_LOG_BYTES
    # A file that is touched once the command has ended, even if Kyro was killed. Not on Windows.
    end_mark: Path | None = None


_running: set[int] = set()


def run_logged(
    command: str | list[str], folder: Path, log: Path, seconds: float, streams: Streams | None = None
) -> Outcome:
    streams, started = streams or Streams(), time.monotonic()
    with ExitStack() as files:
        outputs = [files.enter_context(path.open("wb")) for path in (log, streams.errors) if path]
        process = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            cwd=folder,
            env=streams.environment,
            stdin=files.enter_context(streams.given.open("rb")) if streams.given else subprocess.DEVNULL,
            stdout=outputs[0],
            stderr=outputs[-1],
            start_new_session=True,
            creationflags=OWN_GROUP,
        )
        with _ending_its_group(process, streams.end_mark):
            stopped_because = _watch(process, [output.fileno() for output in outputs], seconds, streams.max_bytes)
    return Outcome(process.returncode, round((time.monotonic() - started) * 1000), stopped_because)


def _watch(process: subprocess.Popen[bytes], logs: list[int], seconds: float, max_bytes: int) -> str | None:
    deadline = time.monotonic() + seconds
    while True:
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.05)
            return None
        if time.monotonic() > deadline:
            return f"timed out after {seconds:g} s"
        if sum(os.fstat(log).st_size for log in logs) > max_bytes:
            return f"was stopped after printing {max_bytes >> 20} MB"


@contextmanager
def _ending_its_group(process: subprocess.Popen[bytes], end_mark: Path | None) -> Iterator[None]:
    # The guard kills the command's process group when its input closes, which happens even if Kyro is killed.
    guard = None
    if sys.platform != "win32":
        script = f"read _; kill -s KILL -- -{process.pid} 2>/dev/null"
        script += f"; echo 2>/dev/null >{shlex.quote(str(end_mark))}" if end_mark else ""
        guard = subprocess.Popen(script, shell=True, stdin=subprocess.PIPE, start_new_session=True)
    _running.add(process.pid)
    try:
        yield
    finally:
        _running.discard(process.pid)
        if process.poll() is None:
            _kill_tree(process.pid)
        if guard:
            guard.communicate()
        process.wait()


def stop_all() -> None:
    """Kill every running command. Ctrl-C reaches only the main thread, which must stop those of the other threads."""
    for pid in list(_running):
        _kill_tree(pid)


def _kill_tree(pid: int) -> None:
    """Kill a process and its descendants, even those that left its process group. On Windows this is the only way."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        for member in [parent, *parent.children(recursive=True)]:
            with suppress(psutil.Error):
                member.kill()


def ending(log: Path, most_bytes: int) -> str:
    with log.open("rb") as stream:
        stream.seek(max(log.stat().st_size - most_bytes, 0))
        return stream.read(most_bytes).decode(errors="replace")


def tail(log: Path) -> str:
    return "\n".join(ending(log, TAIL_BYTES).strip().splitlines()[-TAIL_LINES:])
