"""graph: a sprint's tasks, and what each waits for."""

from itertools import pairwise

from kyro.app.declaration import Rest, command
from kyro.app.options import format_option, number
from kyro.app.session import Answer, Session, read_state
from kyro.domain.plan.graph import critical_path, cycles, layers
from kyro.domain.sprint.tasks import (
    grade,
    is_disposed,
    is_settled,
    proof,
    sprint_number,
    sprint_tasks,
    standing,
)
from kyro.domain.text import unique
from kyro.store import archive
from kyro.views.graph import as_markdown, as_mermaid, as_text

GRAPH_FORMATS = {"markdown": as_markdown, "mermaid": as_mermaid}


@command(
    "graph",
    number("--sprint", "default: the active sprint, else the last"),
    format_option(GRAPH_FORMATS),
    view=as_text,
    formats=GRAPH_FORMATS,
    example="kyro graph --format mermaid",
    pre_approved=True,
    rest=Rest("sprint"),
)
def graph(session: Session, *, sprint: int | None = None) -> Answer:
    """Draw a sprint's task dependencies, with the critical path."""
    state = read_state(session)
    drawn = archive.sprint_numbered(session.workspace, state, sprint or sprint_number(state))
    tasks = {task["id"]: task for task in sprint_tasks(drawn)}
    waits = {name: unique(task["depends_on"]) for name, task in tasks.items()}
    settled = {name for name, task in tasks.items() if is_settled(task)}
    path = critical_path({name: waits[name] for name, task in tasks.items() if not is_disposed(task)}, settled)
    depth, on_path, path_edges = layers(waits), set(path), set(pairwise(path))
    nodes = [
        {
            "id": name,
            "title": task["title"],
            "standing": standing(task),
            "proof": proof(task),
            "grade": grade(task),
            "layer": depth[name],
            "critical": name in on_path,
        }
        for name, task in tasks.items()
    ]
    pairs = [(earlier, name) for name in tasks for earlier in waits[name]]
    return Answer(
        {
            "scope": state["scope"],
            "sprint": {"n": drawn["n"], "title": drawn["title"]},
            "nodes": nodes,
            "edges": [{"from": a, "to": b, "critical": (a, b) in path_edges} for a, b in pairs if a in tasks],
            "criticalPath": path,
            "remaining": len(on_path - settled),
            "cycles": cycles(waits),
            "unknown": [{"from": a, "to": b} for a, b in pairs if a not in tasks],
        }
    )
