"""plan: start a scope, plan its next sprint, or change the plan in place."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from kyro.app import planning
from kyro.app.amending import amend, require_open
from kyro.app.brief import with_next_step
from kyro.app.declaration import OVERRIDING, Tool, command
from kyro.app.inputs import Source, input_name, read_input
from kyro.app.options import DIGEST, OVERRIDE, SOURCE, UsageError, switch
from kyro.app.planning import named_scope
from kyro.app.session import Answer, Session
from kyro.app.two_step import two_step
from kyro.domain.errors import KyroError, refuse_problems
from kyro.domain.model import Json
from kyro.domain.plan import amending, roadmap
from kyro.domain.records import debt
from kyro.domain.sprint.routing import planned_sprints
from kyro.domain.text import counted, listing
from kyro.store import schemas
from kyro.views.answers import plan_text


def _update_active(session: Session, source: Source, digest: str | None) -> Answer:
    session, given, warnings = _read(session, source, "update-active")
    with _naming(warnings), two_step(session, digest, given, "amend_plan") as (change, current):
        change.warnings += warnings
        return amend(change, amending.with_spec_lifted(given), current)


def _update_roadmap(session: Session, source: Source, digest: str | None) -> Answer:
    session, given, warnings = _read(session, source, "roadmap")
    with _naming(warnings), two_step(session, digest, given, "amend_plan") as (change, current):
        state = change.state
        require_open(state)
        changes = roadmap.revise(state, given)
        amending.log_evolution(state, given["reason"], changes, change.act)
        change.warnings += warnings
        if stranded := [
            item["id"] for item in debt.unresolved(state) if item["targetSprint"] in given.get("cancel", [])
        ]:
            change.warnings.append(f"due in a cancelled sprint, and still unresolved: {listing(stranded)}")
        data = {"digest": current, "changes": changes, "roadmap": state["roadmap"]["sprints"]}
        message = f"Made {counted(len(changes), 'change')} to the roadmap; {len(planned_sprints(state))} planned"
        return with_next_step(change, change.commit(message, data, reason=given["reason"]))


@contextmanager
def _naming(ignored_keys: list[str]) -> Iterator[None]:
    """A misspelt key is the usual reason that an input is refused for changing nothing."""
    try:
        yield
    except KyroError as error:
        if error.code == "INVALID_INPUT":
            error.message = "\n  ".join([error.message, *ignored_keys])
        raise


def _read(session: Session, source: Source, kind: str) -> tuple[Session, Json, list[str]]:
    example = f"kyro plan --{kind} --example"
    given = read_input(session, source, example)
    problems, warnings = schemas.tidy_input(kind, given)
    refuse_problems(
        problems, f"{input_name(source)} cannot be applied", f"correct those; for a valid input, see: {example}"
    )
    return session._replace(scope=named_scope(session, given)), given, warnings


@command(
    "plan",
    SOURCE,
    switch("--example", "print a valid input"),
    switch("--update-active", "preview a change to tasks, requirements or scenarios"),
    switch("--roadmap", "preview a change to the planned sprints"),
    DIGEST,
    OVERRIDE,
    view=plan_text,
    example="kyro plan --from plan.json",
    writes=["source"],
    person=OVERRIDING,
    tool=Tool(
        "plan",
        "Start a scope or plan a sprint; example shows the plan's shape. "
        "update_active or roadmap previews a change; apply it with digest and confirm.",
        "plan=source example update_active roadmap digest overrides dry_run confirm=yes scope",
    ),
)
def plan(
    session: Session,
    source: Source | None = None,
    example: bool = False,
    update_active: bool = False,
    roadmap: bool = False,
    digest: str | None = None,
    overrides: Sequence[str] = (),
) -> Answer:
    """Start a scope, plan its next sprint, or change the plan."""
    if (update_active and roadmap) or (digest and not (update_active or roadmap)):
        raise UsageError("INVALID_INPUT", "give one of --update-active and --roadmap", "kyro plan --help")
    if overrides and (update_active or roadmap):
        raise UsageError("INVALID_INPUT", "no gate runs on a change to the plan", "leave out --override")
    if example:
        return planning.example("update-active" if update_active else "roadmap" if roadmap else "plan")
    if source is None:
        raise UsageError("INVALID_INPUT", "plan needs --from FILE", "kyro plan --example")
    if update_active:
        return _update_active(session, source, digest)
    return _update_roadmap(session, source, digest) if roadmap else planning.plan(session, source, overrides)
