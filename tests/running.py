"""Driving `kyro run` with the scripted worker."""

import json
import shlex
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support import KYRO, task

BOTH_WAYS = pytest.mark.parametrize("jobs", ["1", "2"], ids=["in place", "in worktrees"])
REJECT = {"say": {"findings": [{"severity": "critical", "detail": "It rounds twice."}], "met": [1]}}
SETTLE_CONFLICTS = r"sed -i '/^[<=>]\{7\}/d'"


def job(name, **fields):
    return task(name, **{"checks": [f"test -f {name}.txt"], "files_to_touch": [f"{name}.txt"], **fields})


def wait_for(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    raise AssertionError("it never happened")


def wait_until_workers_are_gone(project):
    """After a kill. File times are coarse, so this also waits for their clock to move on."""
    folder = project.home / ".local/run"
    mark, probe = folder / "last-worker-ended", folder / "probe"
    wait_for(lambda: mark.exists() and mark.stat().st_mtime >= (folder / "journal.json").stat().st_mtime)
    wait_for(lambda: probe.touch() or probe.stat().st_mtime > mark.stat().st_mtime)


def hook(project, name, script):
    project.write(f".git/hooks/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)


def until(file):
    """A shell command that waits for the file, and fails if it does not come."""
    return f"for i in $(seq 600); do test -e {file} && break; sleep 0.05; done; test -e {file}"


class Crew:
    def __init__(self, project, folder):
        self.project, self.folder = project, folder
        folder.mkdir()
        self.flags = [
            "--command",
            shlex.join([sys.executable, str(Path(__file__).with_name("worker.py")), str(folder)]),
        ]
        self.script({})

    def script(self, turns):
        (self.folder / "script.json").write_text(json.dumps(turns))

    def run(self, *flags, code=0):
        result = self.project.run("run", *self.flags, *flags, "--json")
        assert result.code == code, result.out + result.err
        answer = json.loads(result.out)
        return answer.get("data") or answer["error"]

    def start(self, *flags):
        words = [KYRO, "run", *self.flags, *flags]
        return subprocess.Popen(words, cwd=self.project.root, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def briefs(self, who):
        return [path.read_text(encoding="utf-8") for path in sorted(self.folder.glob(f"{who}.*.brief"))]

    def subjects(self):
        return self.project.git("log", "--format=%s", "--reverse", "--grep=Kyro-Task").splitlines()

    def assert_tidy(self):
        changed = self.project.git("status", "--porcelain", "--", ".", ":!.agents")
        assert (changed, len(self.project.git("worktree", "list").splitlines())) == ("", 1)
        self.project.ok("doctor", "--artifacts")
