"""What an agent may not do, and what a person must agree to. This guards against mistakes; it is no sandbox."""

import os

from kyro.hooks.tool_call import ToolCall

Decision = tuple[str, str]

READING_VERBS = (
    *("next", "context-pack", "status", "analyze", "doctor", "trace", "schema", "capabilities", "help"),
    *("checkpoint", "qa", "diff", "verify", "merge-driver", "gate", "why", "graph", "recall", "patterns"),
    *("report", "completion", "cost", "prove"),
)
VERBS_WITH_ACTIONS = ("scope", "debt", "rule", "adr", "decision", "learn", "check", "config", "plugin", "mcp")
READING_ACTIONS = ("list", "inspect", "show", "tools", "try")
# These make `gate` and `patterns` write.
WRITING_FLAGS = {"--mode", "--threshold", "--forbid-dependency", "--forbid-path", "--permit", "--accept"}
ONLY_LOOKING = {"--help", "-h", "--example"}
STATE_SIGNS = ("sprint.json", ".agents", "archive", "project.json", "policy.json")
PERSON_SIGNS = ("unblock", "retire", "discard", "--override", "plugin", "config", "tolerate")
A_PERSON_DECIDES = {
    ("check", "tolerate"): "A person decides whether work goes on while tests fail.",
    ("plugin", "enable"): "A plugin runs its own code inside Kyro. A person decides whether it loads.",
    ("plugin", "disable"): "A plugin may hold a gate. A person decides whether it goes.",
    ("config", "set"): "A person decides how Kyro is configured.",
}

USE_A_VERB = {
    "sprint": "sprint.json changes only through Kyro's verbs, such as `kyro record-evidence`, `kyro review`, "
    "`kyro debt add` or `kyro plan --update-active`. `kyro next` names the one that leads on.",
    "archive": "`kyro close-sprint` writes an archive, and it never changes. Record a fault with `kyro debt add`.",
    "trace": "Kyro alone appends to the trace. Read it with `kyro trace`.",
    "project": "project.json changes through `kyro check add`, `kyro check remove`, `kyro gate` "
    "and `kyro rule add --global`.",
    "state": "That folder holds Kyro's state. To end a scope, use `kyro scope discard` or `kyro scope retire`.",
}
DELEGATE = "A delegate neither writes Kyro's state nor approves work. Return your result; the orchestrator records it."


def decide(call: ToolCall) -> Decision | None:
    decisions = [_on_write(call.cwd, path) for path in call.new_lines()]
    if call.mcp_words:
        decisions.append(_on_verb(call.mcp_words, by_delegate=call.by_delegate))
    if _is_worth_parsing(call):
        from kyro.hooks.shell import effects

        written, kyro_calls = effects(call.command, call.cwd)
        decisions += [_on_write(call.cwd, path) for path in written]
        decisions += [_on_verb(words, by_delegate=call.by_delegate) for words in kyro_calls]
    return max(filter(None, decisions), key=lambda decision: decision[0] == "deny", default=None)


def _is_worth_parsing(call: ToolCall) -> bool:
    if "kyro" in call.command and (call.by_delegate or any(sign in call.command for sign in PERSON_SIGNS)):
        return True
    return any(sign in call.command for sign in STATE_SIGNS)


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


def _on_verb(words: list[str], *, by_delegate: bool) -> Decision | None:
    if ONLY_LOOKING.intersection(words):
        return None
    named = [
        word
        for before, word in zip(["", *words], words, strict=False)
        if word[:1] != "-" and before not in ("--scope", "--kyro-scope")
    ]
    verb, action = [*named, "", ""][:2]
    flags = {word.partition("=")[0] for word in words}
    looks = verb in READING_VERBS or (verb in VERBS_WITH_ACTIONS and action in READING_ACTIONS)
    only_reads = looks and not WRITING_FLAGS & flags
    if by_delegate and verb and not only_reads:
        return "deny", DELEGATE
    if "--dry-run" in words:
        return None
    if "--override" in flags:
        return "ask", "A person decides whether work goes past a gate that blocks it."
    if verb == "unblock":
        return "ask", "A person decides whether a blocked task gets another try."
    if verb == "scope" and action in ("retire", "discard") and {"--yes", "-y", "--confirm"}.intersection(words):
        return "ask", "Retiring a scope is final. A person decides."
    reason = A_PERSON_DECIDES.get((verb, action))
    return ("ask", reason) if reason else None
