"""Make sure that checks do not pass thanks to a file which an implementer wrote and the commit will not hold."""

from collections.abc import Sequence
from contextlib import suppress

from kyro.autopilot import rewrites
from kyro.autopilot.repository import listing as files_in
from kyro.autopilot.run import Failed
from kyro.autopilot.task_trees import TaskTree
from kyro.domain.evidence.checks import Command
from kyro.domain.evidence.ownership import among
from kyro.domain.text import listing
from kyro.proof.experiment.copy import CannotTell
from kyro.proof.fingerprint import fingerprint
from kyro.store.stamps import signature_of

ADVICE = (
    "git ignores them, or they lie in another repository or outside the workspace. "
    "Put the work where git tracks it, or change .gitignore so that it does."
)


def settle(tree: TaskTree, commands: Sequence[Command]) -> bool:
    """Call this once the checks have passed. Return whether files joined the work, which then needs new evidence."""
    files = tree.side_files
    if not files:
        return False
    own = [path for path, file in files.items() if file.task == tree.owner.name]
    # What the checks have written again is their output, whoever wrote it first.
    untouched = [p for p in own if files[p].signature == signature_of(f"{tree.root}/{p}", follow_symlinks=False)]
    shown = {path: edit for path, edit in files_in.changes(tree.root).items() if path in tree.run.journal.byproducts}
    joining = [path for path in untouched if path in shown]
    if not joining and (needed := _needed(tree, commands)):
        if not shown.keys() >= set(needed):
            failure = f"the checks pass only with files that the commit would lack: {listing(needed)}"
            raise Failed("check", f"{failure}\n{ADVICE}")
        joining = needed
    if joining:
        for path in joining:
            del files[path]
        tree.claim(tree.work | {path: shown[path] for path in joining})
    elif untouched:
        tree.run.warn(f"written during {tree.owner.task_id}, but not committed: {listing(untouched)}")
    return bool(joining)


def _needed(tree: TaskTree, commands: Sequence[Command]) -> list[str]:
    """Return the side files that could matter, if the checks fail without them and pass with them."""
    written = {path: file.digest for path, file in tree.side_files.items() if file.digest and path not in tree.work}
    now, is_declared = fingerprint(tree.root, written), among(tree.owner.declared)
    suspects = [path for path, digest in written.items() if now[path] and (now[path] == digest or is_declared(path))]
    if not (suspects and commands):
        return []
    tree.run.say(f"{tree.owner.task_id}: trying the checks without {listing(suspects, 3)}")
    outside = files_in.changes_outside(tree.root)
    with suppress(CannotTell, OSError):
        with rewrites.scratch_copy(tree, commands) as copy:
            committed = {path: outside[path].before if path in outside else None for path in suspects}
            copy.show({path: rewrites.file_at(tree, path, version) for path, version in committed.items()})
            if not rewrites.first_failure(copy, commands):
                return []
        # A new copy, since the failed checks may have left files behind.
        with rewrites.scratch_copy(tree, commands) as copy:
            if not rewrites.first_failure(copy, commands):
                return suspects
    tree.run.require_not_interrupted()
    tree.run.warn(f"Kyro cannot tell whether the checks of {tree.owner.task_id} pass without {listing(suspects)}")
    return []
