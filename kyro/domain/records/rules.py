"""Rules: the conventions that every brief reminds an agent of. The file format calls them `conventions`."""

import re
from collections.abc import Sequence

from kyro.domain.digests import new_uid
from kyro.domain.errors import invalid
from kyro.domain.model import Project, Rule, State
from kyro.domain.sprint.tasks import sprint_number
from kyro.domain.text import by_id, comparable, next_id, unique


def every_rule(state: State | None, project: Project) -> list[Rule]:
    return (state["conventions"] if state else []) + project.get("conventions", [])


def identity(rule: Rule) -> object:
    """Return a key that is the same for a global rule and for its copy in the scope that added it."""
    return rule.get("uid") or (rule["id"], rule["rule"])


def live_rules(state: State | None, project: Project) -> list[Rule]:
    """Return the rules that are not retired, each once, although a global rule may also have a copy in the scope."""
    # A global rule that was retired elsewhere is retired here too.
    retired = {identity(rule) for rule in every_rule(state, project) if rule.get("retired")}
    live: dict[str, Rule] = {}
    for rule in every_rule(state, project):
        if identity(rule) not in retired:
            live.setdefault(comparable(rule["rule"]), rule)
    return list(live.values())


def add_rule(
    state: State | None, project: Project, text: str, tags: Sequence[str], rule_id: str | None, *, shared: bool
) -> Rule:
    """Add a rule to the scope and, if it is `shared`, to the project."""
    tags = unique(_name("tag", tag) for tag in tags or ["process"])
    home = live_rules(None if shared else state, project)
    if twin := _with_text(home, text):
        raise invalid(f"{twin['id']} already says that", "kyro rule list")
    if state and (promoted := _with_text(live_rules(state, {}), text)) and not by_id(home, promoted["id"]):
        project.setdefault("conventions", []).append(promoted.copy())
        return promoted
    existing = every_rule(state, project)
    if rule_id and by_id(existing, rule_id):
        raise invalid(f"the rule id {rule_id} is taken", "leave out --id, and Kyro picks one")
    rule: Rule = {
        "id": _name("id", rule_id) if rule_id else next_id(f"{tags[0]}-", (rule["id"] for rule in existing)),
        "rule": text,
        "tags": list(tags),
        "addedSprint": sprint_number(state) if state else 0,
    }
    rule["uid"] = new_uid(rule)
    if state:
        state["conventions"].append(rule)
    if shared:
        project.setdefault("conventions", []).append(rule.copy())
    return rule


def retire_rule(state: State | None, project: Project, rule_id: str, why: str, now: str) -> tuple[Rule, bool]:
    """Mark a rule as retired without deleting it. Return the rule, and whether it was global."""
    shared = live_rules(None, project)
    rule = by_id(live_rules(state, project) + shared, rule_id)
    if rule is None:
        raise invalid(f"no rule in force has the id {rule_id}", "kyro rule list")
    was_shared = identity(rule) in map(identity, shared)
    for copy in every_rule(state, project):
        if identity(copy) == identity(rule):
            copy.update({"retired": True, "retiredReason": why, "retiredAt": now})
    return rule, was_shared


def _with_text(rules: list[Rule], text: str) -> Rule | None:
    return next((rule for rule in rules if comparable(rule["rule"]) == comparable(text)), None)


def _name(kind: str, text: str) -> str:
    name = text.strip().lower()
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]*", name):
        raise invalid(f'"{text}" cannot be a rule\'s {kind}', "use letters, digits and hyphens")
    return name
