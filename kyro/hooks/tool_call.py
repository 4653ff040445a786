"""One event, most often a tool call, whichever host described it."""

import json
import re

PATH_KEYS = ("file_path", "path", "filePath", "notebook_path")
NEW_TEXT_KEYS = ("content", "file_text", "new_string", "new_str", "newString", "new_source")
NESTED_EDITS = ("edits", "replacements")
PATCH_HEADINGS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
# VS Code ignores matchers and sends every tool's calls, so an edit is told by its name.
EDITING = ("edit", "write", "create", "replace", "patch", "insert")
# As Claude Code, Copilot CLI and VS Code name the tools of the server `kyro`.
KYRO_TOOL = r"(?:mcp__kyro__|kyro-|mcp_kyro_)([a-z_]+)"

Fields = dict[str, object]
# "ask" or "deny", and the reason.
Decision = tuple[str, str]


class ToolCall:
    def __init__(self, event: Fields) -> None:
        given = event.get("tool_input", event.get("toolArgs"))
        if isinstance(given, str):
            given = json.loads(given) if given.startswith("{") else {"input": given}
        self.input: Fields = given if isinstance(given, dict) else {}
        tool = str(event.get("tool_name") or event.get("toolName")).lower()
        self._edits = any(word in tool for word in EDITING) and self.input.get("command") != "view"
        self.cwd = str(event.get("cwd") or ".")
        self.command = "" if self._edits else _text(self.input, ("command",))
        self.is_powershell = tool == "powershell"
        # Copilot gives a subagent's tool calls a session of their own, and its end the session of its parent.
        self.conversation = str(event.get("parent_agent_id") or event.get("session_id") or event.get("sessionId") or "")
        self.agent_id, self.agent_type = str(event.get("agent_id") or ""), str(event.get("agent_type") or "")
        self.was_sent_back = bool(event.get("stop_hook_active"))
        self.kyro_tool = named[1] if "kyro" in tool and (named := re.fullmatch(KYRO_TOOL, tool)) else ""
        # `agent_type` alone is also set when a person starts the host as that agent.
        self.by_delegate = bool(self.agent_id) and not self.plays("orchestrator")

    def plays(self, role: str) -> bool:
        return self.agent_type.endswith((f"kyro-{role}", f"kyro:{role}"))

    def effects(self) -> tuple[list[str], list[list[str]]]:
        """Return the paths that the shell command would write, and the arguments of each `kyro` call in it."""
        from kyro.hooks.shell import effects

        if not self.is_powershell:
            return effects(self.command, self.cwd)
        from kyro.hooks.powershell import as_posix

        return effects(as_posix(self.command), self.cwd)

    def located_input(self) -> Fields | None:
        """Return a Kyro MCP call's input with the agent's folder added, since the agent may have left the server's."""
        if self.kyro_tool and self.cwd != "." and not self.input.get("cwd"):
            return self.input | {"cwd": self.cwd}
        return None

    def new_lines(self) -> dict[str, list[tuple[int, str]]]:
        """Map each file that the call edits to the numbered lines that it writes there."""
        if not self._edits:
            return {}
        texts = _patched(_text(self.input, ("input", "patch")))
        nested = [edit for key in NESTED_EDITS if isinstance(edits := self.input.get(key), list) for edit in edits]
        for edit in (self.input, *nested):
            if path := _text(edit, PATH_KEYS) or _text(self.input, PATH_KEYS):
                texts.setdefault(path, []).extend(_text(edit, NEW_TEXT_KEYS).splitlines())
        return {path: list(enumerate(lines, 1)) for path, lines in texts.items()}


def _text(fields: Fields, keys: tuple[str, ...]) -> str:
    return next((value for key in keys if isinstance(value := fields.get(key), str)), "")


def _patched(patch: str) -> dict[str, list[str]]:
    """Map each file in a patch to its added lines. With a GPT model, Copilot sends an edit as one patch."""
    files: dict[str, list[str]] = {}
    added: list[str] = []
    for line in patch.splitlines():
        if line.startswith(PATCH_HEADINGS):
            added = files.setdefault(line.partition(": ")[2].strip(), [])
        elif line.startswith("+"):
            added.append(line[1:])
    return files
