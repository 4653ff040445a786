"""What the parts of one run share: its options, its memory, its tally, and the reason that it is stopping."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from typing import Literal, NamedTuple

from kyro.app.session import Answer, Session
from kyro.autopilot.journal import Journal
from kyro.autopilot.progress import Progress
from kyro.domain.model import Json, State, Task
from kyro.domain.sprint.rounds import Kind, Round
from kyro.domain.sprint.tasks import find_task
from kyro.hosts.runners.runner import Runner
from kyro.store import state_backup
from kyro.store.load import load_state
from kyro.store.transaction import transaction

Reason = Literal["done", "gate", "blocked", "limit", "host", "error", "interrupted"]


class Halt(Exception):
    """The run ends here. At a gate, `details` is what the person is asked to judge."""

    def __init__(self, reason: Reason, message: str, remedy: str, gate: str | None = None, details: str = "") -> None:
        super().__init__(message)
        self.reason, self.message, self.remedy, self.gate, self.details = reason, message, remedy, gate, details


class Failed(Exception):
    """A round of work on a task has failed."""

    def __init__(self, kind: Kind, failure: str, diff: str | None = None) -> None:
        super().__init__(failure)
        self.round: Round = {"kind": kind, "failure": failure, "diff": diff}


class WorkerFailed(Exception):
    pass


class Assignment(NamedTuple):
    runner: Runner
    model: str | None
    command: str | None


class Options(NamedTuple):
    assignment: Callable[[str], Assignment]
    approved: frozenset[str]
    qa: bool
    jobs: int
    setup: str | None
    worker_seconds: int
    max_steps: int
    max_cost: float | None
    subject: str


class Run:
    def __init__(self, session: Session, scope: str, options: Options, journal: Journal, run_lock: ExitStack) -> None:
        self.session = session._replace(scope=scope, surface="run")
        self.workspace, self.root, self.scope = session.workspace, session.workspace.root, scope
        self.options, self.journal = options, journal
        self.halt: Halt | None = None
        # Held by whoever has uncommitted work in the tree where the run started.
        self.main_tree = threading.Lock()
        # git reads the list of worktrees to add one, or a branch, and fails on an entry that is half made.
        self.worktree_list = threading.Lock()
        # Held for a write to the state by a task that does not hold `main_tree`, and for the whole of a commit.
        self.writing = threading.RLock()
        self.run_lock = run_lock
        self.tally_lock = threading.Lock()
        self.steps = 0
        self.progress = Progress(self.workspace, scope)
        # A project check's result with no work in the tree, by tree, commit and command.
        self.results_before_work: dict[tuple[str, str, str], Json] = {}
        self.passed: list[Json] = []
        self.blocked: list[Json] = []
        self.closed: list[Json] = []
        self.failed_audits = 0
        self.warnings: list[str] = []

    def say(self, line: str) -> None:
        self.session.show(line)

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)

    def stop(self, halt: Halt) -> None:
        """The first reason stands, since the later ones follow from it."""
        self.halt = self.halt or halt

    def require_not_stopping(self) -> None:
        if self.halt:
            raise self.halt

    def require_not_interrupted(self) -> None:
        """A process that Ctrl-C stopped has not failed."""
        if self.halt and self.halt.reason == "interrupted":
            raise self.halt

    def state(self) -> State:
        """As verbs left it, whatever a worker has just done to the file."""
        with self.writing, transaction(self.workspace, dry_run=False):
            self.restore_state()
            return load_state(self.workspace, self.scope)

    def restore_state(self, held: state_backup.Copies | None = None) -> None:
        """Call this under the writer lock. `git clean -x` removes the run's own files, and `held` replaces them."""
        workspace = self.workspace
        if not state_backup.is_held(workspace):
            if held:
                state_backup.keep(workspace, held)
            else:
                state_backup.take(workspace)
            # A lock on a file that was removed keeps no other process out.
            self.run_lock.close()
            self.run_lock.enter_context(state_backup.only_run(workspace, wait=0.5))
            self.journal.save()
        for warning in state_backup.restore(workspace):
            self.warn(warning)

    def task(self, task_id: str) -> Task:
        return find_task(self.state(), task_id)

    def acting(self, command: str, role: str | None = None) -> Session:
        """The session for an ordinary verb, in the name of a role's worker."""
        actor = f"{role} ({self.options.assignment(role).runner.name})" if role else "kyro run"
        return self.session._replace(command=command, actor=actor, prompt=None)

    def noted(self, answer: Answer, task_id: str | None = None) -> Json:
        for warning in answer.data["warnings"]:
            self.warn(f"{task_id}: {warning}" if task_id else warning)
        return answer.data
