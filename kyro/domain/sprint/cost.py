"""Add up what workers cost, as their hosts reported it. A figure that nobody reported is unknown, not zero."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from kyro.domain.model import Json

EVENT = "worker_run"
FIGURES = ("inputTokens", "outputTokens", "costUsd", "durationMs")


def total(runs: Sequence[Json]) -> Json:
    """Add up the runs' tokens, price and time. `unreported` counts the runs that lack each figure."""
    known = {figure: [run[figure] for run in runs if type(run.get(figure)) in (int, float)] for figure in FIGURES}
    return {
        "runs": len(runs),
        **{figure: round(sum(values), 6) if values else None for figure, values in known.items()},
        "unreported": {figure: len(runs) - len(values) for figure, values in known.items() if len(values) < len(runs)},
    }


def totals(events: Iterable[Json], sprint: int | None = None) -> Json:
    runs = [event for event in events if event["type"] == EVENT and sprint in (None, event.get("sprint"))]
    return {
        "total": total(runs),
        "bySprint": _grouped(runs, "sprint"),
        "byRole": _grouped(runs, "role"),
        "byTask": _grouped([run for run in runs if run.get("taskId")], "sprint", "taskId"),
    }


def _grouped(runs: Sequence[Json], *keys: str) -> list[Json]:
    groups: defaultdict[str, list[Json]] = defaultdict(list)
    for run in runs:
        groups[repr([run.get(key) for key in keys])].append(run)
    return [{key: group[0].get(key) for key in keys} | total(group) for group in groups.values()]
