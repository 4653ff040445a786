"""One round of work on a task. Evidence, verdict and commit happen only in the tree where the run started."""

import re
from collections.abc import Iterable

from kyro.app.brief import build_brief
from kyro.autopilot import briefs, commits, proving, reviewing, unfinished, worktrees
from kyro.autopilot.reports import OPTIONAL_KEYS, Report
from kyro.autopilot.run import Failed, WorkerFailed
from kyro.autopilot.task_trees import UNFINISHED, TaskTree
from kyro.autopilot.workers import Step, ask
from kyro.domain.errors import KyroError
from kyro.domain.evidence.ownership import stale_files
from kyro.domain.model import Evidence, Json
from kyro.domain.sprint import rounds, work
from kyro.domain.sprint.rounds import Story
from kyro.domain.sprint.tasks import awaits_review, find_task, has_passed
from kyro.domain.text import listing, unique
from kyro.proof.changes import SprintFiles, evidence_files
from kyro.store.workspace import Workspace, read_if_any, read_quietly
from kyro.views.brief import task_text

CONFLICT_MARKER = rb"(?m)^(<{7}|>{7}) "
# Work may have been parked with a conflict still in it. git's marker then names the commit that Kyro saved.
OWN_MARKER = rb"(?m)^>{7} \w+ \(" + UNFINISHED.encode()
# A hook may change the work once for each tool in it. One that never stops doing so fails the round.
MOST_COMMITS_TRIED = 4


class GaveUp(Exception):
    pass


class Overtaken(Exception):
    """Other work was committed first, and conflicts with this. That is nobody's fault, so it costs no round."""


class Attempt:
    def __init__(self, tree: TaskTree, task_id: str, sprint: int, story: Story) -> None:
        self.run, self.tree, self.task_id, self.sprint, self.story = tree.run, tree, task_id, sprint, story
        self.conflicted = unfinished.resume(tree) + self._marked(tree.work, OWN_MARKER)
        # The implementer's word on work that has not been faulted. While it stands, no implementer is started.
        self.report: Report | None = None
        # The commit and the work that the task's recorded evidence is about.
        self._proved: tuple[str, str] | None = None

    def take_up(self, evidence: Evidence, *, is_a_runs: bool) -> None:
        """Go on from evidence that awaits its review. An earlier run's is recorded again, as the tree may differ."""
        self.report = Report.of_evidence(evidence)
        if not (is_a_runs or self.tree.work):
            self._proved = self.tree.base, self.tree.identity

    def make(self) -> None:
        """Return once the task has passed and is committed."""
        report = self.report = self.report or self._implement()
        work_done = self.tree.identity
        try:
            if self.tree.top:
                self._integrate(report)
            else:
                self._settle(self.tree, report)
        except Overtaken:
            self.report = None
            raise
        except Failed as failed:
            if (kind := failed.round["kind"]) != "checker":
                # The same files with a new reason are a new try, and not the same diff again.
                failed.round["diff"] = " ".join([work_done, *(report.reasons_given if kind == "check" else [])])
                self.report = None
            raise

    def ask_for_a_ruling(self) -> Json:
        question = (
            "The implementer and the checker keep disagreeing about this task. Read the work and their rounds, and "
            "rule on what the criteria require. Both get your ruling for one last round. You cannot waive a criterion."
        )
        parts = {"Your step": question, **self._situation(None), "The change": self._shown_diff(self.tree)}
        return ask(self.run, Step("architect", "worker-ruling", parts, self.tree, self.sprint))

    def _implement(self) -> Report:
        run, tree = self.run, self.tree
        self._proved = None
        self.story.pop("reviewed", None)
        if tree.top:
            self.conflicted += worktrees.catch_up(tree)
        copies = worktrees.copy_state(tree) if tree.top else {}
        parts = self._situation(None) | {"What your answer may add": OPTIONAL_KEYS}
        if unsettled := self._unsettled():
            parts["Conflicts"] = f"Other work was committed meanwhile. Settle the conflict markers in: {unsettled}"
        try:
            answer = ask(run, Step("implementer", "worker-implementer", parts, tree, self.sprint))
        except WorkerFailed as failure:
            raise Failed("implementer", str(failure)) from None
        if edited := [path.name for path, content in copies.items() if read_if_any(path) != content]:
            run.warn(f"the implementer of {self.task_id} edited its copy of {listing(edited)}, so that was discarded")
        if answer["status"] == "blocked":
            raise GaveUp(answer["summary"])
        if unsettled := self._unsettled():
            raise Failed("conflict", f"conflict markers remain in {unsettled}", tree.identity)
        if rejection := rounds.already_rejected(self.story, tree.identity):
            raise Failed("review", rejection["failure"], tree.identity)
        return Report.of_answer(answer)

    def _unsettled(self) -> str | None:
        marked = self._marked(unique(self.conflicted), CONFLICT_MARKER)
        return listing(marked, 50) if marked else None

    def _marked(self, paths: Iterable[str], marker: bytes) -> list[str]:
        return [path for path in paths if re.search(marker, read_quietly(self.tree.root / path))]

    def _integrate(self, report: Report) -> None:
        """The slow steps happen in the worktree, beside other tasks'. Then its work has the main tree to itself."""
        run, tree = self.run, self.tree
        worktrees.copy_state(tree)
        rehearsal = proving.prove(tree, self.task_id, report).data
        if not rehearsal["verdict"]:
            self._opinion(tree, rehearsal["evidence"])
        with run.progress.doing(self.task_id, "waiting to be integrated"):
            run.main_tree.acquire()
        try:
            main = TaskTree(run, tree.owner, run.root)
            with unfinished.occupied(main, is_copy=True):
                if tree.saved and tree.work:
                    unfinished.share(tree, tree.saved)
                    if conflicted := unfinished.put_in(main, tree.saved):
                        raise Overtaken(f"it conflicts with work committed meanwhile, in {listing(conflicted)}")
                self._settle(main, report)
        finally:
            run.main_tree.release()
        tree.mark_committed()

    def _settle(self, main: TaskTree, report: Report) -> None:
        run = self.run
        try:
            for _ in range(MOST_COMMITS_TRIED):
                self._prove_unless_recorded(main, report)
                if not has_passed(run.task(self.task_id)):
                    opinion = self._opinion(main, None)
                    main.require_as_claimed()
                    reviewing.record_verdict(run, run.task(self.task_id), opinion)
                if commits.commit_task(main, run.task(self.task_id)):
                    return
            raise Failed("check", "a git hook changes the task's files at every try to commit them")
        except (Failed, KyroError):
            unfinished.withdraw_pass(run, run.scope, self.task_id)
            raise

    def _prove_unless_recorded(self, main: TaskTree, report: Report) -> None:
        run, task = self.run, self.run.task(self.task_id)
        is_recorded = awaits_review(task) and self._proved == (main.base, main.identity)
        if not is_recorded or stale_files(task, evidence_files(run.workspace, [task])):
            run.noted(proving.prove(main, self.task_id, report), self.task_id)
            self._proved = main.base, main.identity

    def _opinion(self, tree: TaskTree, unrecorded: Evidence | None) -> Json:
        def step() -> Step:
            parts = {**self._situation(unrecorded), "The change": self._shown_diff(tree)}
            return Step("checker", "worker-checker", parts, tree, self.sprint)

        return reviewing.opinion_of(tree, self.run.task(self.task_id), self.story, step)

    def _situation(self, unrecorded: Evidence | None) -> dict[str, str]:
        state = self.run.state()
        if unrecorded:
            work.record(find_task(state, self.task_id), unrecorded, "done")
        told = [f"Round {number}: {failed['failure']}" for number, failed in enumerate(self.story["rounds"], 1)]
        return {
            "The task": task_text(build_brief(self.run.workspace, state, self.task_id)),
            "Rounds that failed; the work so far is in the tree": "\n\n".join(told),
            "The architect's ruling, which binds you": self.story.get("ruling") or "",
        }

    def _shown_diff(self, tree: TaskTree) -> str:
        """What the task changed, which includes work that a person committed before the run."""
        files = SprintFiles(Workspace(tree.root), self.run.state(), list(tree.work))
        change = files.of_task(find_task(files.state, self.task_id))
        return briefs.shown_diff(files.texts(lambda: change.own).patch()) or "No file changed."
