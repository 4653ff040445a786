"""Change state from a verb: take the lock, save the change, and record it in the trace and for undo."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from kyro.app.session import Answer, Session, read_state, scope_name
from kyro.app.sparse_checkout import require_checked_out, require_workspace_checked_out
from kyro.app.state_scan import refuse_new_secrets
from kyro.domain.errors import KyroError
from kyro.domain.model import Json, State
from kyro.domain.sprint.routing import route
from kyro.domain.sprint.tasks import sprint_number
from kyro.store import state_backup, trace, undo
from kyro.store.load import load_project
from kyro.store.transaction import Draft, Transaction, transaction
from kyro.views.previews import conditional

# What others may do while `kyro run` is at work. None of it judges a task or changes what proves one.
BESIDE_A_RUN = ("debt", "risk", "rule", "adr", "decision", "handoff", "clarify", "unblock", "learn add", "learn remove")


class Change:
    def __init__(self, session: Session, documents: Transaction, role: str) -> None:
        self.session = session
        self.documents = documents
        self.act = session.act(role)
        self.warnings: list[str] = []
        # Whose trace a change that loads no scope belongs in, and whether `undo` must stop here.
        self.trail: str | None = None
        self.is_final = False
        # An undo or a merge brings back text that was written before, which the scan for secrets must not stop.
        self.restores = False
        self._state: State | None = None
        self._events: list[Json] = []
        self._news: str | None = None
        # The sprint and the tasks that the trace names for this change. An undo takes those of what it reverts.
        self.subject: Json = {}

    @property
    def state(self) -> State:
        if self._state is None:
            scope = scope_name(self.session)
            self._state = self.documents.state(scope)
            self.warnings += self.documents.reading(scope).warnings
            require_not_retired(self._state)
        return self._state

    def replace_state(self, state: State) -> None:
        workspace = self.session.workspace
        require_checked_out(workspace, self.session.cwd, [workspace.sprint_file(state["scope"])])
        self.documents.put_state(state)
        self._state = state

    def clause(self, text: str) -> str:
        """Word a later clause of a message. `commit` puts only the first one of a preview into the conditional."""
        return conditional(text) if self.session.dry_run else text

    def trace(self, kind: str, **fields: object) -> None:
        self._events.append({"type": kind, "actor": self.act.by, **fields})

    def commit(
        self, message: str, data: Json | None = None, *, reason: str | None = None, traced: bool = True
    ) -> Answer:
        """Save the change and return the verb's answer. Personal changes turn `traced` off, as the trace is shared."""
        reason = self.session.reason or reason
        changed = self.documents.commit(self.act.date, lambda drafts: self._scan(drafts, message, reason, traced))
        if state_backup.is_held(self.session.workspace):
            state_backup.take(self.session.workspace, self.documents.written)
        data = data or {}
        self.subject = self.subject or self._subject_of(data)
        if changed and traced and not self.session.dry_run:
            self._write_trace(message, reason)
            self._news = message
        if not self.session.dry_run:
            self._remember(message)
        elif changed:
            message = conditional(message)
        if self._state:
            data = {"scope": self._state["scope"], **data, **self._next_step(self._state)}
        data = {"message": message, **data, "warnings": self.warnings}
        return Answer(data, self.session.phase(changed))

    def _next_step(self, state: State) -> Json:
        if agent := self.session.agent:
            step = route(state, agent)
            return {"nextAction": step.action, "nextTaskId": step.task_id}
        # The commit has just derived the route for anyone, and stored it here.
        return {"nextAction": state["handoff"]["nextAction"], "nextTaskId": state["handoff"]["nextTaskId"]}

    def _scan(self, drafts: list[Draft], message: str, reason: str | None, traced: bool) -> None:
        call: Json = {"actor": self.act.by, "reason": reason}
        if self.restores:
            refuse_new_secrets(self.session.workspace, [], [call | {"reason": self.session.reason}])
        else:
            events = [call | {"message": message}, *self._events] if traced else []
            refuse_new_secrets(self.session.workspace, drafts, events)

    def announce(self) -> None:
        """Tell the plugins' listeners of the change. New warnings reach the answer, which shares the list."""
        workspace = self.session.workspace
        try:
            if self._news is None or not load_project(workspace).get("plugins"):
                return
            from kyro.plugins.announcing import announce

            scope = self._state["scope"] if self._state else self.trail
            facts = {"root": str(workspace.root), "scope": scope, "actor": self.act.by, "at": self.act.at}
            facts |= {"command": self.session.command, "message": self._news}
            self.warnings += announce(workspace, facts, self.documents.replaced, self._events)
        except KyroError as error:
            self.warnings.append(f"the change is saved, but no plugin could be told: {error.message}")

    def _remember(self, message: str) -> None:
        workspace = self.session.workspace
        # Setting Kyro up is not a change to undo.
        replaced = [r for r in self.documents.replaced if r.before is not None or r.path.name != "project.json"]
        about: Json = {
            "command": self.session.command,
            "message": message,
            **self.act._asdict(),
            "final": self.is_final,
            "subject": self.subject,
        }
        if replaced:
            with suppress(OSError, KyroError):
                undo.remember(workspace, about | {"scope": self._state and self._state["scope"]}, replaced)

    def _subject_of(self, data: Json) -> Json:
        # Task ids start again in each sprint, so an event names its task only together with the sprint.
        subject: Json = {"sprintN": sprint_number(self._state)} if self._state else {}
        if data.get("taskId"):
            subject["args"] = {"task": data["taskId"]}
        elif data.get("affectedTaskIds"):
            subject["args"] = {"tasks": data["affectedTaskIds"]}
        return subject

    def _write_trace(self, message: str, reason: str | None) -> None:
        session = self.session
        call: Json = {"type": "tool_command_run", "actor": self.act.by, "surface": session.surface}
        call |= {"command": session.command, "message": message}
        if "args" in self.subject:
            call["args"] = self.subject["args"]
        if reason:
            call["reason"] = reason
        scope = self._state["scope"] if self._state else self.trail or trace.PROJECT_TRAIL
        sprint = {"sprintN": self.subject["sprintN"]} if "sprintN" in self.subject else {}
        try:
            trace.append(session.workspace, scope, self.act.at, [sprint | event for event in (call, *self._events)])
        except (OSError, KyroError) as error:
            self.warnings.append(f"the change is saved, but the trace could not be written: {error}")


@contextmanager
def changing(session: Session, role: str = "agent", *, creating: bool = False) -> Iterator[Change]:
    """Yield a `Change` under the writer lock, then tell listeners. Only its `commit` writes anything."""
    require_workspace_checked_out(session.workspace, session.cwd)
    if not creating and not session.workspace.exists:
        raise KyroError("INVALID_PROJECT_STATE", "Kyro is not set up here", "kyro init")
    if not session.dry_run:
        require_not_a_worker()
    with transaction(session.workspace, dry_run=session.dry_run) as documents:
        discarded = _make_way_for_a_run(session)
        change = Change(session, documents, role)
        change.warnings += discarded
        yield change
    change.announce()


def require_not_a_worker() -> None:
    if role := os.environ.get("KYRO_ROLE"):
        message = f"this is a worker of `kyro run` (KYRO_ROLE={role}), and a worker writes no state"
        raise KyroError("WRITE_NOT_PERMITTED", message, "print your answer; the run records it")


def _make_way_for_a_run(session: Session) -> list[str]:
    """During `kyro run`, refuse verbs that would interfere, and undo workers' edits of state. Return any warnings."""
    workspace = session.workspace
    if session.dry_run or not state_backup.is_held(workspace):
        return []
    if session.surface != "run":
        if not state_backup.is_running(workspace):
            return []
        if not session.command.startswith(BESIDE_A_RUN):
            raise state_backup.busy()
    return state_backup.restore(workspace)


def require_not_retired(state: State) -> None:
    if state.get("retirement"):
        raise KyroError("SCOPE_RETIRED", f"{state['scope']} is retired, and that is final", "kyro scope list")


def read_changeable(session: Session) -> State:
    """Read the state without the lock, for a verb that runs checks or gates before it changes anything."""
    state = read_state(session)
    require_not_retired(state)
    return state


def diverged(what: str) -> KyroError:
    return KyroError("STATE_DIVERGED", f"{what} changed while the checks ran", "run the same command again")
