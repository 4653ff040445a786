"""The verbs, in the order and groups of `kyro --help`, each with the modules that declare it.

A module is loaded only when one of its verbs is used. One whose name has no dot is in this package.
"""

from importlib import import_module

from kyro.app.declaration import Command, declared_in

GROUPS = {
    "Every day": {
        "context-pack": "context_pack",
        "status": "status",
        "task": "task_list task_edit",
        "record-evidence": "evidence",
        "review": "review",
        "prove": "prove",
        "quick": "quick",
        "undo": "undo",
    },
    "Sprints": {
        "plan": "plan",
        "import": "importing",
        "clarify": "clarify",
        **dict.fromkeys(("start", "add-emergent", "unblock"), "tasks"),
        **dict.fromkeys(("qa", "record-qa"), "qa"),
        "close-sprint": "close",
        "scope": "scopes scope_endings",
    },
    "Unattended": {"run": "kyro.autopilot.command", "logs": "logs", "cost": "cost"},
    "Records": {
        "debt": "debt",
        "risk": "risks",
        "rule": "rules",
        "adr": "adr",
        "decision": "decision_log",
        "requirement": "requirements",
        "scenario": "scenarios",
        "handoff": "handoff",
    },
    "Memory": {"recall": "recall", "learn": "learnings", "patterns": "patterns"},
    "From requirement to proof": {"gate": "gates", "why": "traceability", "graph": "graph"},
    "Teams": {"diff": "diff", "verify": "verify", "resolve": "merging", "merge-driver": "merging"},
    "Other ways in": {"serve": "kyro.web.commands", "report": "kyro.web.commands", "mcp": "kyro.mcp.commands"},
    "Set-up and health": {
        **dict.fromkeys(("init", "sync", "uninstall"), "setup"),
        "check": "checks check_try check_tolerate",
        "config": "config",
        "plugin": "plugins",
        "completion": "kyro.cli.completion",
        "checkpoint": "checkpoints",
        "analyze": "traceability",
        "doctor": "doctor",
        "repair": "repair",
        "trace": "trace",
        **dict.fromkeys(("schema", "capabilities"), "about"),
    },
}
MODULES = {verb: modules for group in GROUPS.values() for verb, modules in group.items()}
ALIASES = {"next": "context-pack", "install": "init"}


def family(verb: str) -> dict[str, Command]:
    """The verb's commands by full name: `review` alone, or `debt add`, `debt list` and the rest."""
    modules = (import_module(name if "." in name else f"{__name__}.{name}") for name in MODULES[verb].split())
    return {found.name: found for module in modules for found in declared_in(module) if found.name.split()[0] == verb}


def find(name: str) -> Command:
    return family(name.split()[0])[name]


def every_command() -> dict[str, Command]:
    return {name: found for verb in MODULES for name, found in family(verb).items()}


def pre_approved() -> list[str]:
    """What a host may run without asking: a whole verb where all its actions allow that, else those actions."""
    names = []
    for verb in MODULES:
        allowed = [name for name, found in family(verb).items() if found.pre_approved]
        names += [verb] if len(allowed) == len(family(verb)) else allowed
    return [*(alias for alias, verb in ALIASES.items() if verb in names), *names]
