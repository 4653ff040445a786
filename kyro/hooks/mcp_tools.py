"""A call to one of Kyro's MCP tools, as the command line that it stands for, so that one guard judges both."""

# Importing the server's own table would take a hook past its time budget. A test holds the two together.
VERBS = {
    "context_pack": "context-pack",
    "status": "status",
    "scope_list": "scope list",
    "scope_inspect": "scope inspect",
    "analyze_scope": "analyze",
    "doctor_artifacts": "doctor",
    "trace_tail": "trace",
    "recall": "recall",
    "plan": "plan",
    "clarify": "clarify",
    "record_evidence": "record-evidence",
    "review_task": "review",
    "add_emergent": "add-emergent",
    "unblock_task": "unblock",
    "qa": "qa",
    "record_qa": "record-qa",
    "close_sprint": "close-sprint",
    "debt": "debt",
    "add_rule": "rule add",
    "scope": "scope",
    "repair_scope": "repair",
}
FLAGS = {"overrides": "--override", "example": "--example", "dry_run": "--dry-run", "confirm": "--yes"}
# As Claude Code, Copilot CLI and VS Code name the tools of the server `kyro`.
PREFIXES = ("mcp__kyro__", "kyro-", "mcp_kyro_")


def command_line(tool: str, given: dict[str, object]) -> list[str]:
    """The words after `kyro`, or none if the tool is not Kyro's."""
    name = next((tool.removeprefix(prefix) for prefix in PREFIXES if tool.startswith(prefix)), "")
    if name not in VERBS:
        return []
    action = [str(given["action"])] if "action" in given else []
    return [*VERBS[name].split(), *action, *(flag for key, flag in FLAGS.items() if given.get(key))]
