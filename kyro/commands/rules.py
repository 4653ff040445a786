"""rule: the conventions that briefs carry."""

from collections.abc import Sequence

from kyro.app.change import Change, changing
from kyro.app.declaration import Rest, Tool, command
from kyro.app.options import DIGEST, argument, switch, value, values
from kyro.app.session import Answer, Session, default_scope, has_scope, read_state, read_state_if_any
from kyro.app.two_step import require_digest
from kyro.domain.errors import invalid
from kyro.domain.model import State
from kyro.domain.records import rules
from kyro.store.load import load_project
from kyro.views.records import rules_text

RULE = argument("rule_id", "ID", "a rule of the scope, or a global one")
REWORDING = [RULE, value("--rule", "the new wording", "text"), values("--tag", "a new topic", "tags", "TAG"), DIGEST]


@command(
    "rule add",
    value("--rule", "the rule, in one sentence", "text", required=True),
    values("--tag", "a topic; default: process", "tags", "TAG"),
    value("--id", "default: the first tag and a number", "rule_id", "ID"),
    switch("--global", "for every scope of the project", "shared"),
    example='kyro rule add --rule "Every function gets a unit test." --tag testing',
    writes=True,
    pre_approved=True,
    rest=Rest("text tags rule_id shared"),
    tool=Tool("add_rule", "Add a rule that briefs will carry.", "rule=text tags scope"),
)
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


@command("rule remove", RULE, DIGEST, writes=True, pre_approved=True, rest=Rest("rule_id digest"))
def remove(session: Session, rule_id: str, *, digest: str | None = None) -> Answer:
    """Take a rule out of force. It stays on record."""
    with changing(session) as change:
        state, current = _guarded(change, digest, rule_id)
        rule, _ = rules.retire_rule(state, change.documents.project(), rule_id, "removed", change.act.at)
        return change.commit(f"Retired the rule {rule['id']}", {"id": rule["id"], "rule": rule, "digest": current})


@command("rule update", *REWORDING, writes=True, pre_approved=True, rest=Rest("rule_id text tags digest"))
@command(
    "rule replace",
    *REWORDING,
    value("--id", "the new id", "new_id", "ID"),
    writes=True,
    pre_approved=True,
    rest=Rest("rule_id text tags digest new_id"),
)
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


@command(
    "rule list",
    switch("--all", "retired rules too", "retired"),
    view=rules_text,
    pre_approved=True,
    rest=Rest("retired"),
)
def list_rules(session: Session, *, retired: bool = False) -> Answer:
    """List the rules in force."""
    state, project = read_state_if_any(session), load_project(session.workspace)
    shared = set(map(rules.identity, rules.every_rule(None, project)))
    shown = rules.live_rules(state, project)
    if retired:
        shown += [rule for rule in rules.every_rule(state, project) if rule.get("retired")]
    return Answer({"rules": [{**rule, "global": rules.identity(rule) in shared} for rule in shown]})
