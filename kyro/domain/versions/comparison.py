"""Compare two versions of a workspace, and group the differences by the topics that a reviewer asks about."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kyro.domain.evidence.ownership import uncovered
from kyro.domain.model import Files, Json, Sprint, State
from kyro.domain.records import risks
from kyro.domain.records.debt import all_debt
from kyro.domain.records.decision_log import logged_decisions
from kyro.domain.sprint.owners import ONLY_DEFAULTS, are_defaults
from kyro.domain.sprint.policy import read_policy
from kyro.domain.sprint.tasks import has_passed, sprint_tasks, standing
from kyro.domain.sprint.verdicts import has_current_qa
from kyro.domain.text import listing, unique
from kyro.domain.versions import differences
from kyro.domain.versions.archive_content import same_content
from kyro.domain.versions.differences import definition, definition_changes, field_changes, paired, record_changes

TOPICS = (
    "cautions",
    "unproven",
    "changedTests",
    "waivers",
    "overrides",
    "otherCautions",
    "history",
    "voided",
    "changes",
    "amendments",
    "scopes",
    "sprints",
    "finished",
    "tasks",
    "qa",
    "records",
)
# These have rows of their own, or are personal or derived in the kyro.json of early versions.
NOT_SETTINGS = {"checks", "principles", "conventions", "schemaVersion", "artifactRoot", "scopes", "activeScope"}

Rows = Iterator[tuple[str, Json]]


class ScopeVersion(NamedTuple):
    state: State
    archive: dict[str, bytes]
    # The sprints that closed since the earlier version, and what is wrong with their archives, by sprint number.
    closed: list[Sprint]
    faults: list[tuple[int, str]]

    @property
    def sprints(self) -> list[Sprint]:
        active = self.state["activeSprint"]
        return self.closed + ([active] if active else [])


class Version(NamedTuple):
    project: Json
    policy: Json
    scopes: dict[str, ScopeVersion]


def compare(before: Version, after: Version, code: Files, only: str | None = None) -> Json:
    """Report what changed, by topic. `code` is the changed files, which any scope's review may cover despite `only`."""
    report: Json = {topic: [] for topic in TOPICS}
    names = [only] if only else sorted(before.scopes.keys() | after.scopes.keys())
    found: dict[str | None, Rows] = {None: _project(before, after)}
    for name in names:
        found[name] = _scope(before.scopes.get(name), after.scopes.get(name))
    for scope, rows in found.items():
        for topic, row in rows:
            report[topic].append({"scope": scope, "sprint": None} | row)
    tasks = (task for scope in after.scopes.values() for sprint in scope.sprints for task in sprint_tasks(sprint))
    return report | {"unreviewedFiles": sorted(uncovered(code, list(filter(has_passed, tasks))))}


def unnamed_reviews(report: Json, after: Version) -> list[str]:
    """Warn if the policy asks for a separate checker, and only the default names set maker and checker apart."""
    names = [row["id"] for row in report["finished"] if are_defaults(row["by"], row["reviewedBy"])]
    if names and read_policy(after.policy).separate_checker:
        return [f"{listing(unique(names))}: {ONLY_DEFAULTS}"]
    return []


def _under(topic: str, *groups: Iterable[Json]) -> Rows:
    return ((topic, row) for rows in groups for row in rows)


def _project(before: Version, after: Version) -> Rows:
    old, new = before.project, after.project
    settings = ({key: value for key, value in side.items() if key not in NOT_SETTINGS} for side in (old, new))
    yield from _under(
        "changes",
        definition_changes("check", old.get("checks", []), new.get("checks", [])),
        definition_changes("principle", old.get("principles", []), new.get("principles", [])),
        field_changes("project", *settings),
        field_changes("policy", _in_force(before.policy), _in_force(after.policy)),
    )
    yield from _under("records", record_changes("rule", "rule", old.get("conventions", []), new.get("conventions", [])))


def _in_force(stored: Json) -> Json:
    """Return the policy's settings with defaults filled in, so that deleting policy.json shows as what it loosens."""
    policy = read_policy(stored)
    return {
        **policy.levels,
        "requireSeparateChecker": policy.separate_checker,
        "requireProof": policy.require_proof,
        "requireQa": policy.require_qa,
        "reviewLowRisk": policy.review_low_risk,
        "minimumGrade": policy.minimum_grade,
    }


def _scope(before: ScopeVersion | None, after: ScopeVersion | None) -> Rows:
    if before:
        yield from _under("history", _history(before, after))
    if after is None:
        if before:
            yield "scopes", {"title": before.state["title"], "change": "removed"}
        return
    old, new = before.state if before else None, after.state
    if old is None:
        yield "scopes", {"title": new["title"], "change": "added"}
    else:
        yield from _under("changes", _spec_changes(old, new))
    if _ending(new) != (_ending(old) if old else "open"):
        yield "scopes", {"title": new["title"], "change": _ending(new).replace("open", "reopened")}
    yield from _under("history", ({"sprint": n, "detail": fault} for n, fault in after.faults))
    known = old.get("specEvolution", []) if old else []
    yield from _under("amendments", (_amendment(entry) for entry in new.get("specEvolution", []) if entry not in known))
    yield from _sprints(old, after)
    yield from _under(
        "records",
        record_changes("debt", "title", all_debt(old) if old else [], all_debt(new)),
        record_changes("risk", "title", risks.listed(old) if old else [], risks.listed(new)),
        record_changes("decision", "title", old["adrs"] if old else [], new["adrs"]),
        record_changes("decision", "decision", logged_decisions(old) if old else [], logged_decisions(new)),
        record_changes("rule", "rule", old["conventions"] if old else [], new["conventions"]),
    )


def _ending(state: State) -> str:
    if state.get("retirement"):
        return "retired"
    return "completed" if state.get("completion") else "open"


def _amendment(entry: Json) -> Json:
    return {key: entry.get(key) for key in ("sprint", "by", "reason", "changed", "removedChecks")}


def _history(before: ScopeVersion, after: ScopeVersion | None) -> Iterator[Json]:
    for n, old, new in paired(before.state["ledger"], after.state["ledger"] if after else [], "n"):
        if old and old != new:
            fields = ", ".join(change["field"] for change in field_changes("", old, new or {}))
            yield {"sprint": n, "detail": f"the ledger entry was {f'changed ({fields})' if new else 'removed'}"}
    for path, content in before.archive.items():
        now = after.archive.get(path) if after else None
        if now is None or not same_content(path, content, now):
            yield {"detail": f"{path} was {'removed' if now is None else 'changed'}"}
    kept = after.state.get("specEvolution", []) if after else None
    if kept is not None and any(entry not in kept for entry in before.state.get("specEvolution", [])):
        yield {"detail": "the record of an earlier change to the plan was edited or removed"}


def _spec_changes(old: State, new: State) -> Iterator[Json]:
    aims = (
        {
            "objective": side["objective"],
            "successCriteria": side["successCriteria"],
            "nonGoals": side["spec"]["nonGoals"],
        }
        for side in (old, new)
    )
    yield from field_changes("scope", *aims)
    yield from definition_changes("requirement", old["spec"]["requirements"], new["spec"]["requirements"])
    yield from definition_changes("scenario", old["spec"]["scenarios"], new["spec"]["scenarios"])


def _sprints(old: State | None, after: ScopeVersion) -> Rows:
    """Yield the changes to each sprint and its tasks. Task ids repeat, so they are matched within a sprint."""
    was_active = old["activeSprint"] if old else None
    outcomes = {entry["n"]: entry["outcome"] for entry in after.state["ledger"]}
    for n, before, sprint in paired([was_active] if was_active else [], after.sprints, "n"):
        shown = sprint or before
        if change := "closed" if n in outcomes else _presence(before, sprint):
            facts = {"title": shown["title"] or shown["slug"], "taskCount": len(sprint_tasks(shown))}
            yield "sprints", {"sprint": n, **facts, "change": change, "outcome": outcomes.get(n)}
        if sprint:
            yield from ((topic, {"sprint": n} | row) for topic, row in _sprint(before, sprint))


def _presence(before: Sprint | None, sprint: Sprint | None) -> str | None:
    if sprint is None:
        return "removed"
    return None if before else "planned"


def _sprint(before: Sprint | None, sprint: Sprint) -> Rows:
    if before:
        aims = (
            {"objective": side["objective"], "definitionOfDone": side["definitionOfDone"]} for side in (before, sprint)
        )
        yield from _under("changes", field_changes("sprint", *aims))
    for name, old, task in paired(sprint_tasks(before) if before else [], sprint_tasks(sprint)):
        if old:
            yield from _under(
                "changes", definition_changes("task", [definition(old)], [definition(task)] if task else [])
            )
        if task is None:
            continue
        named = {"id": name, "title": task["title"]}
        for topic, row in differences.to_weigh(old, task):
            yield topic, named | {"standing": standing(task)} | row
        if differences.lost_a_pass(old, task):
            yield "voided", named | {"standing": standing(task)}
        if gained := differences.finished(old, task):
            yield "finished", named | gained
        if went := differences.moved(old, task, planned_now=before is None):
            yield "tasks", named | went
    known = before.get("overrides", []) if before else []
    yield from _under("overrides", (entry for entry in sprint.get("overrides", []) if entry not in known))
    yield from _under("qa", _audits(before, sprint))


def _audits(before: Sprint | None, sprint: Sprint) -> Iterator[Json]:
    old, new = before.get("qa", []) if before else [], sprint.get("qa", [])
    standing_pass = new[-1] if has_current_qa(sprint) else None
    stood = old[-1] if before and has_current_qa(before) else None
    for audit in new + [audit for audit in old if audit not in new]:
        if audit not in old or audit not in new or (audit == stood != standing_pass):
            void = audit not in new or (audit["verdict"] == "pass" and audit != standing_pass)
            yield {"verdict": audit["verdict"], "by": audit["by"], "findings": audit["findings"], "void": void}
