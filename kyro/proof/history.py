"""What git's history says about the working files: which edits came from other people, and which are stashed.

Commits alone cannot tell: after a fast-forward or a rebase, a teammate's commits look like one's own. The reflog of
HEAD can, so that is read as far back as it goes.
"""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from kyro.proof import edits, git
from kyro.proof.edits import Edits, Version

STEPS_READ = 2000
# The moves of HEAD that may go back to a commit where it has been before.
RETURNS = ("checkout", "reset", "(abort)", "(finish)")
MAKES_A_COMMIT = r"^(commit|cherry-pick|revert|am)\b|\((pick|reword|edit|squash|fixup|continue)\)$"
MERGES_A_SIDE_BRANCH = r"merge (?!(main|master|trunk|develop)( |$))"

# The commits between which other people's edits lie.
Range = tuple[str | None, str]


class Step(NamedTuple):
    """One entry of git's reflog. `text` is the whole entry, which identifies it later."""

    text: str
    commit: str
    parents: list[str]
    action: str


def reflog(root: Path, head: str | None) -> list[Step]:
    """Return the latest entries of HEAD's reflog, newest first."""
    form = ("--walk-reflogs", "-z", f"-{STEPS_READ}", "--date=unix", "--format=%H %P%n%gd%n%gs")
    rows = git.names(root, "log", *form, "HEAD", "--") if head else []
    return [_step(row) for row in rows]


def _step(row: str) -> Step:
    commits, _, subject = row.split("\n", 2)
    commit, *parents = commits.split()
    action, _, detail = subject.partition(": ")
    if detail.startswith("Fast-forward"):
        return Step(row, commit, parents, f"{action} (fast-forward)")
    # `git checkout -B` moves the current branch as a reset does.
    return Step(row, commit, parents, "reset" if action == "branch" else action)


class Arrivals:
    """Finds in the reflog the edits that merges, pulls, rebases and checkouts have brought in.

    `is_sprints` tells whether a path belongs to the sprint's work, which is how the user's own branches are recognised.
    """

    def __init__(self, root: Path, steps: list[Step], head: str | None, is_sprints: Callable[[str], bool]) -> None:
        self._root, self._steps, self._head, self._is_sprints = root, steps, head, is_sprints
        self._made_here = {step.commit for step in steps if re.search(MAKES_A_COMMIT, step.action)}

    def since(self, start: str | None, entry: str | None) -> list[Edits]:
        """Return the edits brought in since `start`, oldest first. `entry` was the newest in the reflog then."""
        root, head = self._root, self._head
        ranges = list(self._ranges(start, entry, head))[::-1] if head and head != start else []
        if head and (merging := git.commit_id(root, "MERGE_HEAD")):
            ranges.append(_merged(root, head, merging))
        return [edits.between_commits(root, old, new) for old, new in ranges]

    def _ranges(self, start: str | None, entry: str | None, head: str) -> Iterator[Range]:
        """Yield the commit ranges that were brought in, newest first. A visit to another branch and back is skipped."""
        known = next((index for index, step in enumerate(self._steps) if step.text == entry), None)
        steps = self._steps if known is None else self._steps[: known + 1]
        commits, index = [step.commit for step in steps], 0
        while index + 1 < len(steps) and commits[index] != start:
            step = steps[index]
            if step.action.endswith(RETURNS) and step.commit in commits[index + 1 :]:
                index = commits.index(step.commit, index + 1)
            elif step.action == "checkout" and known is None:
                # In a fresh clone, the branch that was checked out may hold the task's own commits.
                break
            else:
                index += 1
                yield from self._brought_by(step, commits[index])
        reached = commits[index] if commits else head
        if reached != start:
            yield from _ranges_without_reflog(self._root, start, reached)

    def _brought_by(self, step: Step, previous: str) -> Iterator[Range]:
        root = self._root
        if step.action == "checkout":
            fork, _ = span = _merged(root, previous, step.commit)
            is_own = fork is not None and self._is_own_branch(span)
            yield from _ranges_without_reflog(root, fork, step.commit) if is_own else ()
            yield previous, fork if fork and is_own else step.commit
        elif step.action == "reset" and not self._loses_own_commits(previous, step.commit):
            yield previous, step.commit
        else:
            is_a_move = step.action.endswith(("(fast-forward)", "(start)", "reset"))
            tips = [step.commit] if is_a_move else step.parents[1:] if step.parents[:1] == [previous] else []
            for fork, tip in (_merged(root, previous, tip) for tip in tips):
                is_own = bool(re.match(MERGES_A_SIDE_BRANCH, step.action)) and self._is_own_branch((fork, tip))
                yield from _ranges_without_reflog(root, fork, tip) if is_own else [(fork, tip)]

    def _is_own_branch(self, span: Range) -> bool:
        return span[1] in self._made_here and any(map(self._is_sprints, edits.between_commits(self._root, *span)))

    def _loses_own_commits(self, old: str, new: str) -> bool:
        return not self._made_here.isdisjoint((git.line(self._root, "rev-list", old, f"^{new}", "--") or "").split())


def _ranges_without_reflog(root: Path, start: str | None, end: str) -> Iterator[Range]:
    """Yield the commit ranges that came from merge commits or from the default branch, judged without the reflog."""
    own = [end, *([f"^{start}"] if start else [])]
    fork = _fork_from_default_branch(root, end)
    if fork and not (start and git.merge_base(root, start, fork) == fork):
        own.append(f"^{fork}")
    for merge in (git.line(root, "rev-list", "--first-parent", "--merges", "--parents", *own, "--") or "").splitlines():
        _, first, *others = merge.split()
        yield from (_merged(root, first, other) for other in others)
    if fork and start and f"^{fork}" in own:
        yield _merged(root, start, fork)


def _fork_from_default_branch(root: Path, commit: str) -> str | None:
    default = git.line(root, "symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD")
    if not default or default == f"origin/{git.branch(root)}" or not git.commit_id(root, default):
        return None
    fork = git.merge_base(root, commit, default)
    return None if fork == commit else fork


def _merged(root: Path, ours: str, theirs: str) -> Range:
    return git.merge_base(root, ours, theirs), theirs


def stashed(root: Path) -> set[tuple[str, Version | None]]:
    """Return the path and version of every file in a stash."""
    found: set[tuple[str, Version | None]] = set()
    for stash in (git.line(root, "stash", "list", "--format=%H %P") or "").splitlines():
        working, base, _, *untracked = stash.split()
        for old, new in [(base, working), *((None, commit) for commit in untracked)]:
            found.update((path, edit.after) for path, edit in edits.between_commits(root, old, new).items())
    return found


def committed_versions(root: Path, start: str | None, path: str) -> list[Version]:
    """The versions that the file was committed in since `start`, newest first."""
    span = ["HEAD", *([f"^{start}"] if start else [])]
    fields = git.names(root, "log", "--format=", *edits.RAW, "--ignore-missing", *span, "--", path)
    return [edit.after for _, edit in edits.raw_edits(fields) if edit.after]


def before_mention(root: Path, path: str, text: str) -> str | None:
    """Return the last commit before this text appeared in the file, or in a shallow clone the first that there is."""
    found = git.line(
        root, "log", "--format=%H %P", "--no-textconv", f"-S{text}", "--ignore-missing", "HEAD", "--", path
    )
    return found.splitlines()[-1].split()[:2][-1] if found else None
