"""Tell the files that a check or a git hook rewrote from those that the user edited at the same time.

The check or hook is run again in a scratch copy, on the files as they were claimed. What it writes there, it wrote.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from kyro.autopilot.journal import SideFile
from kyro.autopilot.task_trees import TaskTree
from kyro.domain.evidence.checks import Command
from kyro.domain.evidence.ownership import among
from kyro.domain.model import Fingerprint
from kyro.proof import scratch, trial
from kyro.proof.contents import Contents
from kyro.proof.edits import Edits, Version
from kyro.proof.experiment.copy import CannotTell, Copy, File, read
from kyro.proof.fingerprint import fingerprint
from kyro.proof.runners.runner import Job
from kyro.store.workspace import Workspace

CHECK_SECONDS = 900
LARGEST_FILE = 200 * 2**20


@contextmanager
def scratch_copy(tree: TaskTree, commands: Sequence[Command] = ()) -> Iterator[Copy]:
    with scratch.folder() as folder:
        yield Copy(tree.root, folder, [command.run for command in commands])


def first_failure(copy: Copy, commands: Sequence[Command]) -> Command | None:
    """Run the commands in the copy, and return the first that fails."""
    for command in commands:
        with scratch.folder() as folder:
            inside = command._replace(run=copy.inside(command.run))
            job = Job(inside, copy.root, folder, folder / "log", redirect=copy.redirect([]))
            outcome, report, _ = trial.run(job, command.timeout or CHECK_SECONDS, copy.variables)
        if outcome.failure or (report and report.failures.keys() - set(command.tolerated)):
            return command
    return None


def file_at(tree: TaskTree, path: str, version: Version | None) -> File | None:
    content = version and Contents(Workspace(tree.root)).read(path, version, LARGEST_FILE)
    if version and content is None:
        raise CannotTell(f"the earlier content of {path} cannot be read")
    return version and File(version.mode, content or b"")


def claim_rewrites(
    tree: TaskTree, now: Edits, repeat: Callable[[Copy], object], commands: Sequence[Command] = ()
) -> list[str]:
    """Claim the edits in `now` that `repeat` makes too, and return the others, which are the user's."""
    changed = tree.unclaimed(now)
    there = _repeated(tree, now, repeat, commands)
    here, work, users = fingerprint(tree.root, changed), dict(tree.work), []
    for path in changed:
        is_new = (work.get(path) or now[path]).before is None
        is_same = path in there and there[path] == here[path]
        if path in there and not is_same and is_new and not among(tree.owner.declared)(path):
            # It is written differently each time, like a report. The checks are tried without it, to be sure.
            work.pop(path, None)
            tree.run.journal.byproducts.add(path)
            tree.side_files[path] = SideFile(tree.owner.name, "", here[path])
        elif not (is_same or tree.top):
            users.append(path)
        elif path in now:
            work[path] = now[path]
        else:
            del work[path]
    if not users:
        tree.claim(work)
    return users


def _repeated(tree: TaskTree, now: Edits, repeat: Callable[[Copy], object], commands: Sequence[Command]) -> Fingerprint:
    """Return the digests of those changed files that `repeat` rewrites in the copy."""
    versions = {path: tree.work[path].after if path in tree.work else now[path].before for path in tree.unclaimed(now)}
    with suppress(CannotTell, OSError), scratch_copy(tree, commands) as copy:
        claimed = {path: file_at(tree, path, version) for path, version in versions.items()}
        copy.show(claimed)
        repeat(copy)
        return fingerprint(copy.root, [path for path, file in claimed.items() if read(copy.root / path) != file])
    return {}
