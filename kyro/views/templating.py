"""Markdown from the templates beside this module."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from kyro.domain.text import listing
from kyro.views import markdown

MOST_LISTED = 30


class Safe(str):
    """Markdown that is already escaped."""


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values).rstrip() + "\n"


@cache
def _environment() -> Environment:
    """Build the Jinja environment. It escapes every value that did not go through `code`, so no template can forget."""
    environment = Environment(
        loader=PackageLoader("kyro.views"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: value if isinstance(value, Safe) else markdown.text(value),
    )
    environment.filters["code"] = lambda value: Safe(markdown.code(value))
    environment.filters["codes"] = lambda values: Safe(listing(map(markdown.code, values), MOST_LISTED))
    return environment
