"""Where a task's uncommitted work lives, and which files are part of it."""

from pathlib import Path
from typing import NamedTuple

from kyro.autopilot.run import Run
from kyro.domain.evidence.ownership import among
from kyro.domain.evidence.places import STATE_FOLDER
from kyro.proof import checkout

# A bare `git stash` would leave new files behind, and take Kyro's uncommitted state along.
PUT_AWAY = f"commit them, add them to .gitignore, or: git stash -u -- . ':!{STATE_FOLDER}'"


class TaskTree(NamedTuple):
    """The tree where the run started, or a git worktree at `top`. `name` tells the task from every other."""

    name: str
    task_id: str
    declared: list[str]
    root: Path
    top: Path | None = None


def task_name(scope: str, sprint: int, task_id: str) -> str:
    return f"{scope}/{sprint}-{task_id}"


def files_of(run: Run, task_tree: TaskTree) -> list[str]:
    return _without_byproducts(run, task_tree.root, task_tree.declared)


def work_on(run: Run, task_tree: TaskTree) -> checkout.Snapshot:
    return checkout.snapshot(task_tree.root, files_of(run, task_tree), f"Unfinished work on {task_tree.name}")


def users_changes(run: Run) -> list[str]:
    return _without_byproducts(run, run.root, [])


def _without_byproducts(run: Run, root: Path, declared: list[str]) -> list[str]:
    """The uncommitted files. One that a task declares is its work, even if a check also writes it."""
    byproducts = run.journal.byproducts
    leftovers = byproducts & checkout.untracked(root) if byproducts else set()
    return [path for path in checkout.uncommitted(root) if path not in leftovers or among(declared)(path)]
