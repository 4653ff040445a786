"""schema and capabilities: what this version of Kyro reads and offers."""

from kyro import __version__
from kyro.app.declaration import Rest, command
from kyro.app.options import argument
from kyro.app.session import Answer, Session
from kyro.commands import ALIASES, MODULES
from kyro.domain.errors import invalid
from kyro.domain.text import listing
from kyro.store import schemas
from kyro.views.records import as_json


@command(
    "schema",
    argument("name", "NAME", "such as plan or sprint", optional=True),
    view=lambda data: "\n".join(data["schemas"]) if "schemas" in data else as_json(data),
    pre_approved=True,
    rest=Rest("name"),
)
def schema(session: Session, name: str | None = None) -> Answer:
    """Print the JSON Schema of a file or an input. With no name, list them."""
    if name is None:
        return Answer({"schemas": schemas.names()})
    wanted = name.lower().removesuffix(".json").removesuffix(".schema")
    if wanted not in schemas.names():
        raise invalid(f"there is no schema {name}", f"name one of: {listing(schemas.names(), 30)}")
    return Answer(schemas.schema(wanted))


@command(
    "capabilities",
    view=lambda data: f"kyro {data['version']}: {' '.join(data['capabilities'])}",
    pre_approved=True,
    rest=Rest(),
)
def capabilities(session: Session) -> Answer:
    """List the verbs of this version, for programs that wrap Kyro."""
    return Answer({"version": __version__, "capabilities": sorted([*MODULES, *ALIASES])})
