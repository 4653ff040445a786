"""Tell from what the hooks saw which task an agent works on, and whether another agent reviewed it."""

from datetime import datetime

from kyro.domain.digests import digest
from kyro.domain.evidence.ownership import among
from kyro.domain.model import Json, State, Task
from kyro.domain.sprint.owners import is_anothers, own_name
from kyro.domain.sprint.routing import route
from kyro.domain.sprint.tasks import all_tasks, awaits_review, is_disposed, is_ready, passed_ids
from kyro.domain.text import comparable, unique

Deed = dict[str, str]
BY_A_RUN: Json = {"made": ["implementer"], "reviewed": ["checker"], "separate": True}


def last_given(deeds: list[Deed], key: str, verbs: tuple[str, ...] = ()) -> str | None:
    return next((deed[key] for deed in reversed(deeds) if key in deed and (not verbs or deed["did"] in verbs)), None)


def name_of(deeds: list[Deed]) -> str | None:
    """Return the name under which the agent takes tasks. On evidence or a verdict, `--by` may name a delegate."""
    return own_name(last_given(deeds, "by", ("next", "context-pack", "start")))


def tasks_in_hand(state: State, deeds: list[Deed], agent: str | None) -> list[Task]:
    """Return the unfinished tasks that an agent may be working on, likeliest first.

    Those are the tasks that it named, those whose planned files it edited, and the one that its briefs gave it.
    """
    step, tasks = route(state, agent), all_tasks(state)
    if step.action not in ("execute_task", "review_task"):
        return []
    passed, edited = passed_ids(tasks), {deed["path"] for deed in deeds if "path" in deed}
    workable = {comparable(task["id"]): task for task in tasks if is_ready(task, passed) or awaits_review(task)}
    named = [comparable(deed["task"]) for deed in reversed(deeds) if "task" in deed and deed["did"] != "review"]
    planning = [name for name, task in workable.items() if any(map(among(task["files_to_touch"]), edited))]
    guessed = [name for name in [*planning, comparable(step.task_id or "")] if name in workable]
    own = [name for name in guessed if not is_anothers(workable[name], agent)]
    return [workable[name] for name in unique(named + own) if name in workable]


def working_since(state: State, deeds: list[Deed]) -> float:
    """Return when the agent's present work began. What it changed before it gave a task up belongs to that task."""
    given_up = [task for task in all_tasks(state) if task["status"] == "blocked" or is_disposed(task)]
    ends = [deed for deed in deeds if any(_is_call(deed, "record-evidence", task) for task in given_up)]
    return float((ends[-1] if ends else deeds[0])["at"])


def who_made_and_reviewed(task: Task, deeds: list[Deed]) -> Json | None:
    """Name the agents behind a review that is being recorded, or return None if the hooks did not see both parts."""
    if not (evidence := task["evidence"]) or not (recorded := _seconds(evidence["recordedAt"])):
        return None
    before = [deed for deed in deeds if float(deed["at"]) <= recorded]
    files = set(evidence["files_changed"])
    makers = list({deed["path"]: deed for deed in before if deed.get("path") in files}.values())
    # Whoever records the evidence may have made the change through a shell, unless a delegate was seen to make it.
    if not any(deed["agent"] for deed in makers):
        makers += [deed for deed in before if _is_call(deed, "record-evidence", task)][-1:]
    reviewers = _reviewers(task, [deed for deed in deeds if float(deed["at"]) > recorded])
    if not makers or not reviewers:
        return None
    made, reviewed = unique(map(_label, makers)), unique(map(_label, reviewers))
    return {"made": made, "reviewed": reviewed, "separate": set(made).isdisjoint(reviewed)}


def _reviewers(task: Task, later: list[Deed]) -> list[Deed]:
    """Return the checkers that ended since the last review of another task, or else whoever called for this one."""
    call, checkers = None, list[Deed]()
    for deed in later:
        if _is_call(deed, "review", task):
            call = deed
        elif deed["did"] == "review":
            checkers = []
        elif deed["did"] == "stop":
            checkers.append(deed)
    return checkers or [call] if call else []


def _is_call(deed: Deed, verb: str, task: Task) -> bool:
    return deed["did"] == verb and comparable(deed.get("task", "")) == comparable(task["id"])


def _label(deed: Deed) -> str:
    """A host's ids would let a reader of the repository find the conversation, so only a digest of them is stored."""
    role = deed["role"] if deed["agent"] else "main"
    return f"{role or 'subagent'} {digest([deed['conversation'], deed['agent']])[:8]}"


def _seconds(stamp: str) -> float | None:
    try:
        return datetime.fromisoformat(stamp).timestamp()
    except ValueError:
        return None
