"""The words for linked records, the same in text, tables and diagrams."""

from kyro.domain.links.strength import shown_status
from kyro.domain.model import Json
from kyro.domain.text import shorten
from kyro.views.grades import grounds

RESULTS = {"files": "files", "plannedFiles": "planned", "testFiles": "test files", "checks": "checks passed"}


def line_of(record: Json) -> str:
    return f"{record.get('key', record['id'])} ({_state(record)}) {shorten(record['title'], 160)}"


def _state(record: Json) -> str:
    if record["status"] in ("open", "dropped"):
        return str(record.get("standing", record["status"]))
    return shown_status(record).replace("_", " ")


def story_titles(chain: Json) -> dict[str, str]:
    return {story["key"]: f"{story['id']} {story['title']}" for story in chain["stories"]}


def why_dropped(requirement: Json) -> list[str]:
    return [f"dropped by {dropped['by']}: {dropped['reason']}"] if (dropped := requirement.get("dropped")) else []


def decision_labels(chain: Json) -> dict[str, str]:
    """Return a label for each decision that does not stand, to put after its id."""
    return {
        one["id"]: f" ({one['status']})" for one in chain["decisions"] if one["status"] not in ("accepted", "logged")
    }


def decisions_of(task: Json, labels: dict[str, str]) -> list[str]:
    return [name + labels.get(name, "") for name in task["decisions"]]


def task_findings(task: Json) -> list[str]:
    return [shorten(line, 600) for line in task["cautions"] + grounds(task) + _ties(task)]


def _ties(task: Json) -> list[str]:
    return [
        f"{named['test']} ({'fails' if named['failedBefore'] else 'not seen to fail'} without the change) "
        f"proves: {shorten(criterion, 160)}"
        for named in task["namedTests"]
        for criterion in named["criteria"]
    ]
