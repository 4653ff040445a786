"""Where a task's uncommitted work lives, and how it leaves: as a commit, or set aside on a branch."""

import re
import tempfile
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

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

# A bare `git stash` would leave new files behind, and take Kyro's uncommitted state along.
PUT_AWAY = f"commit them, add them to .gitignore, or: git stash -u -- . ':!{STATE_FOLDER}'"


class Bench(NamedTuple):
    """The tree where the run started, or a git worktree at `top`. `name` tells the task from every other."""

    name: str
    task_id: str
    declared: list[str]
    root: Path
    top: Path | None = None


def task_name(scope: str, sprint: int, task_id: str) -> str:
    return f"{scope}/{sprint}-{task_id}"


def files_of(pilot: Pilot, bench: Bench) -> list[str]:
    leftovers = pilot.journal.byproducts and pilot.journal.byproducts & checkout.untracked(bench.root)
    changed = checkout.uncommitted(bench.root)
    return [path for path in changed if path not in leftovers or is_among(path, bench.declared)]


def work_on(pilot: Pilot, bench: Bench) -> checkout.Snapshot:
    return checkout.snapshot(bench.root, files_of(pilot, bench), f"Unfinished work on {bench.name}")


def users_changes(pilot: Pilot) -> list[str]:
    changed = checkout.uncommitted(pilot.root)
    leftovers = pilot.journal.byproducts & checkout.untracked(pilot.root) if changed else set()
    return [path for path in changed if path not in leftovers]


@contextmanager
def occupied(pilot: Pilot, bench: Bench) -> Iterator[None]:
    """However this ends, the work is not left in the tree. If the run is killed, the next one sees to that."""
    if bench.top is None and (changed := users_changes(pilot)):
        raise Halt("error", f"files were edited during the run: {listing(changed)}", PUT_AWAY)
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
    pilot.journal.trees.pop(str(bench.root), None)
    pilot.journal.save()


def park(pilot: Pilot, bench: Bench) -> str | None:
    """Move the work to a branch, from which the task's next attempt takes it. Returns the branch, if there is work."""
    work, earlier = work_on(pilot, bench), pilot.journal.parked.get(bench.name)
    if not work.files:
        return earlier.branch if earlier else None
    journal = pilot.journal
    with pilot.worktree_list:
        branch = checkout.free_branch_name(pilot.root, "kyro/" + re.sub(r"[^\w/-]", "_", bench.name))
        # Each branch is in the journal before it exists and until it is gone, so a kill leaves no stray one.
        journal.spare.append(Parked(branch, work.commit))
        journal.save()
        checkout.new_branch(pilot.root, branch, work.commit)
        journal.parked[bench.name] = journal.spare[-1]
        journal.spare[-1:] = [earlier] if earlier else []
        journal.save()
    checkout.restore(bench.root, work.files)
    drop_spare_branches(pilot)
    return branch


def drop_spare_branches(pilot: Pilot) -> None:
    with pilot.worktree_list:
        for spare in set(pilot.journal.spare) - set(pilot.journal.parked.values()):
            checkout.drop_branch(pilot.root, *spare)
        pilot.journal.spare.clear()


def resume(pilot: Pilot, bench: Bench) -> list[str]:
    """Bring back work that was parked. Returns the files in conflict."""
    parked = pilot.journal.parked.get(bench.name)
    if parked is None or git.commit_id(pilot.root, f"refs/heads/{parked.branch}") != parked.commit:
        return []
    pilot.say(f"{bench.task_id}: carrying on from {parked.branch}")
    return checkout.apply(bench.root, parked.commit)


@contextmanager
def separate(pilot: Pilot, bench: Bench) -> Iterator[Bench]:
    """The same task, in a git worktree that is set up and lasts as long as this does."""
    top = Path(tempfile.mkdtemp(prefix="kyro-task-")).resolve()
    pilot.journal.worktrees.add(str(top))
    pilot.journal.save()
    try:
        with pilot.worktree_list:
            bench = bench._replace(root=checkout.add_worktree(pilot.root, top), top=top)
        # git has no folder for a workspace in which it tracks nothing.
        bench.root.mkdir(parents=True, exist_ok=True)
        _set_up(pilot, bench)
        yield bench
    finally:
        # Work that could not be parked stays where it is, for the next run to park.
        if str(bench.root) not in pilot.journal.trees or not bench.top:
            dismantle(pilot, top)


def dismantle(pilot: Pilot, top: Path) -> None:
    with pilot.worktree_list:
        checkout.remove_worktree(pilot.root, top)
    pilot.journal.worktrees.discard(str(top))
    pilot.journal.save()


def _set_up(pilot: Pilot, bench: Bench) -> None:
    if not (command := pilot.options.setup):
        return
    pilot.say(f"{bench.task_id}: running: {command}")
    log = pilot.workspace.prepare(pilot.workspace.cache / "setup" / f"{uuid4().hex}.log")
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
    commit = commit_with_state(pilot, files_of(pilot, bench), _commit_message(bench.name, task))
    pilot.passed.append({"taskId": task["id"], "title": task["title"], "proof": proof(task), "commit": commit})
    pilot.say(f"{task['id']}: passed ({proof(task)}), committed as {commit[:12]}")
    forget(pilot, bench)


def is_last_commit(pilot: Pilot, bench: Bench) -> bool:
    return git.line(pilot.root, "log", "-1", "--format=%(trailers:key=Kyro-Task,valueonly)") == bench.name


def forget(pilot: Pilot, bench: Bench) -> None:
    """Once a task is committed, its rounds and its earlier work are of no more use."""
    pilot.journal.stories.pop(bench.name, None)
    if parked := pilot.journal.parked.get(bench.name):
        checkout.drop_branch(pilot.root, *parked)
        del pilot.journal.parked[bench.name]


def _commit_message(name: str, task: Task) -> str:
    evidence, verdict = task["evidence"], task["verdict"]
    why = task["description"] or f"So that: {' '.join(task['acceptance_criteria'])}"
    paragraphs = [textwrap.fill(shorten(text, 2000), 72) for text in (why, evidence["summary"] if evidence else "")]
    trailers = [f"Kyro-Task: {name}", f"Kyro-Proof: {proof(task)}", f"Kyro-Checker: {verdict and verdict['by']}"]
    return "\n\n".join([f"{shorten(task['title'], 64)} ({task['id']})", *paragraphs, "\n".join(trailers)])
