"""requirement drop: say that a requirement is no longer wanted."""

from kyro.app.amending import require_open
from kyro.app.brief import with_next_step
from kyro.app.change import changing
from kyro.app.declaration import Person, command
from kyro.app.options import argument, value
from kyro.app.session import Answer, Session, guard, read_state
from kyro.domain.plan import requirements
from kyro.domain.plan.amending import change_of, log_evolution
from kyro.domain.text import shorten


@command(
    "requirement drop",
    argument("requirement_id", "ID", "such as R2"),
    value("--reason", "why it is not needed", required=True),
    example='kyro requirement drop R2 --reason "The old shop keeps doing this." --yes',
    writes=True,
    person=Person("A person decides that a requirement will not be built."),
)
def drop(session: Session, requirement_id: str, reason: str) -> Answer:
    """Give up a requirement that has no passed work. It stays on record, with the reason."""
    asked = requirements.find_requirement(read_state(session), requirement_id)
    guard(session, "amend_plan", f"drop {asked['id']} ({shorten(asked['statement'], 200)})")
    with changing(session, "user") as change:
        state = change.state
        require_open(state)
        requirement = requirements.find_requirement(state, requirement_id)
        requirements.drop(state, requirement, reason, change.act)
        name = requirement["id"]
        log_evolution(state, reason, [change_of(f"requirement:{name}", "dropped", None, reason)], change.act)
        data = {"id": name, "requirement": requirement}
        return with_next_step(change, change.commit(f"{name} is dropped", data, reason=reason))
