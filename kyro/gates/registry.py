"""The bundled gates."""

from kyro.domain.errors import invalid
from kyro.domain.sprint.gating import Gate
from kyro.domain.text import listing
from kyro.gates import architecture, coverage, done, integrity, planning

GATES = {
    gate.name: gate
    for gate in (
        Gate("testability", ("plan",), "warn", planning.testability, "tasks"),
        Gate("ac_measurability", ("plan", "analyze"), "warn", planning.measurability, "criteria"),
        Gate(architecture.NAME, ("plan", "review", "close", "analyze"), "block", architecture.inspect),
        Gate("definition_of_done", ("close",), "block", done.inspect, "tasks"),
        Gate("coverage", ("review", "close"), "warn", coverage.inspect, "lines"),
        Gate("test_integrity", ("review",), "warn", integrity.inspect, "test files"),
    )
}


def find_gate(name: str, gates: dict[str, Gate]) -> Gate:
    gate = gates.get(name.strip().lower().replace("-", "_"))
    if gate is None:
        raise invalid(f"there is no gate {name}; there are: {listing(gates, 50)}", "kyro gate")
    return gate
