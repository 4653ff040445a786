"""Decide which tool calls to deny and which a person must approve. This guards against mistakes; it is no sandbox."""

import os

from kyro.hooks.tool_call import Decision, ToolCall

# Only a command that holds one of these words is parsed, which costs several times as much as the rest of a hook.
STATE_SIGNS = ("sprint.json", ".agents", "archive", "project.json", "policy.json")
PERSON_SIGNS = ("unblock", "retire", "discard", "override", "plugin", "config", "tolerate", "remove", "gate", "drop")

USE_A_VERB = {
    "sprint": "sprint.json changes only through Kyro's verbs, such as `kyro record-evidence`, `kyro review`, "
    "`kyro debt add` or `kyro plan --update-active`. `kyro next` names the one that leads on.",
    "archive": "`kyro close-sprint` writes an archive, and it never changes. Record a fault with `kyro debt add`.",
    "trace": "Kyro alone appends to the trace. Read it with `kyro trace`.",
    "project": "project.json changes through `kyro check add`, `kyro check remove`, `kyro gate` "
    "and `kyro rule add --global`.",
    "state": "That folder holds Kyro's state. To end a scope, use `kyro scope discard` or `kyro scope retire`.",
}


def decide(call: ToolCall) -> Decision | None:
    written = list(call.new_lines())
    kyro_calls: list[list[str]] = []
    text = call.command.lower()
    may_call = "kyro" in text and _may_need_a_decision(call, text)
    if may_call or any(sign in text for sign in STATE_SIGNS):
        written, kyro_calls = call.effects()
    decisions = [_on_write(call.cwd, path) for path in written]
    if may_call or (call.kyro_tool and _may_need_a_decision(call, " ".join([call.kyro_tool, *call.input]))):
        from kyro.hooks import verbs

        decisions += [verbs.on_command_line(words, by_delegate=call.by_delegate) for words in kyro_calls]
        if call.kyro_tool:
            decisions.append(verbs.on_tool(call.kyro_tool, call.input, by_delegate=call.by_delegate))
    return max(filter(None, decisions), key=lambda decision: decision[0] == "deny", default=None)


def without_asking(decision: Decision, call: ToolCall) -> Decision:
    """For a host that cannot put a question to its user: deny the call, and say what the user can do instead."""
    if decision[0] != "ask":
        return decision
    if call.kyro_tool:
        from kyro.hooks.verbs import command_line_of

        way = f"run this in their own terminal: {command_line_of(call.kyro_tool, call.input)}"
    else:
        way = f"run this in their own terminal: {call.command[:2000]}" if call.command else "make this edit themselves"
    return "deny", f"{decision[1]} This host cannot ask them, so stop, and tell the user that they can {way}"


def _may_need_a_decision(call: ToolCall, text: str) -> bool:
    return call.by_delegate or any(sign in text for sign in PERSON_SIGNS)


def _on_write(cwd: str, path: str) -> Decision | None:
    # A shell drops a null byte, where realpath would raise and so silence every other decision.
    named = os.path.join(cwd, path.replace("\\", "/")).replace("\0", "")
    parts = os.path.realpath(named).replace("\\", "/").lower().split("/")
    starts = [index + 2 for index in range(len(parts) - 1) if parts[index : index + 2] == [".agents", "kyro"]]
    match parts[starts[-1] :] if starts else None:
        case ["scopes", _, "sprint.json"]:
            kind = "sprint"
        case ["scopes", _, "archive", *_]:
            kind = "archive"
        case ["trace", *_] | ["scopes", _, "trace", *_]:
            kind = "trace"
        case ["project.json" | "kyro.json"]:
            kind = "project"
        case [] | ["scopes"] | ["scopes", _] | ["scopes", _, "*"] | ["*"]:
            kind = "state"
        case ["policy.json"]:
            return "ask", "policy.json sets what agents must prove. A person decides whether it changes."
        case _:
            return None
    return "deny", USE_A_VERB[kind]
