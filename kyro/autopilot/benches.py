"""Where a task's uncommitted work lives, and how it leaves: as a commit, or set aside on a branch."""

import re
import shutil
import tempfile
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from kyro.autopilot.journal import Parked
from kyro.autopilot.pilot import Halt, Pilot
from kyro.domain.model import Json, Task
from kyro.domain.places import STATE_FOLDER
from kyro.domain.tasks import has_passed, proof
from kyro.domain.text import listing, shorten
from kyro.domain.work import is_among
from kyro.store import custody
from kyro.store.workspace import Workspace, read_if_any
from kyro.worktree import checkout, git, process


class Bench(NamedTuple):
    """The tree where the run started, or a git worktree at `top`. `name` tells the task from every other."""

    name: str
    task_id: str
    declared: list[str]
    root: Path
    top: Path | None = None


def task_name(scope: str, sprint: int, task_id: str) -> str:
    return f"{scope}/{sprint}-{task_id}"


def work_on(pilot: Pilot, bench: Bench) -> checkout.Snapshot:
    files = [
        path
        for path in checkout.uncommitted(bench.root)
        if path not in pilot.journal.byproducts or is_among(path, bench.declared)
    ]
    return checkout.snapshot(bench.root, files, f"Unfinished work on {bench.name}")


def users_changes(pilot: Pilot) -> list[str]:
    changed = checkout.uncommitted(pilot.root)
    leftovers = pilot.journal.byproducts & checkout.untracked(pilot.root) if changed else set()
    return [path for path in changed if path not in leftovers]


@contextmanager
def occupied(pilot: Pilot, bench: Bench) -> Iterator[None]:
    """However this ends, the work is not left in the tree. If the run is killed, the next one sees to that."""
    if bench.top is None and (changed := users_changes(pilot)):
        raise Halt(
            "error", f"files were edited during the run: {listing(changed)}", "commit or stash them, then run again"
        )
    record: Json = bench._asdict() | {
        "scope": pilot.scope,
        "root": str(bench.root),
        "top": bench.top and str(bench.top),
    }
    pilot.journal.trees[str(bench.root)] = record
    pilot.journal.save()
    try:
        yield
    finally:
        # Passed work that git refused to commit stays, for the next run to commit.
        if bench.top or not has_passed(pilot.task(bench.task_id)) or not users_changes(pilot):
            vacate(pilot, bench, keep_work=not has_passed(pilot.task(bench.task_id)))


def vacate(pilot: Pilot, bench: Bench, *, keep_work: bool) -> None:
    if keep_work and bench.root.is_dir():
        park(pilot, bench)
    if bench.top:
        checkout.remove_worktree(pilot.root, bench.top)
        shutil.rmtree(bench.top, ignore_errors=True)
    pilot.journal.trees.pop(str(bench.root), None)
    pilot.journal.save()


def park(pilot: Pilot, bench: Bench) -> str | None:
    """Move the work to a branch, from which the task's next attempt takes it. Returns the branch, if there is work."""
    work, earlier = work_on(pilot, bench), pilot.journal.parked.get(bench.name)
    if not work.files:
        return earlier.branch if earlier else None
    branch = checkout.new_branch(pilot.root, "kyro/" + re.sub(r"[^\w/-]", "_", bench.name), work.commit)
    pilot.journal.parked[bench.name] = Parked(branch, work.commit)
    pilot.journal.save()
    checkout.restore(bench.root, work.files)
    if earlier:
        checkout.drop_branch(pilot.root, *earlier)
    return branch


def resume(pilot: Pilot, bench: Bench) -> list[str]:
    """Bring back work that was parked. Returns the files in conflict."""
    parked = pilot.journal.parked.get(bench.name)
    if parked is None or git.commit_id(pilot.root, f"refs/heads/{parked.branch}") != parked.commit:
        return []
    pilot.say(f"{bench.task_id}: carrying on from {parked.branch}")
    return checkout.apply(bench.root, parked.commit)


def separate(pilot: Pilot, bench: Bench) -> Bench:
    top = Path(tempfile.mkdtemp(prefix="kyro-task-")).resolve()
    # git names a worktree by its folder, and is not safe against two being added at once.
    with pilot.main_tree:
        return bench._replace(root=checkout.add_worktree(pilot.root, top), top=top)


def set_up(pilot: Pilot, bench: Bench) -> None:
    if not (command := pilot.options.setup):
        return
    pilot.say(f"{bench.task_id}: running: {command}")
    log = pilot.workspace.prepare(pilot.workspace.cache / "setup" / f"{bench.root.name}.log")
    with pilot.running_checks(bench.root):
        outcome = process.run_logged(command, bench.root, log, pilot.options.worker_seconds)
    pilot.require_not_interrupted()
    if outcome.failure:
        message = f"the set-up command {outcome.failure}:\n{process.tail(log)}"
        raise Halt("error", message, "correct --setup, then run again")
    log.unlink()


def catch_up(pilot: Pilot, bench: Bench) -> list[str]:
    """Move a worktree's work on top of what has been committed since. Returns the files in conflict."""
    head = checkout.head(pilot.root)
    if checkout.head(bench.root) == head:
        return []
    work = work_on(pilot, bench)
    if work.files:
        park(pilot, bench)
    checkout.move_to(bench.root, head)
    return checkout.apply(bench.root, work.commit) if work.files else []


def copy_state(pilot: Pilot, bench: Bench) -> dict[Path, bytes | None]:
    """A worktree's state is only a copy, for its checks to read. Returns what was put there."""
    held, there = custody.copies(pilot.workspace), Workspace(bench.root)
    names = ("project.json", "policy.json", f"scopes/{pilot.scope}/sprint.json")
    copies = {there.home / name: held.get(pilot.workspace.home / name) for name in names}
    for path, content in copies.items():
        if content is None:
            path.unlink(missing_ok=True)
        elif read_if_any(path) != content:
            there.prepare(path).write_bytes(content)
    return copies


def commit_with_state(pilot: Pilot, files: list[str], message: str) -> str:
    state_files = [path for path in git.changed_since(pilot.root, "HEAD") if path.startswith(f"{STATE_FOLDER}/")]
    if files or state_files:
        pilot.journal.head = checkout.commit(pilot.root, [*files, *state_files], message)
        pilot.journal.save()
    return checkout.head(pilot.root)


def commit_task(pilot: Pilot, bench: Bench, task: Task) -> None:
    commit = commit_with_state(pilot, work_on(pilot, bench).files, _commit_message(bench.name, task))
    pilot.passed.append({"taskId": task["id"], "title": task["title"], "proof": proof(task), "commit": commit})
    pilot.say(f"{task['id']}: passed ({proof(task)}), committed as {commit[:12]}")
    pilot.journal.stories.pop(bench.name, None)
    if parked := pilot.journal.parked.pop(bench.name, None):
        checkout.drop_branch(pilot.root, *parked)


def _commit_message(name: str, task: Task) -> str:
    evidence, verdict = task["evidence"], task["verdict"]
    why = task["description"] or f"So that: {' '.join(task['acceptance_criteria'])}"
    paragraphs = [textwrap.fill(shorten(text, 2000), 72) for text in (why, evidence["summary"] if evidence else "")]
    trailers = [f"Kyro-Task: {name}", f"Kyro-Proof: {proof(task)}", f"Kyro-Checker: {verdict and verdict['by']}"]
    return "\n\n".join([f"{shorten(task['title'], 64)} ({task['id']})", *paragraphs, "\n".join(trailers)])
