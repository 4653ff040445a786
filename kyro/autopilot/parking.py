"""Unfinished work never stays in a tree. It is set aside on a branch, from which the next attempt takes it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from kyro.autopilot.benches import PUT_AWAY, Bench, users_changes, work_on
from kyro.autopilot.journal import Parked
from kyro.autopilot.pilot import Halt, Pilot
from kyro.domain.model import Json
from kyro.domain.tasks import has_passed
from kyro.domain.text import listing
from kyro.proof import checkout, git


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
        passed = has_passed(pilot.task(bench.task_id))
        if bench.top or not passed or not users_changes(pilot):
            vacate(pilot, bench, keep_work=not passed)


def vacate(pilot: Pilot, bench: Bench, *, keep_work: bool) -> None:
    if keep_work and bench.root.is_dir():
        park(pilot, bench)
    pilot.journal.trees.pop(str(bench.root), None)
    pilot.journal.save()


def park(pilot: Pilot, bench: Bench) -> str | None:
    """Move the work to a branch, from which the task's next attempt takes it. Returns the branch, if there is work."""
    journal = pilot.journal
    work, earlier = work_on(pilot, bench), journal.parked.get(bench.name)
    if not work.files:
        return earlier.branch if earlier else None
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


def forget(pilot: Pilot, bench: Bench) -> None:
    """Once a task is committed, its rounds and its earlier work are of no more use."""
    pilot.journal.stories.pop(bench.name, None)
    if parked := pilot.journal.parked.get(bench.name):
        checkout.drop_branch(pilot.root, *parked)
        del pilot.journal.parked[bench.name]
