"""The board's views: which verbs each one asks, and what its template is given."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import NamedTuple

from kyro.app.calling import call
from kyro.app.session import Answer
from kyro.commands import find
from kyro.domain.errors import KyroError
from kyro.domain.links.chain import grouped
from kyro.domain.links.strength import shown_status
from kyro.domain.model import Json
from kyro.domain.records.events import event_sprint, event_tasks, sprint_key
from kyro.domain.sprint import cost
from kyro.domain.text import comparable
from kyro.store.workspace import Workspace
from kyro.views.cost import cost_line
from kyro.views.links import requirement_counts
from kyro.views.live_run import spent_so_far
from kyro.web import board, drawing
from kyro.web.places import Place, place_of

MOST_EVENTS = 300
MOST_HITS = 100


class Reader:
    """Calls verbs for one scope, and caches the common answers during one rendering."""

    def __init__(self, workspace: Workspace, scope: str | None) -> None:
        self.workspace = workspace
        # Naming the only scope would add --scope to every command that is shown.
        self.scope = None if workspace.scopes() == [scope] else scope

    def ask(self, name: str, **arguments: object) -> Json:
        return call(find(name), self.workspace.root, {"scope": self.scope, **arguments}, surface="web").data

    def ask_board(self, verb: Callable[..., Answer]) -> Json:
        return call(find("serve")._replace(verb=verb), self.workspace.root, {"scope": self.scope}, surface="web").data

    @cached_property
    def status(self) -> Json:
        return self.ask("status", mode="full")

    @cached_property
    def work(self) -> Json:
        return self.ask_board(board.current_work)

    @cached_property
    def closed(self) -> list[Json]:
        return list(self.ask_board(board.closed_sprints)["sprints"])

    @cached_property
    def costs(self) -> dict[str, str]:
        """Return cost lines by sprint number and by task key, for those that a worker ran for."""
        spent = self.ask("cost")
        by_sprint = {str(row["sprint"]): cost_line(row) for row in spent["bySprint"]}
        return by_sprint | {sprint_key(row["taskId"], row["sprint"]): cost_line(row) for row in spent["byTask"]}

    @cached_property
    def tasks(self) -> dict[str, Json]:
        """Return the tasks of every sprint by key, the latest sprint first."""
        sprints = filter(None, [self.work["sprint"], *self.closed])
        return {task["key"]: task for sprint in sprints for task in sprint["tasks"]}


def sprint(reader: Reader, item: str) -> Json:
    tasks = reader.work["sprint"]["tasks"] if reader.work["sprint"] else []
    run_cost = spent_so_far(run) if (run := reader.status.get("run")) else None
    return reader.work | {"by_standing": grouped(tasks, "standing"), "costs": reader.costs, "run_cost": run_cost}


def task(reader: Reader, item: str) -> Json:
    if item not in reader.tasks:
        raise KyroError("TASK_NOT_FOUND", f"there is no task {item}", "kyro status full")
    return {"task": reader.tasks[item], "tasks": reader.tasks, "cost": reader.costs.get(item)}


def task_with_source(reader: Reader, item: str) -> Json:
    page = task(reader, item)
    found = page["task"]
    if not found["evidence"]:
        return page
    return page | {"source": reader.ask_board(partial(board.task_source, number=found["sprint"], task_id=found["id"]))}


def graph(reader: Reader, item: str) -> Json:
    if not reader.status["activeSprint"] and not reader.status["ledger"]:
        return {"graph": None}
    data = reader.ask("graph", sprint=item or None)
    return {"graph": data, "layout": drawing.graph_layout(data)}


def roadmap(reader: Reader, item: str) -> Json:
    begun = {sprint["n"]: sprint for sprint in filter(None, [reader.work["sprint"], *reader.closed])}
    return {"begun": begun, "chart": drawing.burn_up_chart(reader.ask_board(board.burn_up)["points"])}


def debt(reader: Reader, item: str) -> Json:
    return reader.ask_board(board.debt_by_age) | reader.ask("risk list")


def decisions(reader: Reader, item: str) -> Json:
    lists = reader.ask("adr list") | reader.ask("decision list") | reader.ask("rule list", retired=True)
    return lists | reader.ask_board(board.decision_context)


def matrix(reader: Reader, item: str) -> Json:
    data = reader.ask("analyze", matrix=True)
    scenarios = {scenario["id"]: scenario for scenario in data["matrix"]["scenarios"]}
    tasks = {task["key"]: task for task in data["matrix"]["tasks"]}
    counts = requirement_counts(data["matrix"])
    return data | {"scenarios": scenarios, "tasks": tasks, "counts": counts, "shown_status": shown_status}


def closed(reader: Reader, item: str) -> Json:
    return {"sprints": reader.closed, "costs": reader.costs}


def trace(reader: Reader, item: str) -> Json:
    data = reader.ask("trace", task_id=item) if item else reader.ask("trace", tail=MOST_EVENTS)
    events = [_event_row(event) for event in reversed(data["events"])]
    return data | {"events": events, "is_cut": not item and len(events) == MOST_EVENTS, "tasks": reader.tasks}


def _event_row(event: Json) -> Json:
    row = event | {"tasks": event_tasks(event), "sprintN": event_sprint(event)}
    if event["type"] == cost.EVENT:
        return row | {"message": cost_line(cost.total([event]))}
    return row


def search(reader: Reader, item: str) -> Json:
    words = comparable(item).split()
    if not words:
        return {"query": "", "found": [], "hits": []}
    texts = {key: comparable(f"{key} {task['title']} {task['description']}") for key, task in reader.tasks.items()}
    found = [reader.tasks[key] for key, text in texts.items() if all(word in text for word in words)]
    here = reader.status["scope"]
    listed = {Place(here, "task", task["key"]) for task in found}
    hits = reader.ask("recall", query=[item], limit=MOST_HITS, text_only=True, scope=None)["hits"]
    placed = [hit | {"home": place_of(hit, here)} for hit in hits]
    others = [hit for hit in placed if hit["kind"] != "task" or hit["home"] not in listed]
    return {"query": item, "found": found, "hits": others, "is_cut": len(hits) == MOST_HITS}


def everything(reader: Reader, item: str) -> Json:
    """Gather all that can be searched, for the static report, where the browser does the filtering."""
    records = decisions(reader, item) | debt(reader, item) | {"requirements": reader.work["requirements"]}
    return records | {"found": reader.tasks.values(), "sprints": reader.closed}


class View(NamedTuple):
    title: str
    gather: Callable[[Reader, str], Json]


MENU = {
    "sprint": View("Sprint", sprint),
    "graph": View("Graph", graph),
    "roadmap": View("Roadmap", roadmap),
    "debt": View("Debt and risks", debt),
    "decisions": View("Decisions", decisions),
    "matrix": View("Traceability", matrix),
    "closed": View("Closed sprints", closed),
    "trace": View("Trace", trace),
    "search": View("Search", search),
}
VIEWS = MENU | {"task": View("Task", task_with_source)}
