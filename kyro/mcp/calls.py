"""One tool call, from its arguments to what the agent is told."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from kyro.app.calling import call, envelope
from kyro.app.options import UsageError
from kyro.app.session import Answer
from kyro.domain.errors import KyroError, invalid
from kyro.domain.model import Json
from kyro.mcp.tools import REMEDY, offered, pick, takes_words, tools


class Reply(NamedTuple):
    data: Json
    is_error: bool


def answer(name: str, given: Json, home: Path, show: Callable[[str], None]) -> Reply:
    """`home` is where the server was started."""
    given = {key: value for key, value in given.items() if value is not None}
    try:
        folder = _folder(home, given.pop("cwd", "."))
        return _reply(_call(name, folder, given, show))
    except UsageError as error:
        return refusal(invalid(_without_flags(error.message), REMEDY))
    except KyroError as error:
        return refusal(error)


def _call(name: str, folder: Path, given: Json, show: Callable[[str], None]) -> Answer:
    tool, command = pick(name, given.pop("action", None) if len(tools()[name]) > 1 else None)
    options = offered(tool, command)
    for key, option in options.items():
        if option.takes_json and not isinstance(given.get(key, {}), dict):
            raise invalid(f"{key} must be an object; example: true shows one", REMEDY)
        if takes_words(option) and key in given:
            given[key] = [given[key]]
    previews = {"dry_run": True} if tool.previews_unless_confirmed and not given.get("confirm") else {}
    defaults = {**tool.defaults, **previews}
    return call(command, folder, given, surface="mcp", options=options, defaults=defaults, show=show)


def refusal(error: KyroError) -> Reply:
    return Reply(envelope("", error)["error"], is_error=True)


def _folder(home: Path, cwd: object) -> Path:
    if not isinstance(cwd, str) or not os.path.isdir(home / cwd):  # noqa: PTH112 (Path.is_dir raises on a long name)
        raise invalid(f"cwd is not a folder: {cwd}", "give the absolute path of the folder that you work in")
    return home / cwd


def _without_flags(problems: str) -> str:
    """A verb may name the flags that do not go together, which a tool knows as arguments."""
    problems = problems.replace("--from FILE", "the argument plan")
    return re.sub(r"--([a-z-]+)", lambda flag: flag[1].replace("-", "_"), problems)


def _reply(outcome: Answer) -> Reply:
    data = {"phase": outcome.phase, **outcome.data}
    if outcome.failure:
        return Reply(refusal(outcome.failure).data | outcome.data, is_error=True)
    if outcome.phase == "preview":
        data["message"] = f"Preview; nothing was written. {data['message']}"
    return Reply(data, is_error=False)
