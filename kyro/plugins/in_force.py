"""List the gates, scanners and other parts in use: Kyro's own, followed by those of the project's plugins.

Where no plugin is enabled, nothing here imports pluggy or reads the installed packages' metadata.
"""

from typing import TYPE_CHECKING, Any

from kyro.domain.model import Project
from kyro.plugins import bundled
from kyro.store.load import load_project
from kyro.store.workspace import Workspace

if TYPE_CHECKING:
    from kyro.plugins.api import Backend, Gate, Importer, Runner, Scanner, TestRunner
    from kyro.plugins.loading import Plugin


def enabled(workspace: Workspace, project: Project | None = None) -> list["Plugin"]:
    names = (project or load_project(workspace)).get("plugins")
    if not names:
        return []
    from kyro.plugins.loading import load_all

    return load_all(workspace, names)


def outages(workspace: Workspace) -> list[str]:
    """Return a warning for each enabled plugin that is missing, broken or suspended."""
    return [plugin.outage for plugin in enabled(workspace) if plugin.problem]


def gates(workspace: Workspace, project: Project | None = None) -> dict[str, "Gate"]:
    project = project or load_project(workspace)
    found = {gate.name: gate for gate in bundled.kyro_gates()}
    for plugin in enabled(workspace, project):
        from kyro.plugins import guarded

        for gate in guarded.gates(plugin, project):
            found.setdefault(gate.name, gate)
    return found


def scanners(workspace: Workspace) -> list["Scanner"]:
    return [*bundled.kyro_scanners(), *_added(workspace, "scanners")]


def importers(workspace: Workspace, warnings: list[str]) -> list["Importer"]:
    return [*bundled.kyro_importers(), *_added(workspace, "importers", warnings)]


def backends(workspace: Workspace, warnings: list[str]) -> list["Backend"]:
    return [*bundled.kyro_backends(), *_added(workspace, "backends", warnings)]


def runners(workspace: Workspace) -> dict[str, "Runner"]:
    return {runner.name: runner for runner in (*bundled.kyro_runners(), *_added(workspace, "runners"))}


def test_runners(workspace: Workspace) -> list["TestRunner"]:
    """List only those of plugins. Kyro's own work inside a check's processes, and are in `kyro.proof.trial`."""
    project, found = load_project(workspace), []
    for plugin in enabled(workspace, project):
        from kyro.plugins import guarded

        found += guarded.test_runners(plugin, project)
    return found


def _added(workspace: Workspace, kind: str, *warnings: list[str]) -> list[Any]:
    plugins = enabled(workspace)
    if not plugins:
        return []
    from kyro.plugins.guarded import GUARDS

    return [GUARDS[kind](plugin, part, *warnings) for plugin in plugins for part in plugin.parts.get(kind, [])]
