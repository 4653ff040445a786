"""`Kyro`, and the methods that take a sprint from plan to close."""

from collections.abc import Sequence
from typing import Literal, cast

from kyro.sdk._calling import Document, StrPath, Texts, file_names
from kyro.sdk._reading import Reading
from kyro.sdk._records import Records
from kyro.sdk._results import Audited, Change, Closed, Digested, Kind, Planned, Recorded, Reviewed, Step, TaskChange


class Kyro(Reading, Records):
    """One project's verbs. It keeps nothing between calls, so threads may share it.

    `confirm=True` is the CLI's `--yes`. Where the CLI would exit with a refusal, a method raises a `KyroError`.
    """

    def init(self, *, agents: Texts = ()) -> Change:
        """Set the project up, for these hosts or else those detected. It adds no check."""
        return cast(Change, self._write("init", agents=agents))

    def plan(self, plan: Document, *, overrides: Texts = ()) -> Planned:
        """Start a scope or plan its next sprint, from a dict or a JSON file. See `kyro plan --example`."""
        return cast(Planned, self._write("plan", source=self._source(plan), overrides=overrides))

    def update_plan(self, changes: Document, *, digest: str | None = None, confirm: bool = False) -> Digested:
        """Preview a change to the active sprint; with the preview's `digest` and `confirm`, apply it."""
        source = self._source(changes)
        return cast(Digested, self._write("plan", source=source, update_active=True, digest=digest, yes=confirm))

    def update_roadmap(self, changes: Document, *, digest: str | None = None, confirm: bool = False) -> Digested:
        """Preview a change to the planned sprints; with the preview's `digest` and `confirm`, apply it."""
        source = self._source(changes)
        return cast(Digested, self._write("plan", source=source, roadmap=True, digest=digest, yes=confirm))

    def quick(
        self, title: str, *, checks: Texts = (), files: Sequence[StrPath] = (), kind: Kind | None = None
    ) -> TaskChange:
        """Start one small task in a scope of its own."""
        return cast(TaskChange, self._write("quick", title=title, checks=checks, files=file_names(files), kind=kind))

    def import_backlog(self, path: StrPath, *, confirm: bool = False) -> Change:
        """Bring in another tool's backlog. With `confirm`, a second import may also remove, cancel and reopen."""
        return cast(Change, self._write("import", path=self._source(path), yes=confirm))

    def clarify(self, question: str | int, answer: str | None = None) -> Step:
        """Answer an open question, given by number or text. Without `answer`, open a new one."""
        return cast(Step, self._write("clarify", question=question, answer=answer))

    def start(self, task_id: str) -> TaskChange:
        """Mark a task as in progress."""
        return cast(TaskChange, self._write("start", task_id=task_id))

    def add_emergent(
        self,
        title: str,
        *,
        acceptance: Texts,
        description: str | None = None,
        checks: Texts = (),
        files: Sequence[StrPath] = (),
        depends_on: Texts = (),
        risk: Literal["low", "medium", "high"] | None = None,
        kind: Kind | None = None,
        context: str | None = None,
        scenarios: Texts = (),
        concerns: Texts = (),
    ) -> TaskChange:
        """Add a task that came up during the sprint."""
        task = {"description": description, "checks": checks, "files": file_names(files), "depends_on": depends_on}
        task |= {"context": context, "scenarios": scenarios, "concerns": concerns}
        done = self._write("add-emergent", title=title, acceptance=acceptance, risk=risk, kind=kind, **task)
        return cast(TaskChange, done)

    def record_evidence(
        self,
        task_id: str,
        summary: str,
        *,
        files: Sequence[StrPath] = (),
        run: Texts = (),
        validation: Texts = (),
        notes: str | None = None,
        status: Literal["done", "blocked"] = "done",
        timeout: int | None = None,
        unproven: str | None = None,
        changed_tests: str | None = None,
        proves: Texts = (),
    ) -> Recorded:
        """Run the task's checks and record it as done, or raise `CheckFailedError`. `blocked` runs no check.

        `unproven` says why no test can show the change, and `changed_tests` why tests that passed had to change.
        Each of `proves` is `N=TEST`, and ties criterion N to a test.
        """
        account = {"summary": summary, "files": file_names(files), "validation": validation, "notes": notes}
        account |= {"unproven": unproven, "changed_tests": changed_tests, "proves": proves}
        done = self._write("record-evidence", task_id=task_id, run=run, status=status, timeout=timeout, **account)
        return cast(Recorded, done)

    def dispose(
        self,
        task_id: str,
        disposition: Literal["deferred", "superseded", "cancelled"],
        *,
        reason: str,
        target: str | None = None,
    ) -> TaskChange:
        """Take a task out of the sprint. `target` is `debt:ID` or `sprint:N` if deferred, `task:ID` if superseded."""
        done = self._write("record-evidence", task_id=task_id, disposition=disposition, reason=reason, target=target)
        return cast(TaskChange, done)

    def review(
        self,
        task_id: str,
        verdict: Literal["pass", "fail"],
        *,
        findings: Texts = (),
        checked: Texts = (),
        waived: Texts = (),
        overrides: Texts = (),
        digest: str | None = None,
        confirm: bool = False,
    ) -> Reviewed:
        """Judge a task. A finding is `severity:text`, a waiver `number::reason`, and an override `gate::reason`."""
        grounds = {"findings": findings, "checked": checked, "waived": waived, "overrides": overrides}
        done = self._write("review", task_id=task_id, verdict=verdict, digest=digest, yes=confirm, **grounds)
        return cast(Reviewed, done)

    def unblock(self, task_id: str, *, reason: str, confirm: bool = False) -> TaskChange:
        """Give a blocked task another try."""
        return cast(TaskChange, self._write("unblock", task_id=task_id, reason=reason, yes=confirm))

    def record_qa(
        self, verdict: Literal["pass", "fail"], *, findings: Texts = (), reopen: Texts = (), confirm: bool = False
    ) -> Audited:
        """Store an audit's result. A fail reopens the named tasks, or else makes a task of each critical finding."""
        return cast(Audited, self._write("record-qa", verdict=verdict, findings=findings, reopen=reopen, yes=confirm))

    def close_sprint(
        self,
        summary: str | None = None,
        *,
        learnings: Texts = (),
        recommendations: Texts = (),
        outcome: str | None = None,
        note: str | None = None,
        overrides: Texts = (),
        timeout: int | None = None,
        rerun: bool = False,
        met: Texts = (),
        confirm: bool = False,
    ) -> Closed:
        """Run every check again on the final tree, then archive the sprint. Needs `confirm`.

        `met` names the lines of the definition of done that hold, as `--met` does.
        """
        retro = {"summary": summary, "learnings": learnings, "recommendations": recommendations, "note": note}
        running = {"timeout": timeout, "rerun": rerun, "met": met}
        done = self._write("close-sprint", outcome=outcome, overrides=overrides, yes=confirm, **running, **retro)
        return cast(Closed, done)

    def set_active_scope(self, name: str, *, confirm: bool = False) -> Change:
        """Choose the scope that this clone acts on. Needs `confirm`."""
        return cast(Change, self._write("scope set-active", name=name, yes=confirm))

    def complete_scope(
        self,
        summary: str | None = None,
        *,
        accept_open_debt: bool = False,
        reason: str | None = None,
        confirm: bool = False,
    ) -> Step:
        """End the scope. Needs `confirm`, and to leave debt open, a `reason`."""
        debt = {"accept_open_debt": accept_open_debt, "reason": reason}
        return cast(Step, self._write("scope complete", summary=summary, yes=confirm, **debt))

    def reopen_scope(self, *, reason: str, confirm: bool = False) -> Step:
        """Open a completed scope for another sprint. Needs `confirm`."""
        return cast(Step, self._write("scope reopen", reason=reason, yes=confirm))

    def retire_scope(self, *, reason: str, digest: str | None = None, confirm: bool = False) -> Digested:
        """Preview ending the scope for good; with the preview's `digest` and `confirm`, do it."""
        return cast(Digested, self._write("scope retire", reason=reason, digest=digest, yes=confirm))

    def repair(self, *, confirm: bool = False) -> Step:
        """Mend the scope's broken records. Needs `confirm`."""
        return cast(Step, self._write("repair", yes=confirm))

    def undo(self, *, confirm: bool = False) -> Change:
        """Preview reverting the last change to state; with `confirm`, revert it."""
        return cast(Change, self._write("undo", yes=confirm))
