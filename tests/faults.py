"""Faults to run Kyro under. Each harms only a forked child, which starts with everything imported."""

import ctypes
import gc
import itertools
import os
import pickle
import random
import signal
import sys
import time
import traceback
import warnings
from pathlib import Path

import pytest

needs_fork = pytest.mark.skipif(sys.platform != "linux", reason="needs fork, rlimits and mount namespaces")

KILLED = "killed"
CPU_SECONDS, WALL_SECONDS = 10, 120
CHANGES = ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod", "os.truncate")
CLONE_NEWNS, MS_RDONLY, MS_REMOUNT, MS_BIND, MS_REC, MS_PRIVATE = 0x20000, 1, 32, 4096, 16384, 1 << 18


def start(work):
    """Run `work` in a child. Returns a function that waits for its result, or KILLED."""
    reading, writing = os.pipe()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()
    if not child:
        _serve(work, writing)
    os.close(writing)

    def result():
        with os.fdopen(reading, "rb") as pipe:
            sent = pipe.read()
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status == -signal.SIGKILL:
            return KILLED
        assert status == 0, f"the child hung, spun or crashed: {status}"
        failure, value = pickle.loads(sent)
        if failure == pytest.skip.Exception.__name__:
            pytest.skip(value)
        assert not failure, value
        return value

    return result


def _serve(work, pipe):
    """The limits are no measure of speed. They turn a hang into a failure."""
    import resource

    try:
        gc.disable()
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(WALL_SECONDS)
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS + 5))
        try:
            outcome = (None, work())
        except BaseException as error:
            outcome = (type(error).__name__, traceback.format_exc())
        with os.fdopen(pipe, "wb") as stream:
            pickle.dump(outcome, stream)
    finally:
        os._exit(0)


def in_child(work):
    return start(work)()


def repeatable():
    """The same change gives the same bytes."""
    time.time_ns = lambda: 4_000_000_000 * 10**9
    os.urandom = random.Random(0).randbytes


def die_at_step(fatal):
    """A step is just before each change to the file system, and just after a file is opened, and so emptied."""
    steps = itertools.count(1)

    def step(*_):
        sys.setprofile(None)
        if next(steps) == fatal:
            os.kill(os.getpid(), signal.SIGKILL)

    def on_audit(event, arguments):
        if event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR) and not isinstance(arguments[0], int):
            step()
            sys.setprofile(lambda _frame, kind, _function: kind == "c_call" and step())
        elif event in CHANGES and not (event == "os.mkdir" and Path(arguments[0]).exists()):
            step()

    sys.dont_write_bytecode = True
    sys.addaudithook(on_audit)


def limit(name, most):
    import resource

    resource.setrlimit(getattr(resource, name), (most, most))


def cap_memory(megabytes):
    """This much more than the process has now."""
    pages = int(Path("/proc/self/statm").read_text().split()[0])
    limit("RLIMIT_AS", pages * os.sysconf("SC_PAGE_SIZE") + megabytes * 2**20)


def _mount(source, target, kind, flags, options=None):
    if ctypes.CDLL(None).mount(source, os.fsencode(target), kind, ctypes.c_ulong(flags), options):
        pytest.skip("this user cannot mount")


def _own_mounts():
    if ctypes.CDLL(None).unshare(CLONE_NEWNS):
        pytest.skip("this user cannot have a mount namespace")
    _mount(None, "/", None, MS_REC | MS_PRIVATE)


def mount_small_disk(folder, kilobytes):
    _own_mounts()
    _mount(b"tmpfs", folder, b"tmpfs", 0, f"size={kilobytes}k".encode())


def make_read_only(folder):
    if os.geteuid():
        for path in (folder, *folder.rglob("*")):
            path.chmod(path.stat().st_mode & ~0o222)
        return
    _own_mounts()  # Permissions do not bind root.
    _mount(os.fsencode(folder), folder, None, MS_BIND)
    _mount(None, folder, None, MS_BIND | MS_REMOUNT | MS_RDONLY)


def files_in(folder):
    found = {}
    for parent, _, names in os.walk(folder):
        for name in names:
            with open(path := f"{parent}/{name}", "rb") as stream:  # noqa: PTH123 (pathlib triples the time)
                found[path] = stream.read()
    return found


def put_back(folder, files):
    present = files_in(folder)
    for path in present.keys() - files.keys():
        Path(path).unlink()
    for parent, _, _ in os.walk(folder, topdown=False):
        if not os.listdir(parent):  # noqa: PTH208
            Path(parent).rmdir()
    for path, content in files.items():
        if present.get(path) != content:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            # An undo image may be another name of the state file, which must not be written through it.
            Path(path).unlink(missing_ok=True)
            Path(path).write_bytes(content)
