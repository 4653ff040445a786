"""gate: run the quality gates on request, or change their settings."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from kyro.app import gating
from kyro.app.change import changing
from kyro.app.declaration import Person, Rest, command
from kyro.app.options import argument, choice, value, values
from kyro.app.session import Answer, Session, guard, read_state
from kyro.domain.errors import KyroError, invalid
from kyro.domain.sprint.gating import DEFAULT_THRESHOLD, MODES
from kyro.domain.text import listing
from kyro.gates import stack
from kyro.gates.registry import find_gate
from kyro.plugins import in_force
from kyro.views.gates import gate_text


def share(text: str) -> float:
    with suppress(ValueError):
        if 0 <= (parsed := float(text.strip().removesuffix("%")) / (100 if "%" in text else 1)) <= 1:
            return parsed
    raise ValueError(f"must be from 0 to 1, such as 0.8 or 80%, not {text!r}")


def run(session: Session, name: str | None = None) -> Answer:
    """Run the gates on the sprint as it stands. No check runs: coverage is read from the evidence."""
    known = in_force.gates(session.workspace)
    gates = [find_gate(name, known)] if name else list(known.values())
    state = read_state(session)
    context = gating.context_for(session.workspace, "request", state)
    results = [gating.run_gate(gate, context) for gate in gates]
    names = {gate.name for gate in gates}
    data = {
        "scope": state["scope"],
        "gates": [result.as_json() for result in results],
        "reports": [run for run in context.runs if "coverage" in names and {"tests", "coverage"} & run.keys()],
        "stack": context.project.get("stack", {}) if "architecture_validation" in names else {},
    }
    blocking = [result for result in results if result.blocks]
    if not blocking:
        return Answer(data)
    message = f"blocked by {listing(result.gate for result in blocking)}"
    return Answer(data, failure=KyroError("GATE_FAILED", message, str(blocking[0].remedy)))


def configure(
    session: Session,
    name: str | None,
    *,
    mode: str | None = None,
    threshold: float | None = None,
    dependencies: Sequence[str] = (),
    paths: Sequence[str] = (),
    permitted: Sequence[str] = (),
) -> Answer:
    """Set a gate's mode or threshold, or the stack constraints that architecture_validation holds."""
    settings = {key: value for key, value in (("mode", mode), ("threshold", threshold)) if value is not None}
    known = in_force.gates(session.workspace)
    if settings and not name:
        raise invalid(f"name the gate to set; there are: {listing(known, 50)}", "kyro gate coverage --mode block")
    gate = find_gate(name or "architecture_validation", known)
    constrains = bool(dependencies or paths or permitted)
    if constrains and gate.name != "architecture_validation":
        raise invalid(f"stack constraints belong to architecture_validation, not {gate.name}", "leave out the name")
    guard(session, "change_checks", f"change the gate {gate.name}")
    with changing(session) as change:
        project = change.documents.project()
        if settings:
            project.setdefault("gates", {}).setdefault(gate.name, {}).update(settings)
        stored = project.get("gates", {}).get(gate.name, {})
        now = {"mode": stored.get("mode", gate.mode), "threshold": stored.get("threshold", DEFAULT_THRESHOLD)}
        message = f"Set {gate.name}: mode {now['mode']}, threshold {now['threshold']:g}"
        if constrains:
            message += f"; forbidden: {listing(stack.constrain(project, dependencies, paths, permitted), 50)}"
        return change.commit(message, {"gate": gate.name, **now, "stack": project.get("stack", {})})


@command(
    "gate",
    argument("name", "NAME", "one gate; default: all", optional=True),
    choice("--mode", MODES, "set what happens when it fails"),
    value("--threshold", "set the share that it needs; default: 0.7", metavar="SHARE", convert=share),
    values("--forbid-dependency", "a package that no work may add", "dependencies", "PACKAGE"),
    values("--forbid-path", "files that no work may write", "paths", "GLOB"),
    values("--permit", "a package or pattern to forbid no longer", "permitted"),
    view=gate_text,
    example="kyro gate coverage --mode block --threshold 0.8",
    writes=["mode", "threshold", "dependencies", "paths", "permitted"],
    person=Person("A person decides what a gate lets past.", ["mode", "threshold", "permitted"]),
    rest=Rest("name"),
)
def gate(session: Session, name: str | None = None, **settings: Any) -> Answer:
    """Run the quality gates, or change one's settings."""
    return configure(session, name, **settings) if settings else run(session, name)
