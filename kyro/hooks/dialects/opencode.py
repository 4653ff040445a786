"""OpenCode, through the plugin in hooks/opencode/kyro.js, which passes on a tool's name and input as they are."""

import os

from kyro.hooks.tool_call import Fields

CAN_ASK = False
# The plugin starts a session anew after a compaction.
REMINDS_AT = None


def read(event: str, payload: Fields) -> Fields:
    tool, given = str(payload.get("tool_name")), payload.get("tool_input")
    if not isinstance(given, dict):
        return payload
    if tool.startswith("kyro_"):
        return payload | {"tool_name": f"mcp__kyro__{tool.removeprefix('kyro_')}"}
    if tool == "apply_patch":
        return payload | {"tool_input": {"patch": given.get("patchText")}}
    if tool == "bash" and isinstance(folder := given.get("workdir"), str):
        return payload | {"cwd": os.path.join(str(payload.get("cwd", ".")), folder)}
    return payload


def write(event: str, reply: Fields) -> Fields | None:
    """The MCP server already runs in the session's folder, so no input needs to change."""
    return {key: value for key, value in reply.items() if key != "updatedInput"} or None
