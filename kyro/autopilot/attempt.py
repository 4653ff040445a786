"""One round of work on a task. Evidence, verdict and commit happen only in the tree where the run started."""

import re

from kyro.app.brief import build_brief
from kyro.app.session import Answer
from kyro.autopilot import briefs, commits, task_trees, unfinished, worktrees
from kyro.autopilot.reports import ADVICE, OPTIONAL_KEYS, WRITE_A_TEST, Report
from kyro.autopilot.run import Run
from kyro.autopilot.task_trees import TaskTree
from kyro.autopilot.workers import Step, WorkerFailed, ask
from kyro.commands.evidence import record_evidence
from kyro.commands.review import review
from kyro.domain.errors import KyroError
from kyro.domain.evidence.grades import below_minimum
from kyro.domain.evidence.ownership import stale_files
from kyro.domain.model import Evidence, Json, Task
from kyro.domain.sprint import rounds, work
from kyro.domain.sprint.rounds import Kind, Round, Story
from kyro.domain.sprint.tasks import awaits_review, find_task, has_passed
from kyro.domain.text import listing, unique
from kyro.proof import checkout
from kyro.proof.changes import SprintFiles, evidence_files
from kyro.proof.fingerprint import fingerprint
from kyro.scanning.texts import without_secrets
from kyro.store.load import load_policy
from kyro.store.workspace import Workspace, read_if_any
from kyro.views.brief import task_text

CONFLICT_MARKER = rb"(?m)^(<{7}|>{7}) "


class Failed(Exception):
    def __init__(self, kind: Kind, failure: str, diff: str | None = None) -> None:
        super().__init__(failure)
        self.round: Round = {"kind": kind, "failure": failure, "diff": diff}


class GaveUp(Exception):
    pass


class Attempt:
    def __init__(self, run: Run, task_tree: TaskTree, sprint: int, story: Story, conflicted: list[str]) -> None:
        self.run, self.task_tree, self.sprint, self.story = run, task_tree, sprint, story
        self.task_id = task_tree.task_id
        self.conflicted = conflicted
        # The implementer's word on work that has not been faulted. While it stands, no implementer is started.
        self.report: Report | None = None
        self._diff: str | None = None

    def make(self) -> None:
        """Returns once the task has passed and is committed."""
        try:
            report = self.report = self.report or self._implement()
            if self.task_tree.top:
                self._integrate(report)
            else:
                self._settle(self.task_tree, report, None)
        except Failed as failed:
            if failed.round["kind"] != "checker":
                self.report = None
            raise

    def ask_for_a_ruling(self) -> Json:
        question = (
            "The implementer and the checker keep disagreeing about this task. Read the work and their rounds, and "
            "rule on what the criteria require. Both get your ruling for one last round. You cannot waive a criterion."
        )
        parts = {"Your step": question, **self._situation(None), "The change": self._shown_diff(self.task_tree)}
        return ask(self.run, Step("architect", "worker-ruling", parts, self.task_tree.root, self.sprint, self.task_id))

    def _implement(self) -> Report:
        run, task_tree = self.run, self.task_tree
        if task_tree.top:
            self.conflicted += worktrees.catch_up(run, task_tree)
        copies = worktrees.copy_state(run, task_tree) if task_tree.top else {}
        parts = self._situation(None) | {"What your answer may add": OPTIONAL_KEYS}
        if unsettled := self._unsettled():
            parts["Conflicts"] = f"Other work was committed meanwhile. Settle the conflict markers in: {unsettled}"
        try:
            answer = ask(
                run, Step("implementer", "worker-implementer", parts, task_tree.root, self.sprint, self.task_id)
            )
        except WorkerFailed as failure:
            raise Failed("implementer", str(failure)) from None
        if edited := [path.name for path, content in copies.items() if read_if_any(path) != content]:
            run.warn(f"the implementer of {self.task_id} edited its copy of {listing(edited)}, so that was discarded")
        if answer["status"] == "blocked":
            raise GaveUp(answer["summary"])
        self._diff = task_trees.work_on(run, task_tree).tree
        if unsettled := self._unsettled():
            raise Failed("conflict", f"conflict markers remain in {unsettled}", self._diff)
        if rejection := rounds.already_rejected(self.story, self._diff):
            raise Failed("review", rejection["failure"], self._diff)
        return Report.of_answer(answer)

    def _unsettled(self) -> str | None:
        root = self.task_tree.root
        marked = [path for path in self.conflicted if re.search(CONFLICT_MARKER, read_if_any(root / path) or b"")]
        return listing(unique(marked), 50) if marked else None

    def _integrate(self, report: Report) -> None:
        """The slow steps happen in the worktree, beside other tasks'. Then its work has the main tree to itself."""
        run, task_tree = self.run, self.task_tree
        worktrees.copy_state(run, task_tree)
        rehearsal = self._prove(task_tree, report).data
        opinion = None if rehearsal["verdict"] else self._check(task_tree, rehearsal["evidence"])
        done, main = task_trees.work_on(run, task_tree), task_tree._replace(root=run.root, top=None)
        with run.main_tree, unfinished.occupied(run, main):
            try:
                if done.files and (conflicted := checkout.apply(main.root, done.commit)):
                    raise Failed("conflict", f"it conflicts with work committed meanwhile, in {listing(conflicted)}")
                # A merge that was clean may still give files that the checker never saw.
                is_as_seen = fingerprint(main.root, done.files) == fingerprint(task_tree.root, done.files)
                self._settle(main, report, opinion if is_as_seen else None)
            finally:
                if not has_passed(run.task(self.task_id)):
                    checkout.restore(main.root, done.files)

    def _settle(self, main: TaskTree, report: Report, opinion: Json | None) -> None:
        run = self.run
        task = run.task(self.task_id)
        is_recorded = awaits_review(task) and task["evidence"] and not self.task_tree.top
        if not is_recorded or self._too_low(task) or stale_files(task, evidence_files(run.workspace, [task])):
            run.noted(self._prove(main, report), self.task_id)
        if not has_passed(run.task(self.task_id)):
            self._record_verdict(opinion or self._check(main, None))
        commits.commit_task(run, main, run.task(self.task_id))

    def _prove(self, task_tree: TaskTree, report: Report) -> Answer:
        """Outside the main tree, this is a dry run."""
        try:
            answer = self._record_evidence(task_tree, report)
        except KyroError as error:
            if error.code == "INVALID_INPUT" and report.proves:
                # They only guide the checker, and a worker with no shell has to guess at a test's name.
                self.run.warn(f"the tests that {self.task_id} tied to its criteria are left out: {error.message}")
                return self._prove(task_tree, report._replace(proves=()))
            if error.code not in ADVICE:
                raise
            raise self._refused(error, ADVICE[error.code], report) from None
        task = find_task(self.run.state(), self.task_id)
        work.record(task, answer.data["evidence"], "done")
        if too_low := self._too_low(task):
            raise self._refused(too_low, WRITE_A_TEST, report)
        return answer

    def _too_low(self, task: Task) -> KyroError | None:
        return below_minimum(task, load_policy(self.run.workspace))

    def _refused(self, error: KyroError, advice: str, report: Report) -> Failed:
        """The same files with a new reason are a new try, and not the same diff again."""
        tried = self._diff and " ".join([self._diff, *report.reasons_given])
        return Failed("check", f"{error.message}\n{advice}".rstrip(), tried)

    def _record_evidence(self, task_tree: TaskTree, report: Report) -> Answer:
        run, root = self.run, task_tree.root
        run.require_not_interrupted()
        # Named, so that the evidence covers what will be committed. `--file` would read a backslash as a separator.
        files = [path for path in task_trees.files_of(run, task_tree) if "\\" not in path]
        session = run.acting("record-evidence", "implementer")._replace(
            workspace=Workspace(root),
            cwd=root,
            dry_run=root != run.root,
            show=lambda line: run.say(f"{self.task_id}: {line}"),
        )
        with run.running_checks(root):
            return record_evidence(session, self.task_id, files=files, **report._asdict())

    def _check(self, task_tree: TaskTree, unrecorded: Evidence | None) -> Json:
        task = self.run.task(self.task_id)
        parts = {**self._situation(unrecorded), "The change": self._shown_diff(task_tree)}
        step = Step("checker", "worker-checker", parts, task_tree.root, self.sprint, self.task_id)
        try:
            return ask(self.run, step._replace(problems=lambda answer: rounds.unknown_criteria(task, answer)))
        except WorkerFailed as failure:
            raise Failed("checker", str(failure)) from None

    def _record_verdict(self, opinion: Json) -> None:
        run, session = self.run, self.run.acting("review", "checker")
        verdict, findings = rounds.verdict_of(run.task(self.task_id), opinion)
        met = [str(number) for number in opinion["met"]]
        try:
            answer = review(session, self.task_id, verdict, checked=met, findings=findings)
        except KyroError as error:
            if error.code != "GATE_FAILED":
                raise
            verdict, findings = "fail", [*findings, without_secrets(f"critical:{error.message}")]
            answer = review(session, self.task_id, verdict, checked=met, findings=findings)
        run.noted(answer, self.task_id)
        if verdict == "fail":
            raise Failed("review", f"the review failed: {'; '.join(filter(rounds.is_critical, findings))}", self._diff)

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

    def _shown_diff(self, task_tree: TaskTree) -> str:
        """What the task changed, which includes work that a person committed before the run."""
        named = task_trees.files_of(self.run, task_tree)
        files = SprintFiles(Workspace(task_tree.root), self.run.state(), named)
        change = files.of_task(find_task(files.state, self.task_id))
        return briefs.shown_diff(files.texts(lambda: change.own).patch()) or "No file changed."
