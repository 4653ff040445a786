"""The commits that a run makes: one for each task that passed, and one for the close."""

from contextlib import suppress
from pathlib import Path

from kyro.autopilot import messages, rewrites, unfinished
from kyro.autopilot.repository import committing, saved_work, submodules
from kyro.autopilot.repository.commands import head
from kyro.autopilot.run import Failed, Halt, Run
from kyro.autopilot.task_trees import PUT_AWAY, TaskTree, edited_meanwhile
from kyro.domain.errors import KyroError
from kyro.domain.evidence.places import STATE_FOLDER
from kyro.domain.model import Fingerprint, Task
from kyro.domain.sprint.tasks import grade, proof
from kyro.domain.text import listing
from kyro.log import mask
from kyro.proof import edits, snapshot
from kyro.proof.experiment.copy import Copy
from kyro.proof.fingerprint import fingerprint
from kyro.store import jsonfile, state_backup
from kyro.store.transaction import transaction
from kyro.store.workspace import read_quietly

# A hook that reformats the state files and exits with 1 accepts them at the next try.
MOST_TRIES = 3
REFUSED = "mend what git reports, then run this again; for another subject: kyro config set run.commitSubject"


def commit_task(tree: TaskTree, task: Task) -> bool:
    """Commit the work with the state. Return False if a hook changed the work, which then must be checked again."""
    run, changed = tree.run, list(tree.work)
    with run.progress.doing(task["id"], "commit"):
        if not _commit(tree, messages.of_task(run, tree.owner.name, task)):
            run.say(f"{task['id']}: a git hook changed files, so they are checked again")
            return False
    for name in submodules.split(run.root, changed)[1]:
        run.warn(f"{task['id']} changed the submodule {name}; push its commit before you push this one")
    conclude(tree, task)
    return True


def conclude(tree: TaskTree, task: Task) -> None:
    run, commit = tree.run, head(tree.root)
    tree.mark_committed()
    result = {"proof": proof(task), "grade": grade(task), "commit": commit}
    run.passed.append({"taskId": task["id"], "title": task["title"], **result})
    run.say(f"{task['id']}: passed ({grade(task)}), committed as {commit[:12]}")
    unfinished.forget(tree)


def commit_state(run: Run, message: str) -> None:
    tree = TaskTree.without_a_task(run)
    if not _commit(tree, message):
        message = f"a git hook changed files that no task's checks have seen: {listing(tree.work)}"
        raise Halt("error", message, PUT_AWAY)


def holds_the_work(tree: TaskTree, saved: str) -> bool:
    """Return whether the commits since the tree's base changed the user's files exactly as the saved work does."""
    made = edits.between_commits(tree.root, tree.base, head(tree.root))
    return snapshot.only_work(made) == saved_work.edits_of(tree.root, saved)


def _commit(tree: TaskTree, message: str) -> bool:
    run = tree.run
    saved = tree.saved or saved_work.save(tree.root, [], message)
    # The pre-commit framework takes any write during a hook for that hook's, so other tasks wait with theirs.
    with run.writing:
        for _ in range(MOST_TRIES):
            tree.require_as_claimed()
            run.state()
            before = _state_files(run)
            if not (tree.work or before):
                return True
            refusal = _try(tree, [*tree.work, *before], message)
            if _was_changed_by_a_hook(tree, saved, is_made=refusal is None):
                return False
            if refusal is None:
                run.journal.head = head(run.root)
                run.journal.save()
                return True
            if _state_files(run) == before:
                break
    raise _refused(tree, refusal)


def _try(tree: TaskTree, files: list[str], message: str) -> KyroError | None:
    try:
        committing.commit(tree.root, files, message)
    except KyroError as refusal:
        return refusal
    finally:
        _accept_reformatted_state(tree.run)
    return None


def _was_changed_by_a_hook(tree: TaskTree, saved: str, *, is_made: bool) -> bool:
    """Claim what a hook changed. A commit that is not exactly the checked work is taken back, whoever changed it."""
    root = tree.root
    is_exact = is_made and holds_the_work(tree, saved)
    if is_exact and not tree.changes():
        return False
    made = head(root)
    committing.undo_commit(root, saved, is_made=is_made)
    tree.require_same_head()
    now = tree.changes()
    if not tree.unclaimed(now):
        if is_made and not is_exact:
            raise Halt(
                "error", f"a git hook made the commit {made[:12]} differ from the files that were checked", REFUSED
            )
        return False

    def repeat(copy: Copy) -> None:
        committing.try_pre_commit_hook(root, copy.root, tree.work, copy.variables)

    if not (users := rewrites.claim_rewrites(tree, now, repeat)):
        return True
    raise edited_meanwhile(users)


def _refused(tree: TaskTree, refusal: KyroError | None) -> Exception:
    """A refusal that names the task's files is its implementer's to mend. Any other would meet every task."""
    said = mask(refusal.message) if refusal else ""
    if any(path in said for path in tree.work):
        return Failed("check", f"a git hook refused the commit\n{said}")
    return Halt("error", said, REFUSED)


def _state_files(run: Run) -> Fingerprint:
    return fingerprint(run.root, snapshot.listed(run.root, STATE_FOLDER))


def _accept_reformatted_state(run: Run) -> None:
    """A hook may lay a state file out differently. If it still says the same, the backup must not undo that."""

    def says_the_same(path: Path, content: bytes) -> bool:
        with suppress(KyroError, ValueError):
            return bool(jsonfile.decode(read_quietly(path)) == jsonfile.decode(content))
        return False

    with transaction(run.workspace, dry_run=False):
        held = state_backup.copies(run.workspace).items()
        if same := [path for path, content in held if read_quietly(path) != content and says_the_same(path, content)]:
            state_backup.take(run.workspace, same)
