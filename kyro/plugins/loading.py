"""Finding installed plugins, and loading those that the project has enabled."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Literal, NamedTuple

from kyro.domain.errors import KyroError
from kyro.domain.model import Json
from kyro.domain.settings import Settings
from kyro.domain.text import listing
from kyro.importers.document import IMPORTER as PLAIN_DOCUMENT
from kyro.plugins import bundled, health
from kyro.plugins.hooks import PREFIX, Parts, read_parts
from kyro.plugins.isolation import BadSetting, PluginFailed, isolated
from kyro.plugins.settings import declared, serving
from kyro.plugins.shapes import Unexpected, expect
from kyro.store.settings import setting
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
    def test_runners(self) -> list[str]:
        return [runner.name for runner in self.parts.get("test_runners", [])]

    @property
    def settings(self) -> Settings:
        return dict(declared(self.name, own) for own in self.parts.get("settings", []))

    @property
    def outage(self) -> str:
        return f"{self.problem.message} ({self.problem.remedy})" if self.problem else ""

    @contextmanager
    def running(self, part: str, *, may_refuse: bool = False, judges: bool = False) -> Iterator[None]:
        """Run a part in isolation, and record whether it failed. One that `judges` work gets no personal setting."""
        try:
            with (
                isolated(self.workspace, self.name, part, may_refuse=may_refuse),
                serving(self.name, lambda name: self._setting(name, judges)),
            ):
                yield
        except BadSetting:
            raise
        except PluginFailed as failure:
            self.note_failure(part, failure)
            raise
        health.note_success(self.workspace, self.name, part)

    def _setting(self, name: str, judges: bool) -> Any:
        own = {one.name: one for one in self.parts.get("settings", [])}
        expect(name in own, f"a setting among {listing(own, 50)}", name)
        expect(not (judges and own[name].personal), "only the team's settings where work is judged", name)
        full_name, _ = declared(self.name, own[name])
        try:
            return deepcopy(setting(self.workspace, full_name, self.settings))
        except KyroError as error:
            headline = f"the plugin {self.name} cannot use the value of {full_name}"
            raise BadSetting(self.name, headline, error.message, f"kyro config show {full_name}") from None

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
        with isolated(workspace, point.name, LOADING), serving(point.name):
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
        if kind == "settings":  # Each plugin has a section of its own.
            continue
        others = [part for plugin in earlier for part in plugin.parts.get(kind, [])]
        others += getattr(bundled, PREFIX + kind, list)()
        taken = {*(part.name for part in others), *reserved.get(kind, [])}
        if clashing := [part.name for part in own if part.name in taken]:
            raise Unexpected(f"expected {kind} with names of their own, and {listing(clashing)} is taken")
