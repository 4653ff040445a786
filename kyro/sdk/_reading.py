"""The methods that change no state."""

from typing import cast

from kyro.domain.model import Adr, Check, Debt, Rule
from kyro.sdk._calling import Caller, StrPath, Texts, path_text
from kyro.sdk._reports import Comparison, Cost, Explanation, GateResult, Graph, Pattern, Proved
from kyro.sdk._results import Brief, Diagnosis, Dossier, Event, Finding, Hit, ScopeRow, Status, TaskRow, Verification


class Reading(Caller):
    def status(self) -> Status:
        """Where the work stands."""
        return cast(Status, self._read("status"))

    def context_pack(self, task_id: str | None = None) -> Brief:
        """The next step with all that it needs, or the brief of one task."""
        return cast(Brief, self._read("context-pack", task_id=task_id))

    def tasks(self) -> list[TaskRow]:
        """The tasks of the active sprint."""
        return list(self._read("scope inspect")["tasks"])

    def scopes(self) -> list[ScopeRow]:
        """Every scope, with its status and next step."""
        return list(self._read("scope list")["scopes"])

    def debt(self) -> list[Debt]:
        """The scope's debt, resolved or not."""
        return list(self._read("debt list")["debt"])

    def rules(self) -> list[Rule]:
        """The rules in force: the scope's and the global ones."""
        return list(self._read("rule list")["rules"])

    def adrs(self) -> list[Adr]:
        """The scope's architecture decisions."""
        return list(self._read("adr list")["adrs"])

    def checks(self) -> list[Check]:
        """The project's checks."""
        return list(self._read("check list")["checks"])

    def recall(self, query: str, *, kinds: Texts = (), limit: int | None = None, current: bool = False) -> list[Hit]:
        """Search decisions, rules, learnings, debt and closed sprints. `current` leaves out what no longer holds."""
        return list(self._read("recall", query=[query], kinds=kinds, limit=limit, current=current)["hits"])

    def trace(self, *, tail: int | None = None, task_id: str | None = None, since: str | None = None) -> list[Event]:
        """The audit trail, oldest first. `since` is a time such as `2026-01-31` or `2h`."""
        return list(self._read("trace", tail=tail, task_id=task_id, since=since)["events"])

    def why(self, name: StrPath) -> Explanation:
        """Why a file or task exists, or what proves a requirement. `name` is any id, a file or a folder."""
        return cast(Explanation, self._read("why", name=path_text(name)))

    def graph(self, *, sprint: int | None = None) -> Graph:
        """A sprint's task dependencies and critical path. The default is the active sprint, else the last."""
        return cast(Graph, self._read("graph", sprint=sprint))

    def diff(self, base: str, head: str | None = None) -> Comparison:
        """What happened between two git revisions, or one and the working tree. Without a `scope`, in every scope."""
        return cast(Comparison, self._read("diff", base=base, head=head))

    def gate(self, name: str | None = None) -> list[GateResult]:
        """Run one quality gate, or all. Raises `CheckFailedError` if one blocks."""
        return list(self._read("gate", name=name)["gates"])

    def patterns(self) -> list[Pattern]:
        """The conventions that the code follows, counted."""
        return list(self._read("patterns")["patterns"])

    def cost(self, *, sprint: int | None = None) -> Cost:
        """The tokens, money and time that `kyro run`'s workers have spent."""
        return cast(Cost, self._read("cost", sprint=sprint))

    def analyze(self) -> list[Finding]:
        """What is inconsistent, uncovered or overdue. Raises `CheckFailedError` if a finding would stop a close."""
        return list(self._read("analyze")["findings"])

    def doctor(self, *, artifacts: bool = False) -> list[Diagnosis]:
        """Check Kyro's files, and with `artifacts` the archives too. Raises `StateError` if one is damaged."""
        return list(self._read("doctor", artifacts=artifacts)["checks"])

    def qa(self, *, timeout: int | None = None, rerun: bool = False) -> Dossier:
        """Run the sprint's checks again, and return the auditor's dossier. Raises `CheckFailedError` if one fails."""
        return cast(Dossier, self._read("qa", timeout=timeout, rerun=rerun))

    def verify(self, *, base: str | None = None, timeout: int | None = None) -> Verification:
        """Validate the state and run every passed task's checks again, as CI does. Raises if anything fails."""
        return cast(Verification, self._read("verify", base=base, timeout=timeout))

    def prove(
        self, *, base: str | None = None, checks: Texts = (), thorough: bool = False, timeout: int | None = None
    ) -> Proved:
        """Find out whether the tests fail without the present change. It needs no `init` and no sprint."""
        return cast(Proved, self._read("prove", base=base, checks=checks, thorough=thorough, timeout=timeout))
