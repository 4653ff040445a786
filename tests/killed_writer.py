"""Run Kyro and kill it just before its Nth step on the file system: python killed_writer.py N VERB..."""

import itertools
import os
import signal
import sys

from kyro.cli.main import run

ON_FILES = ("BufferedWriter.write", "BufferedWriter.flush", "BufferedRandom.write", "fsync")
steps = itertools.count(1)


def step():
    if next(steps) == int(sys.argv[1]):
        os.kill(os.getpid(), signal.SIGKILL)


def on_audit(event, arguments):
    opens_to_write = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if (opens_to_write or event in ("os.rename", "os.remove")) and ".agents" in str(arguments[0]):
        sys.setprofile(on_call)
        step()


def on_call(_frame, event, function):
    """Writing and syncing raise no audit event."""
    if event == "c_call" and function.__qualname__ in ON_FILES:
        step()


sys.addaudithook(on_audit)
sys.exit(run(sys.argv[2:]))
