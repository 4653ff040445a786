"""The tools. Each names a verb, and takes its arguments' types from that verb's options."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from kyro.catalogue.calling import parameters
from kyro.catalogue.command import Option, whole_number
from kyro.catalogue.index import family
from kyro.domain.grades import KINDS
from kyro.domain.model import Json

Effect = Literal["reads", "writes", "runs commands"]

# What is left out has the protocol's default, which is the cautious one: destructive, and open to the world.
ANNOTATIONS: dict[Effect, Json] = {
    "reads": {"readOnlyHint": True},
    "writes": {"readOnlyHint": False, "openWorldHint": False},
    "runs commands": {"readOnlyHint": False, "openWorldHint": True},
}

INSTRUCTIONS = (
    "Kyro keeps this repository's sprint. Call context_pack for the next step; most writes return the one after it "
    "as `next`. Hints are spelled as `kyro` commands: call the tool of that name, with confirm: true for --yes. "
    "`cwd` is the folder that you work in; give it if that is another worktree. `scope` defaults to the active one."
)


class Tool(NamedTuple):
    """`arguments` are words: a parameter of the verb, or `name=parameter` where the tool names it otherwise."""

    verb: str
    effect: Effect
    description: str
    arguments: str = ""
    # With actions, the verb is a family such as `debt`, and the argument `action` picks one of its commands.
    actions: tuple[str, ...] = ()
    fixed: Mapping[str, object] = {}
    previews_unless_confirmed: bool = False
    # Arguments that the schema gives as plain strings. The description names their choices, and the verb checks them.
    as_text: tuple[str, ...] = ()

    @property
    def parameter_of(self) -> dict[str, str]:
        return {word.partition("=")[0]: word.rpartition("=")[2] for word in self.arguments.split()}

    @property
    def commands(self) -> list[str]:
        return [f"{self.verb} {action}" for action in self.actions] or [self.verb]


TOOLS = {
    "context_pack": Tool(
        "context-pack", "reads", "The next step, with all it needs. Start here.", "task_id verbosity scope"
    ),
    "status": Tool("status", "reads", "Where the work stands.", "scope"),
    "scope_list": Tool("scope list", "reads", "Every scope and its next step."),
    "scope_inspect": Tool("scope inspect", "reads", "A scope's tasks, roadmap and debt.", "scope"),
    "analyze_scope": Tool("analyze", "reads", "Find gaps and inconsistencies.", "scope"),
    "doctor_artifacts": Tool("doctor", "reads", "Verify Kyro's files.", "scope", fixed={"artifacts": True}),
    "trace_tail": Tool("trace", "reads", "The last events of the audit trail.", "limit=tail scope", fixed={"tail": 20}),
    "recall": Tool("recall", "reads", "Search past decisions, rules, debt and sprints.", "query limit scope"),
    "plan": Tool(
        "plan",
        "writes",
        "Start a scope or plan a sprint; example shows the plan's shape. "
        "update_active or roadmap previews a change; apply it with digest and confirm.",
        "plan=source example update_active roadmap digest overrides dry_run confirm=yes scope",
    ),
    "clarify": Tool(
        "clarify",
        "writes",
        "Record the user's answer to a question (number or text), or ask one.",
        "question answer scope",
    ),
    "record_evidence": Tool(
        "record-evidence",
        "runs commands",
        "Run a task's shell checks and record it as done (summary), or drop it (disposition, reason). "
        'unproven and changed_tests are reasons. proves: "N=test".',
        "task_id summary files unproven changed_tests proves status disposition reason target by=actor scope",
    ),
    "review_task": Tool(
        "review",
        "writes",
        'Judge a task. Previews unless confirm. Finding: "critical|warning|suggestion:text". '
        'Waiver: "N::reason". Override: "gate::reason".',
        "task_id verdict checked_criteria=checked waived_criteria=waived findings overrides by=actor confirm=yes scope",
        previews_unless_confirmed=True,
    ),
    "add_emergent": Tool(
        "add-emergent",
        "writes",
        f"Add a task that came up. checks are shell commands that test it. kind: {'|'.join(KINDS)}.",
        "title acceptance description checks kind depends_on scope",
        as_text=("kind",),
    ),
    "unblock_task": Tool(
        "unblock", "writes", "Retry a blocked task, if a person agrees.", "task_id reason confirm=yes scope"
    ),
    "qa": Tool("qa", "runs commands", "Run every shell check; return the auditor's dossier.", "scope"),
    "record_qa": Tool(
        "record-qa", "writes", "Record an audit's result.", "verdict findings reopen by=actor confirm=yes scope"
    ),
    "close_sprint": Tool(
        "close-sprint",
        "runs commands",
        "Run every shell check, then archive the sprint. Previews unless confirm.",
        "outcome note summary recommendations learnings overrides confirm=yes scope",
        previews_unless_confirmed=True,
    ),
    "debt": Tool(
        "debt",
        "writes",
        "Record or move debt. target is a sprint number.",
        "id=debt_id title priority target note scope",
        actions=("add", "start", "resolve", "defer", "escalate", "list"),
    ),
    "add_rule": Tool("rule add", "writes", "Add a rule that briefs will carry.", "rule=text tags scope"),
    "scope": Tool(
        "scope",
        "writes",
        "Choose, complete or reopen a scope.",
        "name reason accept_open_debt confirm=yes",
        actions=("set-active", "complete", "reopen"),
    ),
    "repair_scope": Tool(
        "repair",
        "writes",
        "Mend broken links. Previews unless confirm.",
        "confirm=yes scope",
        previews_unless_confirmed=True,
    ),
}


def catalogue() -> list[Json]:
    """The tools as `tools/list` gives them."""
    return [
        {
            "name": name,
            "description": tool.description,
            "inputSchema": _input_schema(tool),
            "annotations": ANNOTATIONS[tool.effect],
        }
        for name, tool in TOOLS.items()
    ]


def options(command: str) -> dict[str, Option]:
    return parameters(family(command.split()[0])[command])


def _input_schema(tool: Tool) -> Json:
    known = {key: option for command in tool.commands for key, option in options(command).items()}
    offered = {name: known[parameter] for name, parameter in tool.parameter_of.items()}
    properties = {name: _property(option) for name, option in offered.items()}
    properties |= {name: {"type": "string"} for name in (*tool.as_text, "cwd")}
    required = [name for name, option in offered.items() if option.is_required or takes_words(option)]
    if tool.actions:
        properties, required = {"action": {"enum": list(tool.actions)}} | properties, ["action"]
    return {"type": "object", "properties": properties, **({"required": required} if required else {})}


def takes_words(option: Option) -> bool:
    """A shell splits such a text into words. A tool takes it whole."""
    return option.settings.get("nargs") == "+"


def _property(option: Option) -> Json:
    if option.is_switch:
        return {"type": "boolean"}
    if option.parameter == "source":
        return {"type": "object"}
    one: Json = {"type": "integer" if option.settings.get("type") is whole_number else "string"}
    if "choices" in option.settings:
        one = {"enum": list(option.settings["choices"])}
    return {"type": "array", "items": one} if option.is_list and not takes_words(option) else one
