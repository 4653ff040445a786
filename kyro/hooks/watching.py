"""Note what each agent edits and which verbs it calls, so that Kyro later knows whose work a task is."""

import os

from kyro.hooks.tool_call import ToolCall
from kyro.store import agent_log
from kyro.store.agent_log import Deed

# The verbs that give an agent work, or act on it. Looking at the status does not make the sprint an agent's business.
ON_A_TASK = ("start", "unblock", "record-evidence", "review", "checkpoint task-complete")
TAKING_UP = (*ON_A_TASK, "next", "context-pack", "quick", "plan", "import", "clarify", "add-emergent")
FLAGS = {"--task": "task", "--scope": "scope", "--kyro-scope": "scope", "--by": "by"}
# Kyro's own parser would take several times as long as the rest of a hook, and a wrong guess here denies nothing.
SWITCHES = ("--json", "--verbose", "-v", "--yes", "-y", "--confirm", "--dry-run", "--rerun", "--take-over")
WORTH_PARSING = ("kyro", ">", "sed ", "tee ", "cp ", "mv ", "rm ")
MOST_PATHS = 100
MOST_WAITING = 20
VERBS_OF_TOOLS = {
    "context_pack": "next",
    "plan": "plan",
    "clarify": "clarify",
    "add_emergent": "add-emergent",
    "unblock_task": "unblock",
    "record_evidence": "record-evidence",
    "review_task": "review",
}


def note_call(call: ToolCall) -> None:
    deeds = [{"did": "edit", "path": path} for path in call.new_lines()]
    if call.kyro_tool in VERBS_OF_TOOLS:
        given = {"task": call.input.get("task_id"), "scope": call.input.get("scope"), "by": call.input.get("by")}
        deeds.append(
            {"did": VERBS_OF_TOOLS[call.kyro_tool]} | {key: str(value) for key, value in given.items() if value}
        )
    elif call.command:
        deeds += _in_a_shell(call)
    note(call, deeds)


def _in_a_shell(call: ToolCall) -> list[Deed]:
    """Any command but a lone call of Kyro may change files that its words do not show."""
    is_lone_call = call.command.startswith("kyro ") and not any(sign in call.command for sign in ";&|\n")
    deeds = [] if is_lone_call else [{"did": "shell"}]
    if call.is_powershell or any(sign in call.command for sign in WORTH_PARSING):
        written, kyro_calls = call.effects()
        deeds += [{"did": "edit", "path": path} for path in written[:MOST_PATHS]]
        deeds += filter(None, map(_verb_called, kyro_calls))
    return deeds


def _verb_called(words: list[str]) -> Deed | None:
    deed: Deed = {}
    plain, rest = [], iter(words)
    for word in rest:
        flag, has_value, value = word.partition("=")
        if not word.startswith("-"):
            plain.append(word)
        elif flag not in SWITCHES:
            value = value if has_value else next(rest, "")
            deed |= {FLAGS[flag]: value[:100]} if flag in FLAGS else {}
    length = 2 if plain[:1] == ["checkpoint"] else 1
    verb, task = " ".join(plain[:length]), plain[length : length + 1]
    if verb not in TAKING_UP:
        return None
    return {"did": verb, **deed} | ({"task": task[0][:100]} if task and verb in ON_A_TASK else {})


def note_stop(call: ToolCall) -> None:
    """A checker may use no tool that a hook sees, so its end is the only sign that it ran."""
    if call.plays("checker") and call.agent_id:
        note(call, [{"did": "stop"}])


def note_compaction(call: ToolCall) -> None:
    if root := _root(call):
        agent_log.append(root, [_who(call) | {"did": "compacted"}], agent_log.COMPACTIONS)


def was_compacted(call: ToolCall) -> bool:
    """Return whether this agent's conversation was compacted since it was last asked."""
    root, who = _root(call), _who(call)
    waiting = agent_log.read(root, name=agent_log.COMPACTIONS) if root else []
    others = [deed for deed in waiting if not who.items() <= deed.items()]
    if root and others != waiting:
        agent_log.remove(root, agent_log.COMPACTIONS)
        agent_log.append(root, others[-MOST_WAITING:], agent_log.COMPACTIONS)
    return others != waiting


def _who(call: ToolCall) -> Deed:
    return {"conversation": call.conversation, "agent": call.agent_id, "role": call.agent_type}


def note(call: ToolCall, deeds: list[Deed]) -> None:
    if not deeds or not (root := _root(call)):
        return
    for deed in deeds:
        if "path" in deed:
            real = os.path.realpath(os.path.join(call.cwd, deed["path"].replace("\0", "")))
            deed["path"] = real.removeprefix(os.path.join(root, "")).replace(os.sep, "/")
    inside = [deed for deed in deeds if not os.path.isabs(deed.get("path", ""))]
    agent_log.append(root, [_who(call) | deed for deed in inside])


def sprint_work(call: ToolCall) -> list[Deed]:
    """Return what this agent has done in its conversation, or nothing if the sprint has had no part in that."""
    root = _root(call)
    deeds = agent_log.read(root, call.conversation) if root else []
    deeds = [deed for deed in deeds if deed["conversation"] == call.conversation]
    if call.plays("implementer") or any(deed["did"] in TAKING_UP for deed in deeds):
        return [deed for deed in deeds if deed["agent"] == call.agent_id]
    return []


def _root(call: ToolCall) -> str | None:
    """`kyro run` itself proves and records what its workers do."""
    return agent_log.workspace_at(call.cwd) if call.conversation and not os.environ.get("KYRO_ROLE") else None
