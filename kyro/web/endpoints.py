"""The REST endpoints, derived from the verbs that declare one. A verb or option stays out unless it is named there."""

from collections.abc import Mapping
from typing import NamedTuple

from kyro.app.declaration import Command, Rest
from kyro.app.options import Option
from kyro.commands import every_command

PREFIX = "/api/v1"
FOR_EVERY_READ = ("scope",)
FOR_EVERY_WRITE = ("scope", "dry_run", "yes", "actor", "trace_reason")


class Endpoint(NamedTuple):
    method: str
    command: Command
    options: dict[str, Option]
    defaults: Mapping[str, object]

    @property
    def name(self) -> str:
        return self.command.name

    @property
    def path(self) -> str:
        return f"{PREFIX}/{self.name.replace(' ', '/')}"


def endpoints() -> list[Endpoint]:
    return [_endpoint(command, command.rest) for command in every_command().values() if command.rest]


def _endpoint(command: Command, rest: Rest) -> Endpoint:
    own, known = rest.parameters.split(), command.parameters
    method, common = ("POST", FOR_EVERY_WRITE) if command.writes_with(own) else ("GET", FOR_EVERY_READ)
    names = own + [name for name in common if name in known]
    return Endpoint(method, command, {name: known[name] for name in names}, rest.defaults)
