"""One tool call, from its arguments to what the agent is told."""

import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from kyro.catalogue.calling import call, envelope
from kyro.catalogue.command import UsageError
from kyro.domain.errors import KyroError, invalid, refuse_problems
from kyro.domain.model import Json
from kyro.domain.text import listing
from kyro.mcp.tools import Tool, options, takes_words
from kyro.mcp.warm import WarmReads
from kyro.verbs.session import Answer

REMEDY = "correct the arguments; the tool's inputSchema lists them"


class Reply(NamedTuple):
    data: Json
    is_error: bool


def answer(tool: Tool, given: Json, home: Path, warm: WarmReads, show: Callable[[str], None]) -> Reply:
    """`home` is where the server was started."""
    given = {name: value for name, value in given.items() if value is not None}
    try:
        folder = _folder(home, given.pop("cwd", "."))
        command = _command(tool, given.pop("action", None)) if tool.actions else tool.verb
        arguments = _arguments(tool, command, given)
        work_out = partial(call, command, folder, arguments, surface="mcp", show=show)
        return _reply(warm.answer(command, folder, arguments, work_out))
    except UsageError as error:
        return refusal(invalid(_in_own_names(tool, error.message), REMEDY))
    except KyroError as error:
        return refusal(error)


def refusal(error: KyroError) -> Reply:
    return Reply(envelope("", error)["error"], is_error=True)


def _folder(home: Path, cwd: object) -> Path:
    if not isinstance(cwd, str) or not os.path.isdir(home / cwd):  # noqa: PTH112 (Path.is_dir raises on a long name)
        raise invalid(f"cwd is not a folder: {cwd}", "give the absolute path of the folder that you work in")
    return home / cwd


def _command(tool: Tool, action: object) -> str:
    if action not in tool.actions:
        raise invalid(f"action must be one of {listing(tool.actions)}", REMEDY)
    return f"{tool.verb} {action}"


def _arguments(tool: Tool, command: str, given: Json) -> Json:
    """By the verb's names. The catalogue checks their values."""
    known = options(command)
    offered = {name: known[parameter] for name, parameter in tool.parameter_of.items() if parameter in known}
    problems = [f"{name} is unknown; there are: {listing(offered, 20)}" for name in given if name not in offered]
    if not isinstance(given.get("plan", {}), dict):
        problems.append("plan must be an object; example: true shows one")
    refuse_problems(problems, f"{command} cannot be called so", REMEDY)

    arguments = dict(tool.fixed)
    for name, value in given.items():
        arguments[offered[name].parameter] = [value] if takes_words(offered[name]) else value
    if tool.previews_unless_confirmed and not arguments.get("yes"):
        arguments["dry_run"] = True
    return arguments


def _in_own_names(tool: Tool, problems: str) -> str:
    """Each problem starts with the verb's name for an argument, or mentions its flag."""
    names = {parameter: name for name, parameter in tool.parameter_of.items()}
    problems = problems.replace("--from FILE", "the argument plan")
    problems = re.sub(r"--([a-z-]+)", lambda flag: flag[1].replace("-", "_"), problems)
    return re.sub(r"(?:^|(?<=; ))\w+", lambda word: names.get(word[0], word[0]), problems)


def _reply(outcome: Answer) -> Reply:
    data = {"phase": outcome.phase, **outcome.data}
    if outcome.failure:
        return Reply(refusal(outcome.failure).data | outcome.data, is_error=True)
    if outcome.phase == "preview":
        data["message"] = f"Preview; nothing was written. What would happen: {data['message']}"
    return Reply(data, is_error=False)
