"""The MCP tools, derived from the verbs that declare one."""

from functools import cache

from kyro.app.declaration import Command, Tool
from kyro.app.options import Option
from kyro.commands import every_command
from kyro.domain.errors import invalid
from kyro.domain.model import Json
from kyro.domain.text import listing

REMEDY = "correct the arguments; the tool's inputSchema lists them"
INSTRUCTIONS = (
    "Kyro keeps this repository's sprint. Call context_pack for the next step; most writes return the one after it "
    "as `next`. Hints are spelled as `kyro` commands: call the tool of that name, with confirm: true for --yes. "
    "`cwd` is the folder that you work in; give it if that is another worktree. `scope` defaults to the active one."
)


@cache
def tools() -> dict[str, list[tuple[Tool, Command]]]:
    """The commands behind each tool. Where there are several, the argument `action` picks one."""
    found: dict[str, list[tuple[Tool, Command]]] = {}
    for command in every_command().values():
        if command.tool:
            found.setdefault(command.tool.name, []).append((command.tool, command))
    return found


def pick(name: str, action: object) -> tuple[Tool, Command]:
    actions = _actions(name)
    if actions and action not in actions:
        raise invalid(f"action must be one of {listing(actions)}", REMEDY)
    return tools()[name][actions.index(str(action)) if actions else 0]


def _actions(name: str) -> list[str]:
    return [command.name.split()[1] for _, command in tools()[name]] if len(tools()[name]) > 1 else []


def offered(tool: Tool, command: Command) -> dict[str, Option]:
    """The command's options that the tool takes, by the tool's names."""
    names = {word.partition("=")[0]: word.rpartition("=")[2] for word in tool.arguments.split()}
    return {name: command.parameters[own] for name, own in names.items() if own in command.parameters}


def takes_words(option: Option) -> bool:
    """Whether a shell splits this text into words. A tool takes it whole."""
    return option.is_list and not option.flags


def catalogue() -> list[Json]:
    """The tools as `tools/list` gives them."""
    return [
        {
            "name": name,
            "description": behind[0][0].description,
            "inputSchema": _input_schema(name),
            "annotations": _annotations([command for _, command in behind]),
        }
        for name, behind in tools().items()
    ]


def _input_schema(name: str) -> Json:
    options = {key: option for tool, command in tools()[name] for key, option in offered(tool, command).items()}
    texts = {*tools()[name][0][0].as_text, *(key for key, option in options.items() if takes_words(option))}
    properties = {key: {"type": "string"} if key in texts else option.schema for key, option in options.items()}
    required = [key for key, option in options.items() if option.required]
    if actions := _actions(name):
        properties, required = {"action": {"type": "string", "enum": actions}} | properties, ["action"]
    properties["cwd"] = {"type": "string"}
    return {"type": "object", "properties": properties, **({"required": required} if required else {})}


def _annotations(commands: list[Command]) -> Json:
    """What is left out has the protocol's default, which is the cautious one: destructive, and open to the world."""
    if any(command.runs_commands for command in commands):
        return {"readOnlyHint": False, "openWorldHint": True}
    if any(command.writes for command in commands):
        return {"readOnlyHint": False, "openWorldHint": False}
    return {"readOnlyHint": True}
