"""Claude Code and Copilot."""

from kyro.hooks.tool_call import Fields

CAN_ASK = True
REMINDS_AT = "PreToolUse"


def read(event: str, payload: Fields) -> Fields:
    return payload


def write(event: str, reply: Fields) -> Fields | None:
    """Claude Code reads the nested fields, and Copilot those at the top."""
    return {**reply, "hookSpecificOutput": {"hookEventName": event, **reply}}
