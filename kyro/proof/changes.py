"""Work out which files a task or a sprint changed. Every verb asks this module, so that all give one answer."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from os.path import lexists
from typing import NamedTuple

from kyro.domain.evidence import ownership
from kyro.domain.model import Files, State, Task
from kyro.domain.sprint.tasks import active_sprint, all_tasks, has_passed
from kyro.proof import baseline, edits, git, history, snapshot
from kyro.proof.baseline import Baseline, Moment
from kyro.proof.contents import Contents
from kyro.proof.edits import Edit, Edits
from kyro.proof.fingerprint import fingerprint, present
from kyro.proof.replay import Clash, replay
from kyro.proof.texts import ChangedFiles
from kyro.store.repository import is_top_of_repository
from kyro.store.transaction import Transaction
from kyro.store.workspace import Workspace


class TaskChange(NamedTuple):
    """The edits and files that belong to one task.

    `own` is its edits, and `others` the remaining edits that no evidence covers. `files` goes into its evidence, and
    may include named files that did not change. `unsure` has the files whose old content Kyro cannot work out, and
    `merged` the planned ones that only a merge changed.
    """

    files: list[str]
    own: Edits
    others: Edits
    unsure: list[str]
    merged: list[str]
    # Every edit that is not in the baseline's `covered` snapshot, as it would be with the task's own taken out.
    uncovered: Edits
    # What scans and gates read: the task's edits and any that no other task plans, so that `--file` hides nothing.
    judged: Edits

    @property
    def untouched(self) -> list[str]:
        return [path for path in self.files if path not in self.own and path not in self.unsure]


def observe(workspace: Workspace) -> Moment | None:
    """Take a snapshot of the working files, or return None outside git."""
    if not git.is_repository(workspace.root):
        return None
    now = snapshot.take(workspace.root)
    return Moment(now, next((step.text for step in history.reflog(workspace.root, now.commit)), None))


def begin_sprint(documents: Transaction, state: State, now: Moment | None) -> None:
    if now:
        workspace, planned = documents.workspace, [path for task in all_tasks(state) for path in task["files_to_touch"]]
        if snapshot.ignored_repositories(workspace.root, planned):
            now = now._replace(snapshot=snapshot.take(workspace.root, planned))
        active_sprint(state)["git"] = {"branch": git.branch(workspace.root), "startCommit": now.snapshot.commit}
        baseline.save(documents, state, baseline.begin(workspace, now), Contents(workspace), now.snapshot)
        baseline.forget_closed(documents, state["scope"])


def uncommitted(workspace: Workspace, named: Sequence[str] = ()) -> ChangedFiles:
    """Return the files that changed since the last commit, and the `named` ones that git does not track."""
    root, contents = workspace.root, Contents(workspace)
    unknown = tuple(set(named).difference(git.tracked(root, named)))

    def find() -> Edits:
        return beyond_line_endings(workspace, contents, snapshot.take(root, named).edits)

    return ChangedFiles(root, contents, find, unedited=unknown)


def since_commit(workspace: Workspace, commit: str | None) -> Edits:
    found = snapshot.between(workspace.root, snapshot.of_commit(commit), snapshot.take(workspace.root))
    return beyond_line_endings(workspace, Contents(workspace), found)


def beyond_line_endings(workspace: Workspace, contents: Contents, found: Edits) -> Edits:
    """Keep only the edits to working files that change more than line endings."""
    found = edits.effective(found)
    modified = {path: old for path, (old, new) in found.items() if old and new and old.mode == new.mode}
    before, after = contents.fingerprint(modified.items()), fingerprint(workspace.root, modified)
    return {path: edit for path, edit in found.items() if path not in before or before[path] != after.get(path)}


def evidence_files(workspace: Workspace, tasks: Iterable[Task]) -> Files:
    """Return the present digests and modes of the files in these tasks' evidence."""
    return present(workspace.root, (path for task in tasks for path in ownership.recorded_files(task)))


def _with_renames_followed(brought: Edits, found: Edits) -> Edits:
    """Adjust incoming edits so that a file which others renamed keeps its edits from here, as it does in git."""
    added = {edit.after: path for path, edit in brought.items() if edit.before is None}
    result = dict(brought)
    for path, (before, after) in brought.items():
        if after is None and before in added and path in found and (edited := found[path].before):
            result |= {path: Edit(edited, None), added[before]: Edit(None, edited)}
    return result


class SprintFiles:
    """Works out what a sprint and each of its tasks changed. It runs git only when an answer is needed."""

    def __init__(self, workspace: Workspace, state: State, named: Sequence[str] = ()) -> None:
        self.workspace, self.state, self.contents = workspace, state, Contents(workspace)
        self._root, self._named, self._tasks = workspace.root, named, all_tasks(state)
        self._unsure: set[str] = set()

    @cached_property
    def in_git(self) -> bool:
        return git.is_repository(self._root)

    @cached_property
    def now(self) -> snapshot.Snapshot:
        planned = [path for task in self._tasks for path in [*task["files_to_touch"], *ownership.recorded_files(task)]]
        return snapshot.take(self._root, [*planned, *self._named])

    @cached_property
    def lost_start(self) -> str | None:
        """Return the sprint's start commit if this clone does not have it, else None."""
        sprint = active_sprint(self.state)
        start = sprint["git"]["startCommit"] if "git" in sprint and self.in_git else None
        return start if start and not git.commit_id(self._root, start) else None

    @property
    def warnings(self) -> list[str]:
        if self.lost_start:
            return [
                f"this clone lacks the sprint's start commit {self.lost_start[:12]}, so Kyro may miss committed work "
                "and runs every check, whatever its paths. If the clone is shallow: git fetch --unshallow"
            ]
        if not git.is_installed() and is_top_of_repository(self._root):
            return ["git is not installed, so Kyro cannot see which files changed; name them with --file"]
        return []

    def of_sprint(self) -> Edits:
        """Return the edits since the sprint began, without those that a merge brought in and no task recorded."""
        return self._sprint_edits

    @cached_property
    def _sprint_edits(self) -> Edits:
        recorded = {path for task in self._tasks for path in ownership.recorded_files(task)}
        plain, found = self._since(self._baseline.start)
        found |= {path: plain[path] for path in recorded & plain.keys() if found[path].before == found[path].after}
        return self._real(self._without_earlier(found, [path for path in found if path not in recorded]))

    @cached_property
    def unreviewed(self) -> list[str]:
        passed = list(filter(has_passed, self._tasks))
        # A file outside a sparse checkout is absent, though it is not deleted.
        at_hand = [path for path, edit in self.of_sprint().items() if not edit.after or lexists(self._root / path)]
        return ownership.uncovered(present(self._root, at_hand), passed)

    def of_task(self, task: Task) -> TaskChange:
        named, recorded = list(self._named), ownership.recorded_files(task)
        if not self.in_git:
            return TaskChange(sorted({*named, *ownership.retained(task, self._tasks)}), {}, {}, [], [], {}, {})
        is_planned = ownership.among(task["files_to_touch"])
        plain, found = self._since(self._baseline.covered)
        merged = [path for path in edits.effective(plain) if found[path].before == found[path].after]
        found = edits.effective(self._with_own_evidence(task, found))
        # The baseline does not know these as the task's, so they count from the sprint's start.
        claimed = self._recorded_elsewhere(task).union(path for path in named if path not in found)
        found |= self._since_the_start(claimed)
        uncovered = self._real(self._without_other_evidence(task, found, claimed))
        in_evidence = {path for own in self._baseline.tasks.values() for path in own}.union(recorded, named)
        unasked = [path for path in uncovered if path not in in_evidence and not is_planned(path)]
        fresh = self._without_set_aside(task, self._real(self._without_earlier(uncovered, unasked)))
        unsure = self._unsure.intersection(recorded)
        unsure.update(path for path in self._planned_with_no_past(task) if path not in fresh)
        files = ownership.task_files(task, self._tasks, [*fresh, *unsure], named)
        is_theirs = ownership.planned_by_others(task, self._tasks)
        return TaskChange(
            files,
            own={path: edit for path, edit in fresh.items() if path in files},
            others={path: edit for path, edit in fresh.items() if path not in files},
            unsure=[path for path in files if path in self._unsure | unsure],
            merged=[path for path in merged if is_planned(path) and path not in files],
            uncovered=uncovered,
            judged={path: edit for path, edit in fresh.items() if path in files or not is_theirs(path)},
        )

    def unrecorded(self, task: Task) -> list[str]:
        """Return the task's changed files that no current evidence covers."""
        if task["status"] == "done":
            return ownership.stale_files(task, evidence_files(self.workspace, [task]))
        return sorted(self.of_task(task).own)

    def texts(self, find: Callable[[], Edits], named: Sequence[str] = ()) -> ChangedFiles:
        """Give access to the old and new text of the edits from `find`. Untracked `named` files count as wholly new."""
        unknown = tuple(set(named).difference(git.tracked(self._root, named)))
        return ChangedFiles(self._root, self.contents, find, lambda: self.unreviewed, unknown)

    def remember(
        self, documents: Transaction, state: State, task: Task, change: TaskChange, files: Sequence[str]
    ) -> None:
        """Save in the baseline that the task's evidence covers these files, so they count as no other task's."""
        if not self.in_git:
            return
        if baseline.load(self.workspace, state) != self._stored:
            # Another task was recorded while this one's checks ran, and its edits must stay covered.
            again = SprintFiles(self.workspace, state, self._named)
            again.remember(documents, state, task, again.of_task(task), files)
            return
        own = {path: change.own[path] for path in files if path in change.own}
        left = {path: edit for path, edit in change.uncovered.items() if path not in own}
        covered = self.now._replace(edits=edits.effective(edits.combine(self.now.edits, edits.reverse(left))))
        tasks = {name: found for name, found in self._baseline.tasks.items() if name in self._with_evidence}
        moment = Moment(covered, self._reflog[0].text if self._reflog else None)
        updated = self._baseline._replace(covered=moment, tasks=tasks | {task["id"]: own})
        baseline.save(documents, self.state, updated, self.contents, self.now)

    @cached_property
    def _stored(self) -> Baseline | None:
        return baseline.load(self.workspace, self.state)

    @cached_property
    def _baseline(self) -> Baseline:
        if self._stored:
            return self._stored
        sprint = active_sprint(self.state)
        if self.lost_start:
            file = self.workspace.relative(self.workspace.sprint_file(self.state["scope"]))
            return baseline.from_commit(history.before_mention(self._root, file, self.lost_start) or self.now.commit)
        # The TypeScript Kyro records no start.
        return baseline.from_commit(
            sprint["git"]["startCommit"] if "git" in sprint and self.in_git else self.now.commit
        )

    @cached_property
    def _reflog(self) -> list[history.Step]:
        return history.reflog(self._root, self.now.commit)

    @cached_property
    def _with_evidence(self) -> set[str]:
        return {task["id"] for task in self._tasks if task["evidence"]}

    def _real(self, found: Edits) -> Edits:
        return beyond_line_endings(self.workspace, self.contents, found)

    def _since(self, then: Moment) -> tuple[Edits, Edits]:
        """Return the edits since `then` twice: all of them, and without those of other people and other scopes."""
        plain = found = snapshot.between(self._root, then.snapshot, self.now)
        for brought in map(snapshot.only_work, self._arrivals.since(then.snapshot.commit, then.reflog)):
            found = self._into_old_code(found, _with_renames_followed(brought, found))
        return plain, self._without_other_scopes(found)

    @cached_property
    def _arrivals(self) -> history.Arrivals:
        own_file = self.workspace.relative(self.workspace.sprint_file(self.state["scope"]))
        is_sprints = ownership.among([own_file, *(path for task in self._tasks for path in task["files_to_touch"])])
        return history.Arrivals(self._root, self._reflog, self.now.commit, is_sprints)

    def _without_other_scopes(self, found: Edits) -> Edits:
        """Ignore the edits to files that are as a task of another scope recorded them, as after `kyro quick`."""
        recorded = baseline.recorded_in_other_scopes(self.workspace, self.state["scope"])
        theirs = {path: edit.after for path, edit in found.items() if (path, edit.after) in recorded}
        own = {path for task in self._tasks for path in ownership.recorded_files(task)} if theirs else set()
        return found | {path: Edit(version, version) for path, version in theirs.items() if path not in own}

    def _into_old_code(self, found: Edits, more: Edits) -> Edits:
        """Apply `more` to the `before` versions in `found`. A file where that clashes is marked as unsure."""
        same = snapshot.versions(self._root, self.now, [path for path in more if path not in found])
        result = found | {path: Edit(version, version) for path, version in same.items()}
        for path, edit in more.items():
            try:
                result[path] = result[path]._replace(before=replay(self.contents, path, edit, result[path].before))
            except Clash:
                self._unsure.add(path)
        return result

    def _with_own_evidence(self, task: Task, found: Edits) -> Edits:
        """Add to `found` the edits that this task recorded earlier, and those of evidence that has been undone."""
        for name, own in self._baseline.tasks.items():
            if name == task["id"] or name not in self._with_evidence:
                found = self._into_old_code(found, edits.reverse(own))
        return found

    def _since_the_start(self, paths: set[str]) -> Edits:
        whole = snapshot.between(self._root, self._baseline.start.snapshot, self.now) if paths else {}
        return {path: edit for path, edit in edits.effective(whole).items() if path in paths}

    def _recorded_elsewhere(self, task: Task) -> set[str]:
        """Return the files that the task changed if its evidence was recorded in another clone, else none."""
        if task["id"] in self._baseline.tasks:
            return set()
        return set(ownership.recorded_files(task)).difference(
            task["evidence"].get("untouched", ()) if task["evidence"] else ()
        )

    def _without_other_evidence(self, task: Task, found: Edits, claimed: set[str]) -> Edits:
        """Remove the edits that other tasks' evidence covers, by fingerprint. A fresh clone has no baseline to tell."""
        holders = ownership.latest_holders([other for other in self._tasks if other is not task])
        own, elsewhere = self._baseline.tasks.get(task["id"], {}), self._recorded_elsewhere(task)
        found = dict(found)
        shared = [path for path in found if path in holders and path not in own]
        now = present(self._root, shared)
        for path in shared:
            if ownership.holds(holders[path], path, now):
                del found[path]
                if path in elsewhere:
                    self._unsure.add(path)
            elif self._stored is None or path in claimed:
                found[path] = self._from_version_in(holders[path], path, found[path])
        return found

    def _from_version_in(self, holder: Task, path: str, edit: Edit) -> Edit:
        """Return the edit as counted from the version in another task's evidence, if a commit has that version."""
        digest = ownership.recorded_files(holder)[path]
        if digest is None:
            return edit._replace(before=None)
        for version in history.committed_versions(self._root, self._baseline.start.snapshot.commit, path):
            if self.contents.fingerprint([(path, version)]).get(path) == digest:
                return edit._replace(before=version)
        self._unsure.add(path)
        return edit

    def _planned_with_no_past(self, task: Task) -> list[str]:
        """List planned files whose history Kyro cannot see: the start commit is lost, or their repository is new."""
        known = self._baseline.start.snapshot.nested
        new = [folder for folder in self.now.nested if self._stored and folder not in known]
        inside = [path for folder in new for path in git.files_under(self._root, folder)]
        lost = [path for path in task["files_to_touch"] if self.lost_start and (self._root / path).is_file()]
        return [*filter(ownership.among(task["files_to_touch"]), inside), *lost]

    def _without_earlier(self, found: Edits, paths: list[str]) -> Edits:
        """Remove from these files' edits whatever was already uncommitted when the sprint began."""
        earlier, digests = self._baseline.earlier, baseline.earlier_digests(self.workspace, self.state)
        paths = [path for path in paths if found[path].before != found[path].after]
        found = self._into_old_code(found, {path: earlier[path] for path in paths if path in earlier})
        now = fingerprint(self._root, [path for path in paths if path in digests])
        return {path: edit for path, edit in found.items() if path not in now or now[path] != digests[path]}

    def _without_set_aside(self, task: Task, found: Edits) -> Edits:
        """Remove the edits that only come from stashing other work, or from reverting another unfinished task."""
        unfinished = [other["id"] for other in self._tasks if other is not task and other["status"] != "done"]
        taken_back = {row for name in unfinished for row in edits.reverse(self._baseline.tasks.get(name, {})).items()}
        as_committed = [path for path in found if path not in self.now.edits]
        stashed = history.stashed(self._root) if as_committed and self._baseline.covered.snapshot.edits else set()
        hidden = {path for path in as_committed if (path, found[path].before) in stashed}
        return {path: edit for path, edit in found.items() if path not in hidden and (path, edit) not in taken_back}
