"""The settings that a plugin declares, and what its code may call while Kyro runs it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from kyro.domain import settings
from kyro.domain.model import Json
from kyro.log import note
from kyro.plugins.shapes import Unexpected


class Setting(NamedTuple):
    """A value that users give a plugin. `schema` is a JSON Schema, with the setting's `default` and `description`.

    Only project.json sets it, unless it is `personal`. Gates, scanners and test runners cannot read a personal one.
    """

    name: str
    schema: Json
    personal: bool = False


def declared(plugin: str, own: Setting) -> tuple[str, settings.Setting]:
    """Return the setting's full name, and its description as Kyro's own settings have one."""
    layers = settings.PERSONAL if own.personal else settings.TEAM
    about = own.schema.get("description", f"a setting of the plugin {plugin}")
    described = settings.Setting("text", own.schema.get("default"), about, layers, schema=own.schema)
    return f"{settings.plugin_section(plugin)}.{own.name}", described


def _too_early(name: str) -> Any:
    raise Unexpected("expected setting() in a gate, listener or other part that Kyro calls, not in a hook or a thread")


_running: ContextVar[tuple[str | None, Callable[[str], Any]]] = ContextVar("running", default=(None, _too_early))


@contextmanager
def serving(plugin: str, read: Callable[[str], Any] = _too_early) -> Iterator[None]:
    token = _running.set((plugin, read))
    try:
        yield
    finally:
        _running.reset(token)


def setting(name: str) -> Any:
    """Return the checked value of one of this plugin's settings, else its default, else None."""
    return _running.get()[1](name)


def log(message: str) -> None:
    """Add a line to Kyro's log, which `-v` shows."""
    note("plugin", name=_running.get()[0], message=str(message))
