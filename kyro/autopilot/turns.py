"""What becomes of the files that change during a worker's turn."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kyro.autopilot import unfinished
from kyro.autopilot.journal import SideFile
from kyro.autopilot.repository import listing as files_in
from kyro.autopilot.repository import saved_work, submodules
from kyro.autopilot.repository.commands import head, stage, unstage
from kyro.autopilot.run import WorkerFailed
from kyro.autopilot.task_trees import TaskTree, edited_meanwhile
from kyro.domain.digests import digest
from kyro.domain.evidence.ownership import among
from kyro.domain.evidence.places import is_work
from kyro.domain.text import listing
from kyro.proof import git
from kyro.proof.edits import Edits
from kyro.proof.fingerprint import fingerprint
from kyro.store.stamps import signature_of
from kyro.store.state_backup import run_folder
from kyro.store.workspace import read_quietly
from kyro.store.writing import replace_whole

Signatures = dict[str, str]


@contextmanager
def implementing(tree: TaskTree) -> Iterator[None]:
    """Whatever is written meanwhile becomes the task's work."""
    tree.require_as_claimed()
    before = {path: sign for path, sign in files_in.uncommitted_files(tree.root).items() if path not in tree.work}
    replace_whole(tree.run.workspace.prepare(_turn_file(tree)), json.dumps(before).encode())
    try:
        yield
    finally:
        end_turn(tree, before)


def open_turn(tree: TaskTree) -> Signatures | None:
    """If a run was killed during an implementer's turn, return the files that were there before that turn."""
    with suppress(ValueError, TypeError):
        return dict(json.loads(read_quietly(_turn_file(tree))))
    return None


def work_after_turn(tree: TaskTree, before: Signatures) -> Edits:
    """Return the edits that count as the task's work, which a file that was the user's before never does."""
    journal, was_there, is_declared = tree.run.journal, among(before), among(tree.owner.declared)

    def is_the_tasks(path: str) -> bool:
        if path in journal.byproducts:
            return is_declared(path) and before.get(path) != signature_of(f"{tree.root}/{path}", follow_symlinks=False)
        return not was_there(path) or (path in tree.side_files and tree.side_files[path].digest is not None)

    now = files_in.changes(tree.root)
    work = {path: edit for path, edit in now.items() if edit.before or path in tree.work or is_the_tasks(path)}
    tree.leave_unignored(before, now.keys() - work.keys() - journal.byproducts)
    return work


def end_turn(tree: TaskTree, before: Signatures) -> None:
    root = tree.root
    tree.base = head(root)
    # Staged, a submodule that the worker moved back to an older commit counts as changed too.
    if moved := submodules.out_of_step(root):
        stage(root, moved)
    work = work_after_turn(tree, before)
    in_work = {place.as_posix() for path in map(Path, work) for place in (path, *path.parents)}
    unstage(root, [path for path in git.staged(root, "--diff-filter=A") if is_work(path) and path not in in_work])
    _note_side_files(tree, before, work)
    tree.claim(work)
    if tree.saved and not tree.top:
        # With one job an edit of the user's counts as the task's, and a later turn may undo it.
        saved_work.remember(root, tree.saved)
    forget_turn(tree)


def forget_turn(tree: TaskTree) -> None:
    tree.run.workspace.destination(_turn_file(tree)).unlink(missing_ok=True)


def _note_side_files(tree: TaskTree, before: Signatures, work: Edits) -> None:
    now, side_files = files_in.uncommitted_files(tree.root), tree.side_files
    for path in [path for path in side_files if path in work or path not in now]:
        del side_files[path]
    is_declared = among(tree.owner.declared)
    for path, signature in now.items():
        if path not in work and signature not in (before.get(path), files_in.WHOLE_FOLDER):
            is_new = path not in before or (path in side_files and side_files[path].digest is not None)
            is_own = is_new or is_declared(path) or path in tree.run.journal.byproducts
            content = fingerprint(tree.root, [path])[path] if is_own else None
            side_files[path] = SideFile(tree.owner.name, signature, content)


@contextmanager
def reading(tree: TaskTree, role: str) -> Iterator[None]:
    """A worker that was only to read and edits a task's tree loses its edits to a branch, and its answer."""
    with tree.leaving_new_files() as now:
        yield
    if not (tree.owner.task_id and (edited := tree.unclaimed(now))):
        return
    # With several jobs the user may be at work in the main tree, so an edit there is more likely theirs.
    if not tree.top and tree.run.options.jobs > 1:
        raise edited_meanwhile(edited)
    branch = unfinished.go_back_to_claim(tree, now, f"{tree.owner.name}-{role}")
    tree.run.warn(f"the {role} may not edit, so the changes to {listing(edited)} were moved to the branch {branch}")
    raise WorkerFailed(f"the {role} edited {listing(edited)}, so its edits and its answer were discarded")


def _turn_file(tree: TaskTree) -> Path:
    return run_folder(tree.run.workspace) / "turns" / f"{digest(tree.top and tree.top.name)[:16]}.json"
