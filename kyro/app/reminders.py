"""What a brief reminds an agent of: the answers, rules, decisions and learnings that bear on its step."""

from kyro.app.session import now
from kyro.domain.model import Adr, Json, Project, State, Task
from kyro.domain.records import learnings
from kyro.domain.records.relevance import Candidate, Topic, choose
from kyro.domain.records.rules import live_rules
from kyro.store.load import load_learnings
from kyro.store.workspace import Workspace
from kyro.views.brief import answer_line, decision_line, rule_line
from kyro.views.learnings import learning_line


def reminders(workspace: Workspace, state: State | None, project: Project, brief: Json, room: int) -> Json:
    """Choose what a brief reminds of, by shares of `room` bytes, and count what is left out."""
    topic = _topic(brief)
    rules = live_rules(state, project)
    adrs = [adr for adr in state["adrs"] if adr["status"] in ("accepted", "proposed")] if state else []
    learned = [
        learning
        for learning in learnings.live(load_learnings(workspace)["learnings"], now()[:10])
        if learnings.applies(learning, brief["routing"]["modes"][0], topic.files if brief["taskId"] else None)
    ]
    # The newest rule and learning come from the latest correction, which must not be repeated at once.
    newest_rule = state["conventions"][-1:] if state else []
    rule_candidates = [Candidate(rule_line({**rule}), rule["tags"], rule in newest_rule) for rule in rules]
    adr_candidates = [Candidate(decision_line({**adr}), pinned=_is_linked(adr, brief["taskId"])) for adr in adrs]
    learning_candidates = [
        Candidate(learning_line({**learning}), pinned=bool(learning["paths"]) or learning["confidence"] == "high")
        for learning in learned[:-1]
    ]
    kept_rules = [rules[place] for place in choose(rule_candidates, topic, room * 3 // 5)]
    kept_adrs = [adrs[place] for place in choose(adr_candidates, topic, room * 2 // 5)]
    kept_learnings = learned[-1:] + [learned[place] for place in choose(learning_candidates, topic, room // 3)]
    answers = state["clarifications"] if state and brief["taskId"] else []
    # An answer of this sprint was most likely asked for by one of its tasks.
    answer_candidates = [
        Candidate(answer_line(entry), pinned=entry.get("sprint") == brief["activeSprintNumber"]) for entry in answers
    ]
    kept_answers = [answers[place] for place in choose(answer_candidates, topic, room * 2 // 5)]
    return {
        "answers": kept_answers,
        "conventions": [{"id": rule["id"], "rule": rule["rule"], "tags": rule["tags"]} for rule in kept_rules],
        "adrs": kept_adrs,
        "learnings": kept_learnings,
        "omitted": {
            "rules": len(rules) - len(kept_rules),
            "decisions": len(adrs) - len(kept_adrs),
            "learnings": len(learned) - len(kept_learnings),
            "answers": len(answers) - len(kept_answers),
        },
    }


def retro_proposals(workspace: Workspace, tasks: list[Task]) -> Json:
    return {
        "readyLearnings": learnings.ready_to_promote(load_learnings(workspace)["learnings"], now()[:10]),
        "recurringFindings": learnings.recurring_findings(tasks),
    }


def _topic(brief: Json) -> Topic:
    if not brief["taskId"]:
        upcoming = brief.get("nextSprint") or {}
        return Topic(f"{brief['objective'] or ''} {upcoming.get('title', '')}")
    said = [brief["taskTitle"], brief["taskDescription"], brief["taskContext"], *brief["taskAcceptanceCriteria"]]
    changed = brief["taskEvidence"]["files_changed"] if brief["taskEvidence"] else []
    return Topic(" ".join(said), [*brief["taskFiles"], *changed])


def _is_linked(adr: Adr, task_id: str | None) -> bool:
    return task_id in adr.get("links", {}).get("tasks", [])
