"""Whether an agent may call a verb. The call is read by the CLI's own parser, and judged by the verb's declaration."""

import json
import shlex

from kyro.app.declaration import Command
from kyro.cli.parser import HelpWanted, parse
from kyro.domain.errors import KyroError
from kyro.hooks.tool_call import Decision
from kyro.mcp.tools import offered, pick, tools

DELEGATE = "A delegate neither writes Kyro's state nor approves work. Return your result; the orchestrator records it."
# These write nothing themselves, but offer the verbs that do.
SERVERS = ("serve", "mcp serve")


def on_command_line(words: list[str], *, by_delegate: bool) -> Decision | None:
    try:
        command, given = parse(words, lenient=True)
    except HelpWanted:
        return None
    except KyroError:
        # A shell variable may stand for the verb.
        return ("deny", DELEGATE) if by_delegate else None
    return _decide(command, set(given), by_delegate)


def on_tool(name: str, arguments: dict[str, object], *, by_delegate: bool) -> Decision | None:
    if name not in tools():
        return None
    try:
        tool, command = pick(name, arguments.get("action"))
    except KyroError:
        return None
    given = {option.parameter for key, option in offered(tool, command).items() if arguments.get(key)}
    return _decide(command, given, by_delegate)


def command_line_of(name: str, arguments: dict[str, object]) -> str:
    """Return the shell command that does what this MCP call asks."""
    tool, command = pick(name, arguments.get("action"))
    words = ["kyro", *command.name.split()]
    for key, option in offered(tool, command).items():
        given = arguments.get(key)
        for value in filter(None, given if isinstance(given, list) else [given]):
            text = json.dumps(value) if isinstance(value, dict) else str(value)
            words += [*option.flags[:1], *([] if option.is_switch else [text])]
    return shlex.join(words)


def _decide(command: Command, given: set[str], by_delegate: bool) -> Decision | None:
    if "example" in given:
        return None
    if by_delegate and (command.writes_with(given) or command.name in SERVERS):
        return "deny", DELEGATE
    reason = command.needs_a_person_with(given)
    return ("ask", reason) if reason and "dry_run" not in given else None
