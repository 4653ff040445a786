"""A scratch project, and Kyro's real command line run inside it."""

import contextlib
import io
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import psutil

from kyro.cli.main import run

ROOT = Path(__file__).parent.parent
KYRO = str(Path(sys.executable).with_name("kyro"))


class Result(NamedTuple):
    code: int
    out: str
    err: str


def task(task_id, **fields):
    return {"id": task_id, "title": f"Do {task_id}", "acceptance_criteria": [f"{task_id} works."], **fields}


def sprint_plan(*tasks, slug="first"):
    return {
        "sprint": {"slug": slug, "title": slug.capitalize(), "objective": f"Deliver the {slug} part."},
        "phases": [{"id": "P1", "title": "Work", "tasks": list(tasks) or [task("T1")]}],
        "definitionOfDone": ["Every task has passed."],
    }


def scope_plan(scope="shop", sprints=("first",), **fields):
    return {
        "scope": scope,
        "title": scope.capitalize(),
        "objective": f"Build the {scope}.",
        "successCriteria": ["It works."],
        "spec": {"requirements": [{"id": "R1", "statement": "It sells things."}]},
        "roadmap": {"sprints": [{"slug": slug, "title": slug.capitalize()} for slug in sprints]},
        **fields,
    }


class Project:
    def __init__(self, root):
        self.root = Path(root)
        self.home = self.root / ".agents" / "kyro"
        self.root.mkdir(parents=True, exist_ok=True)

    def run(self, *words, stdin="", cwd=None):
        """In this process, which is quick. `spawn` is for tests where the process itself matters."""
        out, err, real_stdin = io.StringIO(), io.StringIO(), sys.stdin
        sys.stdin = io.TextIOWrapper(io.BytesIO(stdin.encode()))
        try:
            with contextlib.chdir(cwd or self.root), contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
                code = run([str(word) for word in words])
        finally:
            sys.stdin = real_stdin
        return Result(code, out.getvalue(), err.getvalue())

    def spawn(self, *words, stdin="", cwd=None, env=None):
        done = subprocess.run(
            [KYRO, *map(str, words)],
            input=stdin.encode(),
            cwd=cwd or self.root,
            env={**os.environ, **(env or {})},
            capture_output=True,
        )
        return Result(done.returncode, done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace"))

    def text(self, *words, **options):
        result = self.run(*words, **options)
        assert result.code == 0, result.err
        return result.out

    def ok(self, *words, **options):
        """The `data` of a call that must succeed."""
        result = self.run(*words, "--json", **options)
        assert result.code == 0, result.out + result.err
        return json.loads(result.out)["data"]

    def refused(self, code, *words, **options):
        """The `error` of a call that must be refused with this code and change nothing."""
        before = self.snapshot()
        result = self.run(*words, "--json", **options)
        answer = json.loads(result.out)
        assert not answer["ok"], result.out
        assert (result.code, answer["error"]["code"]) == (1, code), result.out + result.err
        assert answer["error"]["remedy"]
        assert self.snapshot() == before
        return answer["error"]

    def snapshot(self):
        files = (path for path in self.home.rglob("*") if path.is_file())
        return {path: path.read_bytes() for path in files if not {".local", ".cache"} & set(path.parts)}

    def plan(self, *tasks, scope="shop", sprints=("first",), **fields):
        """Start a scope and its first sprint."""
        given = scope_plan(scope, sprints, **fields) | sprint_plan(*tasks, slug=sprints[0])
        return self.ok("plan", "--from", "-", stdin=json.dumps(given))

    def finish(self, task_id, *more):
        self.ok("record-evidence", task_id, "--summary", f"Made {task_id}.", *more)
        return self.ok("review", task_id, "--verdict", "pass")

    def apply(self, *words, **options):
        """Preview a two-step change, then apply it."""
        return self.ok(*words, "--digest", self.ok(*words, **options)["digest"], "--yes", **options)

    def amend(self, kind="--update-active", **given):
        return self.apply("plan", kind, "--from", "-", stdin=json.dumps({"reason": "We learned more.", **given}))

    def route(self, *scope):
        brief = self.ok("next", *scope)
        return brief["nextAction"], brief["nextTaskId"]

    def sprint_file(self, scope="shop"):
        return self.home / "scopes" / scope / "sprint.json"

    def state(self, scope="shop"):
        return json.loads(self.sprint_file(scope).read_bytes())

    def task(self, task_id, scope="shop"):
        return find(self.state(scope), task_id)

    @contextlib.contextmanager
    def editing(self, scope="shop"):
        """Change sprint.json by hand."""
        state = self.state(scope)
        yield state
        self.sprint_file(scope).write_text(json.dumps(state, indent=2), encoding="utf-8")

    def set_result(self, task_id, scope="shop", **found):
        """Put an experiment's result into evidence that awaits its review."""
        with self.editing(scope) as state:
            evidence = find(state, task_id)["evidence"]
            for key in ("why", "reviewBecause"):
                evidence.pop(key, None)
            evidence.update(found)

    def policy(self, **fields):
        self.write(".agents/kyro/policy.json", json.dumps({"policyVersion": 1, **fields}))

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def git(self, *words, check=True):
        done = subprocess.run(["git", *map(str, words)], cwd=self.root, capture_output=True, text=True)
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def commit(self, message="Work"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)


def find(state, task_id):
    sprint = state["activeSprint"]
    tasks = [task for phase in sprint["phases"] for task in phase["tasks"]] + sprint["emergentTasks"]
    return next(task for task in tasks if task["id"] == task_id)


def repository(root):
    """A git repository with one commit and Kyro set up."""
    project = Project(root)
    project.git("init", "-q", "-b", "main")
    project.write("README.md", "A shop.\n")
    project.ok("init")
    project.commit("Start")
    return project


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
