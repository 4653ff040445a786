from kyro.catalogue.command import DIGEST, Command, argument, choice, remark, switch, value, values
from kyro.domain.decisions import STATUSES
from kyro.verbs import decisions, handoff, rules, scenarios
from kyro.views import answers, records
from kyro.views.answers import change

RULE = argument("rule_id", "ID", "a rule of the scope, or a global one")
REWORDING = [RULE, value("--rule", "the new wording", "text"), values("--tag", "a new topic", "tags", "TAG"), DIGEST]

COMMANDS = {
    "rule add": Command(
        rules.add,
        change,
        [
            value("--rule", "the rule, in one sentence", "text", required=True),
            values("--tag", "a topic; default: process", "tags", "TAG"),
            value("--id", "default: the first tag and a number", "rule_id", "ID"),
            switch("--global", "for every scope of the project", "shared"),
        ],
        writes=True,
        example='kyro rule add --rule "Every function gets a unit test." --tag testing',
    ),
    "rule update": Command(rules.replace, change, REWORDING, writes=True),
    "rule replace": Command(
        rules.replace, change, [*REWORDING, value("--id", "the new id", "new_id", "ID")], writes=True
    ),
    "rule remove": Command(rules.remove, change, [RULE, DIGEST], writes=True),
    "rule list": Command(rules.list_rules, records.rules, [switch("--all", "retired rules too", "retired")]),
    "adr add": Command(
        decisions.add,
        change,
        [
            value("--title", "the decision in a line", required=True),
            value("--context", "what forced a choice", required=True),
            value("--decision", "what was chosen", required=True),
            values("--consequence", "what follows from it", "consequences", required=True),
            values("--alternative", "what was not chosen", "alternatives", required=True),
            choice("--status", STATUSES, "default: accepted"),
            value("--id", "default: the next ADR number", "adr_id", "ID"),
            value("--date", "default: today", metavar="YYYY-MM-DD"),
            values("--task", "a task that it bears on", "tasks", "ID"),
            values("--debt", "a debt item that it bears on", "debt", "ID"),
            values("--rule", "a rule that it bears on", "rules", "ID"),
            values("--doc", "a document to read with it", "docs", "PATH"),
            values("--related", "a related decision", "related", "ID"),
            values("--supersedes", "a decision that it replaces", "supersedes", "ID"),
        ],
        writes=True,
    ),
    "adr supersede": Command(
        decisions.supersede,
        change,
        [
            argument("adr_id", "ID", "the old decision"),
            value("--by --with", "the decision that replaces it", "replacement", "ID", required=True),
        ],
        writes=True,
        example="kyro adr supersede ADR-0001 --with ADR-0004",
    ),
    "adr list": Command(decisions.list_decisions, records.decisions, [choice("--status", STATUSES, "only these")]),
    "scenario add": Command(
        scenarios.add,
        change,
        [
            value("--requirement", "the requirement that it illustrates", metavar="ID", required=True),
            value("--given", "the situation", required=True),
            value("--when", "the action", required=True),
            value("--then", "the outcome", required=True),
            value("--id", "default: the next S number", "scenario_id", "ID"),
        ],
        writes=True,
    ),
    "scenario link": Command(
        scenarios.link,
        change,
        [
            value("--task", "the task", "task_id", "ID", required=True),
            value("--scenario", "the scenario", "scenario_id", "ID", required=True),
        ],
        writes=True,
    ),
    "handoff": Command(
        handoff.handoff,
        answers.handoff,
        [
            remark("--note", "where things stand; replaces the last note"),
            values("--blocker", "what stands in the way", "blockers"),
            values("--assumption", "what was taken for granted", "assumptions"),
            values("--pending-decision", "what is still to decide", "pending_decisions"),
            values("--discarded", "what was considered and dropped", "discarded"),
            value("--output-dir", "where documents go, relative to the workspace", metavar="FOLDER"),
            choice("--clear", (*handoff.FIELDS, "all"), "empty a field first (repeatable)", action="append"),
        ],
        writes=True,
        example='kyro handoff --clear assumptions --assumption "Input is UTF-8."',
    ),
}
