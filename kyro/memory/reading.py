"""Read a source's files into searchable records. This is imported only when a source has changed."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from kyro.domain.errors import KyroError
from kyro.domain.model import LedgerEntry, Rule, Spec, Sprint, State
from kyro.domain.records import risks
from kyro.domain.records.debt import all_debt
from kyro.domain.records.decision_log import logged_decisions
from kyro.domain.records.events import sprint_key
from kyro.domain.records.learnings import current_confidence
from kyro.domain.records.rules import identity
from kyro.domain.sprint.tasks import sprint_tasks, standing, verdicts
from kyro.memory.findings import finding_records
from kyro.memory.records import Record
from kyro.memory.sources import Source
from kyro.store import archive
from kyro.store.load import LEARNINGS_FILE, load_learnings, load_project, load_state
from kyro.store.workspace import Workspace


def read_source(workspace: Workspace, source: Source, today: str) -> tuple[list[Record], list[str]]:
    """Return a source's records, and a message for each file that cannot be read."""
    records: list[Record] = []
    problems: list[str] = []
    for part in _parts(workspace, source, today, problems):
        try:
            for record in part:
                records.append(record)
        except KyroError as error:
            problems.append(error.message)
    return records, problems


def _parts(workspace: Workspace, source: Source, today: str, problems: list[str]) -> list[Iterator[Record]]:
    """Return lazy iterators over a source's records, so that one unreadable file does not stop the others."""
    if source.kind == "project":
        return [_project(workspace)]
    if source.kind == "learnings":
        return [_learnings(workspace, today)]
    if source.kind == "findings":
        return [finding_records(workspace, source.scope, source.file_name)]
    try:
        state = load_state(workspace, source.scope)
    except KyroError as error:
        problems.append(error.message)
        return []
    return [_scope(workspace, state), *(_closed_sprint(workspace, state, entry) for entry in state["ledger"])]


def _lines(*texts: str | None) -> str:
    return "\n".join(text for text in texts if text)


def _rule(rule: Rule, scope: str | None, file: str) -> Record:
    retired = bool(rule.get("retired"))
    text = _lines(rule.get("retiredReason"), ", ".join(rule.get("tags", [])))
    return Record("rule", rule["id"], scope, file, rule["rule"], text, "retired" if retired else None, retired)


def _project(workspace: Workspace) -> Iterator[Record]:
    project, path = load_project(workspace), workspace.home / "project.json"
    file = workspace.relative(path if path.exists() else path.with_name("kyro.json"))
    for principle in project.get("principles", []):
        yield Record("rule", principle["id"], None, file, principle["rule"], status=principle.get("severity"))
    for rule in project.get("conventions", []):
        yield _rule(rule, None, file)


def _learnings(workspace: Workspace, today: str) -> Iterator[Record]:
    file = workspace.relative(workspace.home / LEARNINGS_FILE)
    for learning in load_learnings(workspace)["learnings"]:
        level = current_confidence(learning, today)
        status = "promoted" if "promotedTo" in learning else level or "lapsed"
        paths = ", ".join(learning["paths"])
        yield Record("learning", learning["id"], None, file, learning["text"], paths, status, status != level)


def _scope(workspace: Workspace, state: State) -> Iterator[Record]:
    scope = state["scope"]
    file = workspace.relative(workspace.sprint_file(scope))
    shared = set()
    with suppress(KyroError):  # The project's own source reports it.
        shared = set(map(identity, load_project(workspace).get("conventions", [])))
    yield from (_rule(rule, scope, file) for rule in state["conventions"] if identity(rule) not in shared)
    for adr in state["adrs"]:
        text = _lines(adr["decision"], adr["context"], *adr["consequences"], _passed_over(adr["alternatives"]))
        outdated = adr["status"] in ("superseded", "rejected")
        yield Record("adr", adr["id"], scope, file, adr["title"], text, adr["status"], outdated)
    for logged in logged_decisions(state):
        text = _lines(logged["rationale"], _passed_over(logged["alternatives"]))
        yield Record("decision", logged["id"], scope, file, logged["decision"], text)
    for item in all_debt(state):
        status = item["status"]
        yield Record("debt", item["id"], scope, file, item["title"], item["note"], status, status == "resolved")
    for risk in risks.listed(state):
        text = _lines(risk["response"], risk.get("settled", {}).get("note"))
        yield Record("risk", risk["id"], scope, file, risk["title"], text, risk["status"], "settled" in risk)
    yield from _requirements(state["spec"], scope, file)
    for number, entry in enumerate(state["clarifications"], 1):
        yield Record("answer", f"Q{number}", scope, file, entry["q"], entry["a"])
    if state["activeSprint"]:
        yield from _tasks(state["activeSprint"], scope, file)
        yield from _reviews(state["activeSprint"], scope, file)


def _requirements(spec: Spec, scope: str, file: str) -> Iterator[Record]:
    examples = defaultdict(list)
    for scenario in spec["scenarios"]:
        examples[scenario["requirement"]].append(f"{scenario['given']}, {scenario['when']}, {scenario['then']}")
    for need in spec["requirements"]:
        text = _lines(need.get("dropped", {}).get("reason"), need.get("rationale"), *examples[need["id"]])
        status = "dropped" if "dropped" in need else need.get("priority")
        yield Record("requirement", need["id"], scope, file, need["statement"], text, status, "dropped" in need)


def _tasks(sprint: Sprint, scope: str, file: str) -> Iterator[Record]:
    for task in sprint_tasks(sprint):
        done = task["evidence"] and task["evidence"]["summary"]
        text = _lines(task["description"], task["context"], *task["acceptance_criteria"], done or "")
        name, is_dropped = sprint_key(task["id"], sprint["n"]), standing(task) in ("superseded", "cancelled")
        yield Record("task", name, scope, file, task["title"], text, standing(task), is_dropped)


def _passed_over(alternatives: list[str]) -> str | None:
    return f"Not chosen: {'; '.join(alternatives)}" if alternatives else None


def _reviews(sprint: Sprint, scope: str, file: str) -> Iterator[Record]:
    rounds = [("QA", "", audit["recordedAt"], audit["findings"]) for audit in sprint.get("qa", [])]
    for task in sprint_tasks(sprint):
        rounds += [(task["id"], task["title"], v["reviewedAt"], v["findings"]) for v in verdicts(task)]
    # A QA round hands its findings to the tasks that it reopens.
    seen = set()
    for subject, title, moment, findings in rounds:
        for finding in findings:
            if (moment, finding["detail"]) not in seen:
                seen.add((moment, finding["detail"]))
                name = f"sprint-{sprint['n']}/{subject}"
                yield Record("review", name, scope, file, finding["detail"], title, finding["severity"])


def _closed_sprint(workspace: Workspace, state: State, entry: LedgerEntry) -> Iterator[Record]:
    scope, name = state["scope"], f"sprint-{entry['n']}"
    # The narrative comes first, and is the one to read.
    files = [*archive.named_files(workspace, scope, entry), workspace.sprint_file(scope)]
    file = workspace.relative(files[0])
    for advice in entry.get("recommendations", []):
        yield Record("retro", name, scope, file, advice, status="recommendation")
    title, told = entry["slug"], []
    if "snapshot" in entry:
        sprint = archive.closed_sprint(workspace, scope, entry)
        title, told = sprint["title"], [sprint["objective"], *(task["title"] for task in sprint_tasks(sprint))]
        yield from _tasks(sprint, scope, file)
        yield from _reviews(sprint, scope, file)
    retro = archive.read_checkpoint(workspace, scope, entry).get("close", {}) if "checkpoint" in entry else {}
    yield Record("sprint", name, scope, file, title, _lines(retro.get("summary"), *told), entry["outcome"])
    for learning in retro.get("learnings") or []:
        yield Record("retro", name, scope, file, str(learning), status="learning")
