"""Workspaces that the release left behind: making them, packing each into one JSON file, and unpacking it.

A packed workspace has git's history as a `fast-export` stream, and every file that differs from the last commit.
Text is a list of lines, so it can be read in a diff and no line-ending setting can alter it.
"""

import base64
import json
import os
import shlex
import subprocess
import sys
import textwrap
import time
import zlib
from contextlib import contextmanager

from tests.release.inputs import WORKER, checked, scope, sprint, task
from tests.running import wait_for
from tests.support import KYRO, Project

# Stand-ins for the paths of the machine.
ROOT, PYTHON = "<root>", "<python>"


def leave_in_mid_sprint(project):
    def plan(given):
        project.ok("plan", "--from", "-", stdin=json.dumps(given))

    def work(name, file):
        project.write(file, f"The work of {name}.\n")
        project.ok("record-evidence", name, "--summary", f"Made {file}.")

    project.ok("check", "add", "readme", "--run", "test -f README.md", "--yes")
    plan(scope(sprints=("first", "second")) | sprint(checked("T1", "stock.txt")))
    work("T1", "stock.txt")
    project.ok("review", "T1", "--verdict", "pass")
    project.ok("rule", "add", "--rule", "Prices are whole cents.", "--id", "cents")
    project.ok("decision", "add", "--decision", "One currency", "--rationale", "One country")
    reasons = ("--context", "Few items", "--decision", "Files", "--consequence", "Simple", "--alternative", "SQL")
    project.ok("adr", "add", "--title", "Keep the stock in files", *reasons)
    project.ok("debt", "add", "--title", "No index")
    project.ok("close-sprint", "--summary", "The stock is listed.", "--yes")
    project.commit("List the stock")

    project.write("notes.txt", "Uncommitted since before the sprint.\n")
    plan(sprint(checked("T1", "cart.txt"), task("T2"), checked("T3", "receipt.txt"), slug="second"))
    work("T1", "cart.txt")
    project.ok("review", "T1", "--verdict", "pass")
    work("T2", "till.txt")
    project.ok("start", "T3")
    project.git("add", ".agents", "cart.txt", "till.txt")
    project.git("commit", "-q", "-m", "Add the cart and the till")

    start_the_receipt(project)
    project.ok("config", "set", "run.jobs", "3")
    # Seen three times, a learning never lapses.
    for _ in range(3):
        project.ok("learn", "add", "Round once, at the total.")
    project.ok("learn", "add", "Print the date.", "--path", "receipt.txt")
    project.ok("debt", "add", "--title", "No refunds")
    project.ok("recall", "stock")


def start_the_receipt(project):
    """T3's work: the file that it planned, and one that it did not."""
    project.write("receipt.txt", "Half of T3.\n")
    project.write("README.md", "A shop, with receipts.\n")


def kill_a_run(project):
    """T1 is committed, T2's implementer is at work, and T3 has not begun."""
    project.ok("plan", "--from", "-", stdin=json.dumps(scope() | sprint(*map(checked, ("T1", "T2", "T3")))))
    with stalled_run(project, "T2", project.root / "draft.txt"):
        pass


@contextmanager
def stalled_run(project, task_id, file):
    """A run whose worker writes the file and then hangs on this task. Leaving the block kills the run."""
    stalling = f'if [ "$KYRO_TASK" = {task_id} ]; then echo half > {shlex.quote(str(file))}; sleep 30; fi\n{WORKER}'
    with subprocess.Popen([KYRO, "run", "--command", stalling], cwd=project.root, stderr=subprocess.DEVNULL) as run:
        try:
            wait_for(lambda: file.exists() and file.read_text())
            yield
        finally:
            run.kill()


MAKERS = {"mid_sprint": leave_in_mid_sprint, "killed_run": kill_a_run}


def pack(project):
    def portable(text):
        return text.replace(str(project.root), ROOT).replace(sys.executable, PYTHON)

    def packed(content):
        try:
            return portable(content.decode()).splitlines(keepends=True)
        except UnicodeDecodeError:
            return {"deflated": textwrap.wrap(base64.b64encode(zlib.compress(content)).decode(), 100)}

    assert not project.git("diff", "--cached", "--name-only"), "the index is not packed"
    history = subprocess.run(["git", "fast-export", "--all"], cwd=project.root, capture_output=True, check=True)
    names = sorted(project.git("ls-files", "--modified", "--others").splitlines())
    return {
        "head": project.git("rev-parse", "HEAD"),
        "mergeDriver": portable(project.git("config", "merge.kyro.driver")),
        "history": history.stdout.decode().splitlines(keepends=True),
        "files": {name: packed((project.root / name).read_bytes()) for name in names},
    }


def unpack(packed, root):
    project = Project(root)
    project.git("init", "-q", "-b", "main")
    subprocess.run(["git", "fast-import", "--quiet"], input="".join(packed["history"]).encode(), cwd=root, check=True)
    project.git("reset", "-q", "--hard")
    assert project.git("rev-parse", "HEAD") == packed["head"]
    project.git("config", "merge.kyro.driver", packed["mergeDriver"].replace(PYTHON, sys.executable))
    # A run takes a file that is newer than its journal for the user's.
    left_at = time.time() - 3600
    for name, content in packed["files"].items():
        if isinstance(content, dict):
            path = project.write(name, zlib.decompress(base64.b64decode("".join(content["deflated"]))))
        else:
            path = project.write(name, "".join(content).replace(ROOT, str(root)))
        os.utime(path, (left_at, left_at))
    return project


def clone(project, root):
    project.git("clone", "-q", ".", root)
    return Project(root)
