"""Every verb, in the order and groups of `kyro --help`, with the module of `commands/` that describes it."""

from importlib import import_module

from kyro.catalogue.command import Command

GROUPS = {
    "Every day": {
        "context-pack": "reading",
        "status": "reading",
        "record-evidence": "evidence",
        "review": "review",
        "prove": "prove",
        "quick": "planning",
        "undo": "undo",
    },
    "Sprints": {
        "plan": "planning",
        "import": "importing",
        "clarify": "planning",
        "start": "tasks",
        "add-emergent": "tasks",
        "unblock": "tasks",
        "qa": "qa",
        "record-qa": "qa",
        "close-sprint": "closing",
        "scope": "scopes",
    },
    "Unattended": {
        "run": "running",
        "cost": "running",
    },
    "Records": {
        "debt": "debt",
        "rule": "records",
        "adr": "records",
        "decision": "audit",
        "scenario": "records",
        "handoff": "records",
    },
    "Memory": {
        "recall": "recall",
        "learn": "learnings",
        "patterns": "patterns",
    },
    "From requirement to proof": {
        "gate": "gates",
        "why": "traceability",
        "graph": "traceability",
    },
    "Teams": {
        "diff": "diff",
        "verify": "verify",
        "resolve": "merging",
        "merge-driver": "merging",
    },
    "Other ways in": {
        "serve": "web",
        "report": "web",
        "mcp": "mcp",
    },
    "Set-up and health": {
        "init": "setup",
        "sync": "setup",
        "uninstall": "setup",
        "check": "setup",
        "config": "config",
        "plugin": "plugins",
        "completion": "completion",
        "checkpoint": "checkpoints",
        "analyze": "health",
        "doctor": "health",
        "repair": "health",
        "trace": "health",
        "schema": "about",
        "capabilities": "about",
    },
}
MODULES = {verb: module for group in GROUPS.values() for verb, module in group.items()}
# A verb that starts a surface, or serves the command line itself, is described beside that surface.
SURFACES = {
    "serve": "kyro.web.commands",
    "report": "kyro.web.commands",
    "mcp": "kyro.mcp.commands",
    "completion": "kyro.cli.completion",
}
ALIASES = {"next": "context-pack", "install": "init"}


def family(verb: str) -> dict[str, Command]:
    """The verb's commands by full name: `review` alone, or `debt add`, `debt list` and the rest."""
    commands: dict[str, Command] = import_module(
        SURFACES.get(verb, f"kyro.catalogue.commands.{MODULES[verb]}")
    ).COMMANDS
    return {name: command for name, command in commands.items() if name.split()[0] == verb}


def every_command() -> dict[str, Command]:
    return {name: command for verb in MODULES for name, command in family(verb).items()}
