"""patterns: a codebase's conventions, counted."""

from collections.abc import Sequence

from kyro.app.change import changing
from kyro.app.declaration import command
from kyro.app.options import values
from kyro.app.session import Answer, Session
from kyro.domain.errors import invalid
from kyro.domain.model import Json
from kyro.domain.records.rules import add_rule, live_rules
from kyro.domain.text import by_id, comparable, counted, unique
from kyro.patterns.survey import survey
from kyro.store.load import load_project
from kyro.views.patterns import patterns_text


@command(
    "patterns",
    values("--accept", "add the convention with this id as a global rule", "accept", "ID"),
    view=patterns_text,
    example="kyro patterns --accept python-function-names",
    writes=["accept"],
)
def patterns(session: Session, *, accept: Sequence[str] = ()) -> Answer:
    """Count the codebase's conventions or, with --accept, make some of them global rules."""
    report = survey(session.workspace.root)
    if accept:
        return _accept(session, [_find(report, name) for name in unique(name.strip().lower() for name in accept)])
    in_force = {comparable(rule["rule"]): rule["id"] for rule in live_rules(None, load_project(session.workspace))}
    for pattern in report["patterns"]:
        pattern["ruleId"] = in_force.get(comparable(pattern["rule"]))
    return Answer(report)


def _find(report: Json, pattern_id: str) -> Json:
    found: Json | None = by_id(report["patterns"], pattern_id)
    if found:
        return found
    if pattern_id in report["mixed"]:
        raise invalid(f"the code is divided on {pattern_id}", 'choose for it: kyro rule add --global --rule "..."')
    raise invalid(f"no convention here has the id {pattern_id}", "kyro patterns")


def _accept(session: Session, chosen: list[Json]) -> Answer:
    with changing(session) as change:
        project = change.documents.project()
        rules = [
            add_rule(None, project, pattern["rule"], [pattern["tag"], pattern["language"]], None, shared=True)
            for pattern in chosen
        ]
        return change.commit(f"Added {counted(len(rules), 'global rule')}", {"rules": rules})
