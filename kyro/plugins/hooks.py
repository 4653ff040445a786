"""The hooks, and reading what a plugin provides through them."""

import re
from collections.abc import Iterable
from typing import Any, get_type_hints

import pluggy

from kyro.domain.settings import folded
from kyro.domain.sprint.gating import MODES, STAGES
from kyro.domain.text import listing, repeated
from kyro.plugins.api import Backend, Gate, Importer, Listener, Runner, Scanner, Setting, TestRunner
from kyro.plugins.events import EVENTS
from kyro.plugins.shapes import Unexpected, expect, expect_each

PREFIX = "kyro_"
hookspec = pluggy.HookspecMarker("kyro")

# What a plugin provides, by kind: "gates", "scanners" and so on.
Parts = dict[str, list[Any]]


class Hooks:
    @hookspec
    def kyro_gates(self) -> Iterable[Gate] | None:
        """Return gates, which judge a plan, a task or a sprint."""

    @hookspec
    def kyro_scanners(self) -> Iterable[Scanner] | None:
        """Return scanners, which look through the lines of changed files."""

    @hookspec
    def kyro_importers(self) -> Iterable[Importer] | None:
        """Return importers, which read another tool's backlog."""

    @hookspec
    def kyro_backends(self) -> Iterable[Backend] | None:
        """Return back ends, which search the project's memory for `recall`."""

    @hookspec
    def kyro_runners(self) -> Iterable[Runner] | None:
        """Return runners, which start a coding agent."""

    @hookspec
    def kyro_listeners(self) -> Iterable[Listener] | None:
        """Return listeners, which are told of changes once they are saved."""

    @hookspec
    def kyro_test_runners(self) -> Iterable[TestRunner] | None:
        """Return test runners, which name the tests in a check's output."""

    @hookspec
    def kyro_settings(self) -> Iterable[Setting] | None:
        """Return settings, which users give with `kyro config set`."""


HOOKS = [name for name in vars(Hooks) if name.startswith(PREFIX)]


class Manager(pluggy.PluginManager):
    def parse_hookimpl_opts(self, plugin: object, name: str) -> Any:
        """Treat every function whose name starts with `kyro_` as a hook, with no decorator needed."""
        return {} if name.startswith(PREFIX) and callable(getattr(plugin, name)) else None


def read_parts(plugin: object) -> Parts:
    """Call a plugin's hooks and return what it provides. Each gets its own manager, so that none can affect another."""
    manager = Manager("kyro")
    manager.add_hookspecs(Hooks)
    try:
        manager.register(plugin)
    except pluggy.PluginValidationError as error:
        raise Unexpected(f"{error.args[0].splitlines()[1]}: expected a function with no parameters") from error
    defined = [caller.name for caller in manager.get_hookcallers(plugin) or []]
    unknown = [name for name in defined if name not in HOOKS]
    if unknown or not defined:
        raise Unexpected(f"expected hooks among {listing(HOOKS, len(HOOKS))}, and found {listing(unknown)}")
    return {hook.removeprefix(PREFIX): _ask(manager, hook) for hook in defined}


def _ask(manager: Manager, hook: str) -> list[Any]:
    iterable, _ = get_type_hints(getattr(Hooks, hook))["return"].__args__
    (kind,) = iterable.__args__
    parts = [part for answer in getattr(manager.hook, hook)() for part in expect_each(answer, kind, f"{hook}()")]
    for part in parts:
        _check(part)
    if twice := repeated(folded(part.name) if kind is Setting else part.name for part in parts):
        raise Unexpected(f"{hook}(): expected each name once, and got {listing(twice)} twice")
    return parts


def _check(part: Any) -> None:
    """Check a provided part's name, and its stages, mode, weight, events or schema, which types alone do not limit."""
    # `kyro gate` reads a hyphen as an underscore, so it could not find a gate that had one.
    spelling = {Gate: "[a-z][a-z0-9_]*", Setting: "[a-z][a-zA-Z0-9_-]*"}.get(type(part), "[a-z][a-z0-9_-]*")
    expect(re.fullmatch(spelling, part.name), f"a name like {spelling}", part.name)
    match part:
        case Gate(name, stages, mode):
            expect(stages and set(stages) <= set(STAGES), f"stages of {name} among {listing(STAGES)}", stages)
            expect(mode in MODES, f"the mode of {name} among {listing(MODES)}", mode)
        case Backend(name, _, weight):
            expect(0 < weight < float("inf"), f"a positive weight for {name}", weight)
        case Listener(name, events):
            known = listing((event.__name__ for event in EVENTS), len(EVENTS))
            expect(events and all(event in EVENTS for event in events), f"events of {name} among {known}", events)
        case Setting(name, schema):
            from kyro.store.setting_schemas import schema_fault

            if fault := schema_fault(schema):
                raise Unexpected(f"expected a JSON Schema for {name} that its default fits, but {fault}")
