"""Define gates, the quality checks that warn or block, and score them. `analyze` and `kyro.gates` both use this."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol

from kyro.domain.errors import KyroError
from kyro.domain.model import Json, Project, Run, State, Task
from kyro.domain.sprint.policy import Policy
from kyro.domain.sprint.tasks import live_tasks

MODES = ("block", "warn", "off")
STAGES = ("plan", "review", "close", "analyze")
DEFAULT_THRESHOLD = 0.7
SEVERITIES = ("CRITICAL", "HIGH", "MEDIUM", "LOW")
FACTS = SEVERITIES[:2]


class Changes(Protocol):
    """The user's files that the judged work changed. Nothing is read until a gate asks."""

    @property
    def paths(self) -> list[str]: ...

    @property
    def unreviewed(self) -> list[str]: ...

    def text(self, path: str) -> str:
        """Return the file's present text, which is empty if it is deleted, binary or very large."""

    def earlier_text(self, path: str) -> str:
        """Return the file's text from before the work."""


class Context(NamedTuple):
    """What a gate may read. `task` is set at a review; `runs` are the checks behind the work.

    `root` is the workspace's folder. `uncommitted` is like `changes`, but measured from the last commit, and
    `whole_sprint` holds every task's work.
    """

    stage: str
    state: State
    project: Project
    policy: Policy
    changes: Changes | None = None
    task: Task | None = None
    runs: Sequence[Run] = ()
    root: str = ""
    uncommitted: Changes | None = None
    whole_sprint: Changes | None = None

    @property
    def tasks(self) -> list[Task]:
        return [self.task] if self.task else live_tasks(self.state)


class Item(NamedTuple):
    """One thing that a gate looked at, which is sound unless it has a fault.

    A CRITICAL or HIGH fault is a failed fact, and fails the gate whatever the score. A MEDIUM one lowers the score.
    So does a LOW one, but it is advice: it blocks only where the project itself chose `block`.
    `weight` is how much it counts in the score, so an item that weighs 0 is only a warning.
    """

    subject: str
    fault: str = ""
    remedy: str = ""
    severity: str = "MEDIUM"
    weight: int = 1


class Gate(NamedTuple):
    name: str
    stages: tuple[str, ...]
    mode: str
    inspect: Callable[[Context], Iterable[Item]]
    unit: str = "items"


class Result(NamedTuple):
    gate: str
    mode: str
    unit: str
    met: int
    total: int
    threshold: float
    faults: list[Item]
    passes: bool
    blocks: bool

    @property
    def remedy(self) -> str | None:
        return self.faults[0].remedy if self.faults else None

    def as_json(self) -> Json:
        score = round(self.met / self.total, 4) if self.total else None
        faults = [{key: value for key, value in item._asdict().items() if key != "weight"} for item in self.faults]
        return {**self._asdict(), "score": score, "faults": faults, "remedy": self.remedy}


def remembered_gates(project: Project, plugin: str) -> Json:
    """Return the gates that project.json records for a plugin, so that a clone without it knows which are missing."""
    provided = {name: entry["provided"] for name, entry in project.get("gates", {}).items() if "provided" in entry}
    return {name: facts for name, facts in provided.items() if facts["plugin"] == plugin}


def remember_gates(project: Project, plugin: str, gates: Json) -> None:
    """Record a plugin's gates in the project, and forget those that it no longer has. The team's settings are kept."""
    for name in remembered_gates(project, plugin).keys() - gates.keys():
        del project["gates"][name]["provided"]
        if not project["gates"][name]:
            del project["gates"][name]
    for name, facts in gates.items():
        project.setdefault("gates", {}).setdefault(name, {})["provided"] = facts


def evaluate(gate: Gate, context: Context, settings: Json) -> Result:
    """Run a gate and score its items. `settings` is the gate's entry in project.json."""
    mode, threshold = settings.get("mode", gate.mode), settings.get("threshold", DEFAULT_THRESHOLD)
    try:
        return _score(gate, [] if mode == "off" else list(gate.inspect(context)), mode, threshold, "mode" in settings)
    except Exception as error:
        if isinstance(error, KyroError) and error.code == "GIT_FAILED":
            raise
        # A gate that cannot tell has not passed.
        crash = Item(gate.name, f"the gate crashed: {error!r}", "report it to the gate's author", "CRITICAL")
        return _score(gate, [crash], mode, threshold, "mode" in settings)


def _score(gate: Gate, items: list[Item], mode: str, threshold: float, chosen: bool) -> Result:
    faults = sorted((item for item in items if item.fault), key=lambda item: SEVERITIES.index(item.severity))
    met, total = sum(item.weight for item in items if not item.fault), sum(item.weight for item in items)
    has_facts = any(item.severity in FACTS for item in faults)
    passes = not has_facts and (not total or met / total >= threshold)
    only_advice = all(item.severity == "LOW" or not item.weight for item in faults)
    blocks = mode == "block" and not passes and (chosen or has_facts or not only_advice)
    return Result(gate.name, mode, gate.unit, met, total, threshold, faults, passes, blocks)
