"""rule: the conventions that briefs carry."""

from collections.abc import Sequence

from kyro.domain import rules
from kyro.store.load import load_project
from kyro.verbs.change import changing
from kyro.verbs.session import Answer, Session, has_scope, read_state_if_any


def add(
    session: Session, text: str, *, tags: Sequence[str] = (), rule_id: str | None = None, shared: bool = False
) -> Answer:
    """Add a rule to the scope or, with --global, to the whole project."""
    with changing(session) as change:
        state = change.state if has_scope(session) or not shared else None
        rule = rules.add_rule(state, change.documents.project(), text, tags, rule_id, shared=shared)
        kind = "global rule" if shared else "rule"
        return change.commit(f"Added the {kind} {rule['id']}", {"id": rule["id"], "rule": rule, "global": shared})


def list_rules(session: Session, *, retired: bool = False) -> Answer:
    """List the rules in force."""
    state, project = read_state_if_any(session), load_project(session.workspace)
    shared = rules.live_rules(None, project)
    shown = rules.live_rules(state, project)
    if retired:
        shown += [rule for rule in rules.every_rule(state, project) if rule.get("retired")]
    return Answer({"rules": [{**rule, "global": rule in shared} for rule in shown]})
