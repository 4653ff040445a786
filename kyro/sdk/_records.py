"""The methods that keep a project's records."""

from typing import Literal, cast

from kyro.sdk._calling import Caller, Texts
from kyro.sdk._errors import InvalidInputError
from kyro.sdk._results import HandoffChange, RecordChange

Priority = Literal["critical", "high", "medium", "low"]


class Records(Caller):
    def _record(self, verb: str, **arguments: object) -> RecordChange:
        return cast(RecordChange, self._write(verb, **arguments))

    def add_debt(
        self, title: str, *, priority: Priority | None = None, target: int | None = None, note: str | None = None
    ) -> RecordChange:
        """Record work that is known and not done. `target` is the sprint that it is due in."""
        return self._record("debt add", title=title, priority=priority, target=target, note=note)

    def start_debt(self, debt_id: str) -> RecordChange:
        """Mark an item as being worked on."""
        return self._record("debt start", debt_id=debt_id)

    def resolve_debt(self, debt_id: str, *, note: str | None = None) -> RecordChange:
        """Mark an item as settled."""
        return self._record("debt resolve", debt_id=debt_id, note=note)

    def defer_debt(self, debt_id: str, *, target: int, note: str) -> RecordChange:
        """Put an item off until the sprint `target`."""
        return self._record("debt defer", debt_id=debt_id, target=target, note=note)

    def escalate_debt(self, debt_id: str, priority: Priority) -> RecordChange:
        """Raise an item's priority."""
        return self._record("debt escalate", debt_id=debt_id, priority=priority)

    def add_rule(self, rule: str, *, tags: Texts = (), shared: bool = False) -> RecordChange:
        """Add a rule that briefs will carry. A `shared` one holds in every scope, as with `--global`."""
        return self._record("rule add", text=rule, tags=tags, shared=shared)

    def remove_rule(self, rule_id: str) -> RecordChange:
        """Take a rule out of force. It stays on record."""
        return self._record("rule remove", rule_id=rule_id)

    def add_adr(
        self,
        title: str,
        *,
        context: str,
        decision: str,
        consequences: Texts,
        alternatives: Texts,
        tasks: Texts = (),
        supersedes: Texts = (),
    ) -> RecordChange:
        """Record an accepted architecture decision."""
        reasoning = {"context": context, "consequences": consequences, "alternatives": alternatives}
        return self._record("adr add", title=title, decision=decision, tasks=tasks, supersedes=supersedes, **reasoning)

    def add_decision(
        self, decision: str, *, rationale: str, alternatives: Texts = (), tasks: Texts = ()
    ) -> RecordChange:
        """Log a choice that is too small for an ADR."""
        return self._record(
            "decision add", decision=decision, rationale=rationale, alternatives=alternatives, tasks=tasks
        )

    def add_scenario(self, requirement: str, *, given: str, when: str, then: str) -> RecordChange:
        """Illustrate a requirement, named by its id."""
        return self._record("scenario add", requirement=requirement, given=given, when=when, then=then)

    def link_scenario(self, task_id: str, scenario_id: str) -> RecordChange:
        """Say that a task delivers a scenario."""
        return self._record("scenario link", task_id=task_id, scenario_id=scenario_id)

    def add_learning(self, text: str, *, paths: Texts = ()) -> RecordChange:
        """Note, for this clone, what to do next time. `paths` are globs that limit the tasks it is shown for."""
        return self._record("learn add", text=text, paths=paths)

    def add_check(
        self,
        check_id: str,
        run: str,
        *,
        on: Texts = (),
        paths: Texts = (),
        timeout: int | None = None,
        confirm: bool = False,
    ) -> RecordChange:
        """Add a shell command that proves work. `on` holds task, commit or close; the default is task and close."""
        return self._record("check add", check_id=check_id, run=run, on=on, paths=paths, timeout=timeout, yes=confirm)

    def remove_check(self, check_id: str, *, confirm: bool = False) -> RecordChange:
        """Remove one of the project's checks."""
        return self._record("check remove", check_id=check_id, yes=confirm)

    def handoff(
        self, note: str, *, assumptions: Texts = (), pending_decisions: Texts = (), discarded: Texts = ()
    ) -> HandoffChange:
        """Leave a note for whoever comes next. It replaces the last one; the lists are added to."""
        lists = {"assumptions": assumptions, "pending_decisions": pending_decisions, "discarded": discarded}
        if not str(note or "").strip():
            raise InvalidInputError("INVALID_INPUT", "note cannot be blank", "say where things stand")
        return cast(HandoffChange, self._write("handoff", note=note, **lists))
