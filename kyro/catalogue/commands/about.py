from kyro import __version__
from kyro.catalogue.command import Command, argument
from kyro.catalogue.index import ALIASES, MODULES
from kyro.verbs.about import schema
from kyro.verbs.session import Answer, Session
from kyro.views.records import as_json


def capabilities(session: Session) -> Answer:
    """List the verbs of this version, for programs that wrap Kyro."""
    return Answer({"version": __version__, "capabilities": sorted([*MODULES, *ALIASES])})


COMMANDS = {
    "schema": Command(
        schema,
        lambda data: "\n".join(data["schemas"]) if "schemas" in data else as_json(data),
        [argument("name", "NAME", "such as plan or sprint", optional=True)],
    ),
    "capabilities": Command(capabilities, lambda data: f"kyro {data['version']}: {' '.join(data['capabilities'])}"),
}
