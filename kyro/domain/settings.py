"""Every setting: its kind, its default, and the layers that may set it."""

import math
import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

Layer = Literal["environment", "local", "project", "user"]
Kind = Literal["switch", "count", "amount", "text"]

# Strongest first.
LAYERS: tuple[Layer, ...] = ("environment", "local", "project", "user")
PERSONAL: tuple[Layer, ...] = ("environment", "local", "user")
TEAM: tuple[Layer, ...] = ("project",)
# A plugin's settings are named plugin.NAME.KEY.
PLUGIN = "plugin"

ROLES = ("implementer", "checker", "analyst", "product-manager", "architect", "test-engineer")
# What only the team's files decide, and how to change it there.
TEAM_ONLY = {
    "policy": "edit .agents/kyro/policy.json",
    "gates": "kyro gate --help",
    "checks": "kyro check --help",
    "plugins": "kyro plugin --help",
}

SWITCH_WORDS = dict.fromkeys(("true", "1", "yes", "on"), True) | dict.fromkeys(("false", "0", "no", "off"), False)
EXPECTED = {
    "switch": "true or false",
    "count": "a whole number from 1",
    "amount": "a number above 0, such as 2.5",
    "text": "text that is not blank",
}


class Setting(NamedTuple):
    kind: Kind
    default: Any
    help: str
    layers: tuple[Layer, ...] = LAYERS
    choices: tuple[str, ...] = ()
    # A plugin's setting is checked by this JSON Schema, and not by its kind.
    schema: dict[str, Any] | None = None

    @property
    def expected(self) -> str:
        return " or ".join(self.choices) or EXPECTED[self.kind]


Settings = Mapping[str, Setting]

SETTINGS = {
    "actor": Setting("text", None, "who is acting, when --by is not given", PERSONAL),
    "trace": Setting("switch", True, "append each change to the audit trail"),
    "execution.delegationEnabled": Setting("switch", False, "let the orchestrator hand tasks to subagents"),
    "hooks.stop": Setting("switch", True, "send an agent back once if it stops with work that has no evidence"),
    # Personal, so that cloning a project never starts a download.
    "memory.semantic": Setting("switch", False, "also search by meaning in `kyro recall`", PERSONAL),
    "memory.model": Setting("text", "Xenova/all-MiniLM-L6-v2", "a Hugging Face repository, or a folder", PERSONAL),
    # Asked on every call, so no file is read for it.
    "log.verbose": Setting("switch", False, "log as -v does, on every surface", ("environment",)),
    "log.format": Setting("text", "text", "how log lines are written", PERSONAL, ("text", "json")),
    "run.runner": Setting("text", None, "the agent that `kyro run` starts"),
    "run.model": Setting("text", None, "the model that the runner asks for"),
    "run.command": Setting("text", None, "the shell command that starts a worker"),
    "run.setup": Setting("text", None, "the shell command that prepares a new worktree"),
    "run.commitSubject": Setting("text", None, "a commit's first line, with {type}, {scope}, {title} and {task}"),
    "run.jobs": Setting("count", 1, "how many tasks run at once"),
    "run.workerTimeout": Setting("count", 1800, "seconds that one worker may take"),
    "run.maxSteps": Setting("count", 200, "steps after which a run stops"),
    "run.maxCost": Setting("amount", None, "the cost at which a run stops"),
    **{
        f"run.{role}.{key}": Setting("text", None, f"run.{key}, for the {role} alone")
        for role in ROLES
        for key in ("runner", "model", "command")
    },
}


def folded(name: str) -> str:
    """Normalise a setting's name, so that letter case, hyphens and underscores make no difference."""
    return name.strip().lower().replace("-", "").replace("_", "")


def plugin_section(plugin: str) -> str:
    return f"{PLUGIN}.{plugin.replace('.', '-')}"


def variable(name: str) -> str:
    words = re.sub("(?=[A-Z])|-", "_", name)
    return "KYRO_" + words.replace(".", "__").upper()


def converted(declared: Setting, given: object) -> Any:
    """Convert a typed or stored value to the setting's type. Return None if it is not a valid value."""
    if not isinstance(given, str | int | float):
        return None
    text = str(given).strip()
    match declared.kind:
        case "switch":
            return SWITCH_WORDS.get(text.lower())
        case "count":
            return int(text) if text.isdecimal() and len(text) < 10 and int(text) else None
        case "amount":
            return _amount(text)
    if declared.choices:
        return text.lower() if text.lower() in declared.choices else None
    return text if text and isinstance(given, str) else None


def _amount(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if 0 < number < math.inf else None
