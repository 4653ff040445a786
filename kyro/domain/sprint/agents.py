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
NO_VERBS = ("edit", "shell", "stop", "sent back")
PLANNING = ("plan", "quick", "import")
BY_A_RUN: Json = {"made": ["implementer"], "reviewed": ["checker"], "separate": True}


def scope_of(deeds: list[Deed]) -> str | None:
    """Return the scope that the agent's last call of Kyro named."""
    return next((deed.get("scope") for deed in reversed(deeds) if deed["did"] not in NO_VERBS), None)


def name_of(deeds: list[Deed]) -> str | None:
    """Return the name under which the agent takes tasks. On evidence or a verdict, `--by` may name a delegate."""
    taking = (deed for deed in reversed(deeds) if deed["did"] in ("next", "context-pack", "start"))
    return own_name(next((deed["by"] for deed in taking if "by" in deed), None))


def since_planning(deeds: list[Deed]) -> list[Deed]:
    """Task ids start again with each new plan, so earlier deeds name other tasks."""
    return deeds[max((place for place, deed in enumerate(deeds) if deed["did"] in PLANNING), default=0) :]


def tasks_in_hand(state: State, deeds: list[Deed], agent: str | None) -> list[Task]:
    """Return the unfinished tasks that an agent may be working on, likeliest first.

    Those are the tasks that it named, those whose planned files it edited, and the one that its briefs gave it.
    """
    step, tasks = route(state, agent), all_tasks(state)
    if step.action not in ("execute_task", "review_task"):
        return []
    passed, edited = passed_ids(tasks), {deed["path"] for deed in deeds if "path" in deed}
    workable = {comparable(task["id"]): task for task in tasks if is_ready(task, passed) or awaits_review(task)}
    latest_first = reversed(since_planning(deeds))
    named = [comparable(deed["task"]) for deed in latest_first if "task" in deed and deed["did"] != "review"]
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
    """Name the agents behind a review that is being recorded, or return None if the hooks leave that in doubt."""
    if not (evidence := task["evidence"]) or not (recorded := _seconds(evidence["recordedAt"])):
        return None
    before = [deed for deed in deeds if float(deed["at"]) <= recorded]
    # A command that records and reviews at once is noted before the evidence exists.
    calls = [place for place, deed in enumerate(before) if _is_call(deed, "record-evidence", task)]
    files = set(evidence["files_changed"])
    makers = list({deed["path"]: deed for deed in before if deed.get("path") in files}.values())
    # Whoever records the evidence may have made the change through a shell, unless a delegate was seen to make it.
    if calls and not any(deed["agent"] for deed in makers):
        makers.append(before[calls[-1]])
    reviewers = _reviewers(task, deeds[calls[-1] if calls else len(before) :], recorded)
    made, reviewed = unique(map(_label, makers)), unique(map(_label, reviewers))
    is_separate = set(made).isdisjoint(reviewed)
    if not made or not reviewed or (is_separate and _in_a_shell(before).intersection(reviewed)):
        return None
    return {"made": made, "reviewed": reviewed, "separate": is_separate}


def _reviewers(task: Task, later: list[Deed], recorded: float) -> list[Deed]:
    """Return the checkers that ended since the evidence and the last review of another task, or else the caller."""
    call, checkers, has_had_checkers = None, list[Deed](), False
    for deed in later:
        if _is_call(deed, "review", task):
            call = deed
        elif deed["did"] == "review":
            checkers = []
        elif deed["did"] == "stop" and float(deed["at"]) > recorded:
            checkers.append(deed)
            has_had_checkers = True
    if call is None:
        return []
    # No hook says which task a checker read, so after another task's review there is no telling.
    return checkers if has_had_checkers else [call]


def _in_a_shell(before: list[Deed]) -> set[str]:
    """Name the agents that ran a shell command since the last plan or review, and so may have done the work."""
    ends = [place for place, deed in enumerate(before) if deed["did"] in (*PLANNING, "review")]
    return {_label(deed) for deed in before[max(ends, default=0) :] if deed["did"] == "shell"}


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
