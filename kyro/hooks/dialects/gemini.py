"""Gemini CLI."""

import os

from kyro.hooks.tool_call import Fields

# It has an undocumented answer "ask". Headless, that ends the session without a word, and a hook cannot tell the mode.
CAN_ASK = False
REMINDS_AT = "UserPromptSubmit"
STATE_FOLDER = os.path.join(".agents", "kyro")


def read(event: str, payload: Fields) -> Fields:
    tool, given, cwd = payload.get("tool_name"), payload.get("tool_input"), str(payload.get("cwd") or ".")
    if not isinstance(given, dict):
        return payload
    if event == "SubagentStop":
        return payload | _ended_agent(payload, given)
    if tool == "run_shell_command":
        folder = os.path.join(cwd, given["dir_path"]) if given.get("dir_path") else cwd
        return payload | {"tool_name": "PowerShell" if os.name == "nt" else "Bash", "cwd": folder}
    if tool in ("write_file", "replace"):
        return payload | {"tool_input": given | {"file_path": _file_meant(cwd, given["file_path"], tool == "replace")}}
    # The client adds this to every tool's parameters, for its own use.
    return payload | {"tool_input": {key: value for key, value in given.items() if key != "wait_for_previous"}}


def _ended_agent(payload: Fields, given: Fields) -> Fields:
    """No event names the agent that it comes from. But the tool that starts a subagent ends when that agent does."""
    response = payload.get("tool_response")
    shown = response.get("returnDisplay") if isinstance(response, dict) else None
    has_finished = isinstance(shown, dict) and shown.get("terminateReason") == "GOAL"
    return {"agent_id": f"ended {payload.get('timestamp')}", "agent_type": given["agent_name"] if has_finished else ""}


def _file_meant(cwd: str, path: str, is_searched_for: bool) -> str:
    """If no file has the path, the client drops a leading @, and for `replace` takes a file whose path ends so."""
    if os.path.exists(os.path.join(cwd, path)):
        return path
    path = path.removeprefix("@")
    if is_searched_for and not os.path.isabs(path) and not os.path.exists(os.path.join(cwd, path)):
        name = os.path.basename(path)
        for folder, _, names in os.walk(os.path.join(cwd, STATE_FOLDER)):
            if name in names and (found := os.path.join(folder, name)).endswith(os.path.normpath(path)):
                return found
    return path


def write(event: str, reply: Fields) -> Fields | None:
    if "permissionDecision" in reply:
        return {"decision": "deny", "reason": reply["permissionDecisionReason"]}
    if event == "Stop":
        return {"decision": "deny", "reason": reply["reason"]}
    if "additionalContext" in reply:
        return {"hookSpecificOutput": {"additionalContext": reply["additionalContext"]}}
    # An MCP call needs no folder added, since a session never leaves the one that its server started in.
    return None
