"""Finding installed plugins, and loading those that the project has enabled."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import EntryPoint, entry_points
from typing import Literal, NamedTuple

from kyro.domain.model import Json
from kyro.domain.text import listing
from kyro.importers.document import IMPORTER as PLAIN_DOCUMENT
from kyro.plugins import bundled, health
from kyro.plugins.hooks import PREFIX, Parts, read_parts
from kyro.plugins.isolation import PluginFailed, isolated
from kyro.plugins.shapes import Unexpected
from kyro.store.workspace import Workspace

GROUP = "kyro"
LOADING = "loading"


class Plugin(NamedTuple):
    workspace: Workspace
    name: str
    status: Literal["enabled", "suspended", "missing", "broken"]
    parts: Parts = {}  # noqa: RUF012
    # Why it is out of service.
    problem: PluginFailed | None = None

    @property
    def gates(self) -> Json:
        """Return each gate's stages and mode, from which a failing replacement is made if the plugin cannot run."""
        gates = self.parts.get("gates", [])
        return {gate.name: {"plugin": self.name, "stages": list(gate.stages), "mode": gate.mode} for gate in gates}

    @property
    def outage(self) -> str:
        return f"{self.problem.message} ({self.problem.remedy})" if self.problem else ""

    @contextmanager
    def running(self, part: str, *, may_refuse: bool = False) -> Iterator[None]:
        """Run a part of the plugin in isolation, and record whether it failed."""
        try:
            with isolated(self.workspace, self.name, part, may_refuse=may_refuse):
                yield
        except PluginFailed as failure:
            self.note_failure(part, failure)
            raise
        health.note_success(self.workspace, self.name, part)

    def note_failure(self, part: str, failure: PluginFailed) -> None:
        if health.note_failure(self.workspace, self.name, part, failure.message, self.gates).is_suspended:
            failure.message += "; it is now suspended"
            failure.remedy = _resume(self.name)


def installed() -> dict[str, EntryPoint]:
    """Return the entry points of the installed plugins by name, without importing any."""
    return {point.name: point for point in entry_points(group=GROUP)}


def load_all(workspace: Workspace, names: Sequence[str], *, resuming: str | None = None) -> list[Plugin]:
    points, plugins = installed(), list[Plugin]()
    for name in names:
        record = health.health_of(workspace, name)
        if name not in points:
            remedy = f"install it in Kyro's environment; to do without it: kyro plugin disable {name}"
            problem = PluginFailed(name, f"the plugin {name} is missing", "it is enabled, and not installed", remedy)
            plugins.append(Plugin(workspace, name, "missing", problem=problem))
        elif record.is_suspended and name != resuming:
            problem = PluginFailed(name, f"the plugin {name} is suspended", record.last_failure, _resume(name))
            plugins.append(Plugin(workspace, name, "suspended", problem=problem))
        else:
            plugins.append(_load(workspace, points[name], plugins))
    return plugins


def _resume(name: str) -> str:
    return f"once it is mended: kyro plugin enable {name}"


def _load(workspace: Workspace, point: EntryPoint, earlier: list[Plugin]) -> Plugin:
    try:
        with isolated(workspace, point.name, LOADING):
            parts = read_parts(point.load())
            _require_free_names(parts, earlier)
    except PluginFailed as failure:
        return Plugin(workspace, point.name, "broken", problem=failure)
    return Plugin(workspace, point.name, "enabled", parts)


def _require_free_names(parts: Parts, earlier: list[Plugin]) -> None:
    """Refuse parts whose names are taken, or a plugin could replace a strict gate with a lenient one."""
    # These two are chosen by their verbs, so no hook lists them.
    reserved = {"importers": [PLAIN_DOCUMENT.name], "backends": ["semantic"]}
    for kind, own in parts.items():
        others = [part for plugin in earlier for part in plugin.parts.get(kind, [])]
        others += getattr(bundled, PREFIX + kind, list)()
        taken = {*(part.name for part in others), *reserved.get(kind, [])}
        if clashing := [part.name for part in own if part.name in taken]:
            raise Unexpected(f"expected {kind} with names of their own, and {listing(clashing)} is taken")
