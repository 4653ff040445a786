"""How a verb is described."""

import argparse
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from kyro.domain.errors import KyroError
from kyro.domain.model import Json
from kyro.verbs.session import Answer


class UsageError(KyroError):
    pass


class Option(NamedTuple):
    names: tuple[str, ...]
    # In the terms of argparse's `add_argument`.
    settings: dict[str, Any]

    @property
    def parameter(self) -> str:
        return self.settings.get("dest") or self.names[0].lstrip("-").replace("-", "_")

    @property
    def for_argparse(self) -> dict[str, Any]:
        return {key: given for key, given in self.settings.items() if given is not None or key == "default"}

    @property
    def is_required(self) -> bool:
        return bool(self.settings.get("required")) or not (self.names[0][0] == "-" or "nargs" in self.settings)

    @property
    def is_switch(self) -> bool:
        return self.settings.get("action") == "store_true"

    @property
    def is_list(self) -> bool:
        return self.settings.get("action") == "append" or self.settings.get("nargs") in ("*", "+")


class Command(NamedTuple):
    """Options reach the verb as keyword arguments, and its docstring's first sentence is the help."""

    verb: Callable[..., Answer]
    view: Callable[[Json], str]
    options: Sequence[Option] = ()
    writes: bool = False
    example: str = ""
    terminal_view: Callable[[Json], None] | None = None
    # The views that `--format` offers beside text and JSON.
    formats: Mapping[str, Callable[[Json], str]] = {}

    @property
    def summary(self) -> str:
        return " ".join((self.verb.__doc__ or "").split("\n\n")[0].split())


def words(value: str) -> str:
    if not value.strip():
        raise argparse.ArgumentTypeError("cannot be blank")
    return value


def whole_number(value: str) -> int:
    if not value.strip().isdecimal() or not 0 < int(value) < 10**9:
        raise argparse.ArgumentTypeError(f"must be a whole number from 1, not {value!r}")
    return int(value)


def argument(name: str, metavar: str, help: str, *, optional: bool = False, **settings: Any) -> Option:
    return Option((name,), {"metavar": metavar, "help": help, **({"nargs": "?"} if optional else {}), **settings})


def value(flags: str, help: str, dest: str | None = None, metavar: str = "TEXT", **settings: Any) -> Option:
    """A flag that takes one value. It cannot be blank, which is how a shell variable that is not set arrives."""
    return Option(tuple(flags.split()), {"help": help, "dest": dest, "metavar": metavar, "type": words, **settings})


def remark(flags: str, help: str) -> Option:
    """A flag for optional prose, where blank means none."""
    return value(flags, help, type=str.strip)


def values(flags: str, help: str, dest: str, metavar: str = "TEXT", **settings: Any) -> Option:
    return value(flags, f"{help} (repeatable)", dest, metavar, action="append", **settings)


def number(flags: str, help: str, dest: str | None = None, metavar: str = "N", **settings: Any) -> Option:
    return value(flags, help, dest, metavar, type=whole_number, **settings)


def choice(flags: str, choices: Sequence[str], help: str, dest: str | None = None, **settings: Any) -> Option:
    return value(flags, help, dest, "|".join(choices), type=str.lower, choices=choices, **settings)


def switch(flags: str, help: str, dest: str | None = None) -> Option:
    return Option(tuple(flags.split()), {"help": help, "dest": dest, "action": "store_true", "default": None})


def format_option(formats: Iterable[str]) -> Option:
    return choice("--format", ("text", *formats, "json"), "default: text; json is the same as --json", "view_format")


def ignored(flags: str) -> Option:
    """A switch that scripts written for the TypeScript Kyro pass, and that changes nothing here."""
    return switch(flags, argparse.SUPPRESS, "ignored")


TASK = argument("task_id", "TASK", "the task's id")
RERUN = switch("--rerun", "run a test suite even if it has passed on these very files")
TIMEOUT = number("--timeout", "time limit for each check (default: the check's own, else 600)", metavar="SECONDS")
SCOPE = argument("name", "SCOPE", "default: the active scope", optional=True)
DIGEST = value("--digest", "apply what the preview with this digest showed", metavar="DIGEST")
COMMON = [
    value("--scope --kyro-scope", "the scope to act on (default: the active one)", "scope", "SCOPE"),
    switch("--json", "print one JSON object"),
    switch("--verbose -v", "log each step to standard error"),
]
WRITING = [
    switch("--dry-run", "do everything but write"),
    switch("--yes -y --confirm", "confirm without being asked"),
    value("--by", "who is acting (default: $KYRO_ACTOR, or the setting actor)", "actor", "NAME", type=str),
    value("--reason", "why, for the trace", "trace_reason"),
]


def options_of(command: Command) -> list[Option]:
    """A command's own flag wins over a common one of the same name."""
    own = {name for option in command.options for name in option.names}
    shared = COMMON + (WRITING if command.writes else [])
    return [*command.options, *(option for option in shared if option.names[0] not in own)]
