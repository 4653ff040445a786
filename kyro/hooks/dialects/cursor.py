"""Cursor, as cursor.com/docs/hooks describes it."""

import os
import sys

from kyro.hooks.tool_call import Fields

# Its preToolUse accepts "ask", and then lets the call through.
CAN_ASK = False
REMINDS_AT = "PostToolUse"
TOOLS = {"Shell": "PowerShell" if sys.platform == "win32" else "Bash", "Delete": "Write"}


def read(event: str, payload: Fields) -> Fields:
    given, tool = payload.get("tool_input"), str(payload.get("tool_name"))
    folder = given.get("working_directory") if tool == "Shell" and isinstance(given, dict) else None
    if payload.get("hook_event_name") == "beforeMCPExecution":
        tool = f"mcp__kyro__{tool}" if payload.get("mcp_server_name") == "kyro" else "MCP"
    if tool.startswith("MCP"):  # Another server's tool may be named like an edit, or take a `command`.
        tool, given = "MCP", None
    # An agent that the user stopped, or that failed, stays stopped. So does a subagent, whose work is not known.
    stays_stopped = payload.get("loop_count") or payload.get("status") != "completed" or event == "SubagentStop"
    root = os.environ.get("CURSOR_PROJECT_DIR") or os.getcwd()
    return {
        "session_id": payload.get("conversation_id"),
        "cwd": os.path.join(root, str(payload.get("cwd") or ""), str(folder or "")),
        "tool_name": TOOLS.get(tool, tool),
        "tool_input": given,
        "stop_hook_active": stays_stopped,
    }


def write(event: str, reply: Fields) -> Fields | None:
    """Before a tool call, an answer must allow or deny. Kyro approves nothing, so it denies or is silent."""
    if reason := reply.get("permissionDecisionReason"):
        return {"permission": "deny", "user_message": reason, "agent_message": reason}
    if "reason" in reply:
        return {"followup_message": reply["reason"]}
    return {"additional_context": reply["additionalContext"]} if "additionalContext" in reply else None
