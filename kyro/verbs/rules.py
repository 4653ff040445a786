"""rule: the conventions that briefs carry."""

from collections.abc import Sequence

from kyro.domain import rules
from kyro.domain.errors import invalid
from kyro.domain.model import State
from kyro.store.load import load_project
from kyro.verbs.change import Change, changing
from kyro.verbs.session import Answer, Session, default_scope, has_scope, read_state, read_state_if_any
from kyro.verbs.two_step import require_digest


def add(
    session: Session, text: str, *, tags: Sequence[str] = (), rule_id: str | None = None, shared: bool = False
) -> Answer:
    """Add a rule to the scope or, with --global, to the whole project."""
    with changing(session) as change:
        state = change.state if not shared or _has_live_scope(session) else None
        rule = rules.add_rule(state, change.documents.project(), text, tags, rule_id, shared=shared)
        kind = "global rule" if shared else "rule"
        return change.commit(
            f"Added the {kind} {rule['id']}", {"id": rule["id"], "rule": rule, "global": shared}, reason=text
        )


def _has_live_scope(session: Session) -> bool:
    """A global rule needs no scope, so neither a retired one nor a choice of several stands in its way."""
    scope = session.scope or default_scope(session.workspace)
    return scope is not None and not read_state(session).get("retirement")


def remove(session: Session, rule_id: str, *, digest: str | None = None) -> Answer:
    """Take a rule out of force. It stays on record."""
    with changing(session) as change:
        state, current = _guarded(change, digest, rule_id)
        rule, _ = rules.retire_rule(state, change.documents.project(), rule_id, "removed", change.act.at)
        return change.commit(f"Retired the rule {rule['id']}", {"id": rule["id"], "rule": rule, "digest": current})


def replace(
    session: Session,
    rule_id: str,
    *,
    text: str | None = None,
    tags: Sequence[str] = (),
    new_id: str | None = None,
    digest: str | None = None,
) -> Answer:
    """Retire a rule, and add its new wording or tags under a new id."""
    if not text and not tags:
        raise invalid("nothing would change", "give --rule or --tag")
    with changing(session) as change:
        project = change.documents.project()
        state, current = _guarded(change, digest, [rule_id, text, tags, new_id])
        old, shared = rules.retire_rule(state, project, rule_id, "replaced", change.act.at)
        rule = rules.add_rule(state, project, text or old["rule"], tags or old["tags"], new_id, shared=shared)
        data = {"id": rule["id"], "rule": rule, "replaces": old["id"], "digest": current}
        return change.commit(f"The rule {rule['id']} replaces {old['id']}", data, reason=text)


def _guarded(change: Change, digest: str | None, request: object) -> tuple[State | None, str | None]:
    """Nothing is lost by these changes, so the digest of a preview is honoured but not demanded."""
    if not has_scope(change.session):
        return None, None
    return change.state, require_digest(change, digest, request)


def list_rules(session: Session, *, retired: bool = False) -> Answer:
    """List the rules in force."""
    state, project = read_state_if_any(session), load_project(session.workspace)
    shared = set(map(rules.identity, rules.every_rule(None, project)))
    shown = rules.live_rules(state, project)
    if retired:
        shown += [rule for rule in rules.every_rule(state, project) if rule.get("retired")]
    return Answer({"rules": [{**rule, "global": rules.identity(rule) in shared} for rule in shown]})
