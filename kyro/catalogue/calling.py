"""Calling a verb by name. Every surface comes through here, so all accept and refuse the same things."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from kyro.catalogue.command import Command, Option, UsageError, options_of
from kyro.catalogue.index import family
from kyro.domain.errors import KyroError
from kyro.domain.model import Json
from kyro.domain.steps import in_scope
from kyro.domain.text import listing
from kyro.store.workspace import discover
from kyro.verbs.session import Answer, Session

ONLY_FOR_A_COMMAND_LINE = ("json", "view_format", "ignored")


def call(
    name: str, cwd: Path, arguments: Json, *, surface: str, show: Callable[[str], None] = lambda line: None
) -> Answer:
    """For programs. The arguments are named as the verb's parameters are, and None leaves one out."""
    command = family(name.split()[0])[name]
    return perform(name, command, cwd, _checked(name, command, arguments), surface=surface, show=show)


def perform(
    name: str,
    command: Command,
    cwd: Path,
    arguments: Json,
    *,
    surface: str,
    show: Callable[[str], None],
    ask: Callable[[str], bool] | None = None,
) -> Answer:
    """For arguments that have been checked."""
    own = {key: given for key, given in arguments.items() if key not in ONLY_FOR_A_COMMAND_LINE}
    scope = own.pop("scope", None)
    try:
        session = Session(
            discover(cwd),
            cwd,
            name,
            surface,
            scope=scope,
            actor=own.pop("actor", "").strip() or None,
            reason=own.pop("trace_reason", None),
            dry_run=own.pop("dry_run", False),
            yes=own.pop("yes", False),
            ask=ask,
            show=show,
        )
        return command.verb(session, **own)
    except KyroError as error:
        if error.code != "SCOPE_NOT_FOUND" and name != "plan":
            error.remedy = in_scope(error.remedy, scope)
        raise
    except BrokenPipeError:
        raise
    except OSError as error:
        message = f"{error.strerror}: {error.filename}" if error.filename else str(error)
        remedy = "check the permissions and the free space, then try again"
        raise KyroError("WRITE_NOT_PERMITTED", message, remedy) from error


def envelope(name: str, outcome: Answer | KyroError) -> Json:
    error = outcome if isinstance(outcome, KyroError) else outcome.failure
    whole: Json = {"schemaVersion": 1, "ok": error is None, "command": name}
    if error:
        whole["error"] = {"code": error.code, "message": error.message, "remedy": error.remedy}
        if error.details:
            whole["error"]["details"] = error.details
    if isinstance(outcome, Answer):
        whole |= {"phase": outcome.phase, "data": outcome.data}
    return whole


def parameters(command: Command) -> dict[str, Option]:
    named = {option.parameter: option for option in options_of(command)}
    return {key: option for key, option in named.items() if key not in ONLY_FOR_A_COMMAND_LINE}


def _checked(name: str, command: Command, arguments: Json) -> Json:
    known, checked = parameters(command), {}
    given = {key: value for key, value in arguments.items() if value is not None}
    problems = [f"{key} is unknown; there are: {listing(known, 30)}" for key in given if key not in known]
    problems += [f"{key} is missing" for key, option in known.items() if option.is_required and not given.get(key)]
    for key in given.keys() & known.keys():
        try:
            checked[key] = _converted(known[key], given[key])
        except argparse.ArgumentTypeError as error:
            problems.append(f"{key} {error}")
    if problems:
        raise UsageError("INVALID_INPUT", "; ".join(sorted(problems)), f"kyro {name} --help")
    return checked


def _converted(option: Option, given: Any) -> Any:
    if option.is_switch:
        if not isinstance(given, bool):
            raise argparse.ArgumentTypeError("must be true or false")
        return given
    if option.parameter == "source" and isinstance(given, dict):
        return given
    if not option.is_list:
        return _one(option, given)
    if not isinstance(given, list | tuple):
        raise argparse.ArgumentTypeError("must be a list")
    return [_one(option, item) for item in given]


def _one(option: Option, given: Any) -> Any:
    if isinstance(given, bool) or not isinstance(given, str | int | float):
        raise argparse.ArgumentTypeError("must be text or a number")
    converted = option.settings.get("type", str)(str(given))
    if converted not in option.settings.get("choices", [converted]):
        raise argparse.ArgumentTypeError(f"must be one of {listing(option.settings['choices'], 20)}")
    return converted
