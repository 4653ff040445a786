"""schema: the shape of Kyro's files and inputs."""

from kyro.domain.errors import invalid
from kyro.domain.text import listing
from kyro.store import schemas
from kyro.verbs.session import Answer, Session


def schema(session: Session, name: str | None = None) -> Answer:
    """Print the JSON Schema of a file or an input. With no name, list them."""
    if name is None:
        return Answer({"schemas": schemas.names()})
    wanted = name.lower().removesuffix(".json").removesuffix(".schema")
    if wanted not in schemas.names():
        raise invalid(f"there is no schema {name}", f"name one of: {listing(schemas.names(), 30)}")
    return Answer(schemas.schema(wanted))
