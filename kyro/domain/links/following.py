"""Finding what a name means, and the part of the chain that runs through it."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from kyro.domain.evidence.ownership import among
from kyro.domain.links.chain import Chain, grouped
from kyro.domain.model import Json
from kyro.domain.text import comparable

TASK_LINKS = {"task": "key", "story": "story", "decision": "decisions", "check": "checks"}
FILE_LINKS = ("files", "testFiles", "plannedFiles")


class Subject(NamedTuple):
    kind: str
    key: str


def named(chain: Chain, name: str) -> list[Subject]:
    """All that the name could mean, likeliest first: Kyro's ids before a source's, a late sprint before an early."""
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
    yield from ((task["sourceId"], Subject("task", task["key"])) for task in tasks if task["sourceId"])
    yield from ((command, Subject("check", command)) for task in tasks for command in task["checks"])


def follow(chain: Chain, subject: Subject) -> Chain:
    """The subject's tasks, with what leads to them and what came of them. Statuses stay those of the whole scope."""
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
    """A test is explained by all the files beside it, and a file by the tests but not by the other files."""
    for task in tasks:
        own = {link: [path for path in task[link] if _overlaps(path, asked)] for link in FILE_LINKS}
        if own.pop("testFiles"):
            yield task
        elif any(own.values()):
            yield task | own


def _overlaps(recorded: str, asked: str) -> bool:
    """Either may be a folder."""
    path = posixpath.normpath(recorded.replace("\\", "/"))
    return asked == "." or among([asked])(path) or among([path])(asked)


def _linked(records: list[Json], link: str) -> set[str]:
    return {name for record in records for name in record[link]}


def _those(records: list[Json], field: str, names: set[str]) -> list[Json]:
    return [record for record in records if record[field] in names]
