"""Find the record that a name refers to, and the records that are linked to it."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from kyro.domain.evidence.ownership import among
from kyro.domain.links.chain import Chain, grouped
from kyro.domain.model import Json
from kyro.domain.records.decisions import unpadded
from kyro.domain.text import comparable

TASK_LINKS = {"task": "key", "story": "story", "decision": "decisions", "check": "checks"}
FILE_LINKS = ("files", "testFiles", "plannedFiles")


class Subject(NamedTuple):
    kind: str
    key: str


def named(chain: Chain, name: str) -> list[Subject]:
    """List what the name could refer to, likeliest first: Kyro's ids before imported ones, later sprints first."""
    wanted = comparable(name)
    found = [(spelling, subject) for spelling, subject in spellings(chain) if comparable(spelling) == wanted]
    found.sort(key=lambda match: match[0] != name)
    return list(dict.fromkeys(subject for _, subject in found))


def spellings(chain: Chain) -> Iterator[tuple[str, Subject]]:
    tasks = chain["tasks"][::-1]
    families = {
        "requirement": chain["requirements"],
        "scenario": chain["scenarios"],
        "task": tasks,
        "story": chain["stories"][::-1],
        "decision": chain["decisions"],
    }
    for kind, records in families.items():
        for record in records:
            subject = Subject(kind, record.get("key") or record["id"])
            yield from ((record["id"], subject), (subject.key, subject))
    yield from ((unpadded(entry["id"]), Subject("decision", entry["id"])) for entry in chain["decisions"])
    yield from ((task["sourceId"], Subject("task", task["key"])) for task in tasks if task["sourceId"])
    yield from ((command, Subject("check", command)) for task in tasks for command in task["checks"])


def follow(chain: Chain, subject: Subject) -> Chain:
    """Return the part of the chain that is linked to the subject. Statuses stay those of the whole scope."""
    kind, key = subject
    if kind in ("requirement", "scenario"):
        field = "requirement" if kind == "requirement" else "id"
        scenarios = [scenario for scenario in chain["scenarios"] if scenario[field] == key]
        tasks = _those(chain["tasks"], "key", _linked(scenarios, "tasks"))
    else:
        tasks = _tasks_of(chain["tasks"], subject)
        scenarios = _those(chain["scenarios"], "id", _linked(tasks, "scenarios"))
    requirements = {key} if kind == "requirement" else {scenario["requirement"] for scenario in scenarios}
    return {
        "scope": chain["scope"],
        "requirements": _those(chain["requirements"], "id", requirements),
        "scenarios": scenarios,
        "stories": _those(chain["stories"], "key", {key} if kind == "story" else {task["story"] for task in tasks}),
        "tasks": tasks,
        "decisions": _those(chain["decisions"], "id", {key} if kind == "decision" else _linked(tasks, "decisions")),
    }


def _tasks_of(tasks: list[Json], subject: Subject) -> list[Json]:
    if subject.kind == "file":
        return list(_touching(tasks, subject.key))
    return grouped(tasks, TASK_LINKS[subject.kind])[subject.key]


def _touching(tasks: list[Json], asked: str) -> Iterator[Json]:
    """Yield the tasks that touch the path. Unless it is one of a task's tests, leave out the task's other non-tests."""
    for task in tasks:
        own = {link: [path for path in task[link] if _overlaps(path, asked)] for link in FILE_LINKS}
        if own.pop("testFiles"):
            yield task
        elif any(own.values()):
            yield task | own


def _overlaps(recorded: str, asked: str) -> bool:
    """Return whether the two paths are the same, or one is a folder that contains the other."""
    path = posixpath.normpath(recorded.replace("\\", "/"))
    return asked == "." or among([asked])(path) or among([path])(asked)


def _linked(records: list[Json], link: str) -> set[str]:
    return {name for record in records for name in record[link]}


def _those(records: list[Json], field: str, names: set[str]) -> list[Json]:
    return [record for record in records if record[field] in names]
