"""Codex. It ignores a reply that has a field it does not know, and lets the call go on."""

from kyro.hooks.tool_call import Fields

CAN_ASK = False
# Codex starts a session after a compaction.
REMINDS_AT = None


def read(event: str, payload: Fields) -> Fields:
    given = payload.get("tool_input")
    if payload.get("tool_name") == "apply_patch" and isinstance(given, dict):
        return payload | {"tool_input": {"patch": given.get("command")}}
    return payload


def write(event: str, reply: Fields) -> Fields | None:
    if event.endswith("Stop"):
        return reply
    # Codex takes a changed input only together with "allow", which is not Kyro's to give.
    fields = {key: value for key, value in reply.items() if key != "updatedInput"}
    return {"hookSpecificOutput": {"hookEventName": event, **fields}} if fields else None
