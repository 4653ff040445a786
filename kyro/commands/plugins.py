"""plugin: list, enable and disable plugins, and say how they are."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from kyro.app.change import changing
from kyro.app.declaration import Person, Rest, command
from kyro.app.options import argument
from kyro.app.session import Answer, Session, guard
from kyro.domain.diagnosis import Diagnosis
from kyro.domain.errors import KyroError, invalid
from kyro.domain.model import Json, Project
from kyro.domain.sprint.gating import remember_gates, remembered_gates
from kyro.domain.text import comparable, counted, listing, unique
from kyro.plugins import bundled, health, in_force
from kyro.store.load import load_project
from kyro.store.workspace import Workspace
from kyro.views.plugins import parts_text, plugins_text

if TYPE_CHECKING:
    from kyro.plugins.hooks import Parts
    from kyro.plugins.loading import Plugin
PLUGIN = argument("name", "NAME", "as `kyro plugin list` shows it")


@command("plugin list", view=plugins_text, rest=Rest())
def list_plugins(session: Session) -> Answer:
    """Show the installed plugins, what the enabled ones provide, and any failures."""
    from kyro import __version__
    from kyro.plugins.hooks import read_parts
    from kyro.plugins.loading import installed

    points = installed()
    enabled = {plugin.name: plugin for plugin in in_force.enabled(session.workspace)}
    rows = [_row("kyro", "bundled", f"kyro-sprint {__version__}") | {"provides": _names(read_parts(bundled))}]
    for name in unique([*enabled, *sorted(points)]):
        source = points[name].dist if name in points else None
        row = _row(name, "disabled", f"{source.name} {source.version}" if source else None)
        rows.append(row | _standing(enabled[name]) if name in enabled else row)
    return Answer({"plugins": rows})


def _row(name: str, status: str, package: str | None) -> Json:
    blank: Json = {"provides": {}, "failures": 0, "problem": None, "remedy": None}
    return {"name": name, "status": status, "package": package, **blank}


def _names(parts: "Parts") -> Json:
    return {kind: [part.name for part in own] for kind, own in sorted(parts.items()) if own}


def _standing(plugin: "Plugin") -> Json:
    record = health.health_of(plugin.workspace, plugin.name)
    row = {"status": plugin.status, "provides": _names(plugin.parts), "failures": record.in_a_row}
    if plugin.problem:
        return row | {"problem": plugin.problem.message, "remedy": plugin.problem.remedy}
    return row | {"problem": record.last_failure if record.in_a_row else None}


@command(
    "plugin enable",
    PLUGIN,
    example="kyro plugin enable changelog",
    writes=True,
    person=Person("A plugin runs its own code inside Kyro. A person decides whether it loads."),
)
def enable(session: Session, name: str) -> Answer:
    """Let an installed plugin run in this project, or resume a suspended one."""
    from kyro.plugins.loading import installed

    workspace = session.workspace
    project, known = load_project(workspace), sorted(installed())
    name = _spelling(name, known)
    if name not in known:
        message = f"no plugin {name} is installed; these are: {listing(known, 50)}"
        raise invalid(message, "install its package in Kyro's environment, then: kyro plugin list")
    is_new = name not in project.get("plugins", [])
    if is_new:
        guard(session, "change_checks", f"enable the plugin {name}, which runs its code")
    plugin = _loaded(workspace, project, name)
    # Resuming is personal, so the policy has a say only if the team's gates would change.
    if not is_new and (changed := _unrecorded(project, plugin)):
        guard(session, "change_checks", f"change the {changed} of the plugin {name}")
    provides = _names(plugin.parts)
    with changing(session) as change:
        project = change.documents.project()
        project["plugins"] = unique([*project.get("plugins", []), name])
        remember_gates(project, name, plugin.gates)
        _remember_test_runners(project, name, plugin.test_runners)
        done = "Resumed" if health.health_of(workspace, name).is_suspended else "Enabled"
        answer = change.commit(f"{done} {name} ({parts_text(provides)})", {"name": name, "provides": provides})
        if not session.dry_run:
            health.forget(workspace, name)
        return answer._replace(phase="applied") if done == "Resumed" and answer.phase == "noop" else answer


def _unrecorded(project: Project, plugin: "Plugin") -> str | None:
    """Name the kind of part in which the installed plugin differs from what project.json records."""
    if plugin.gates != remembered_gates(project, plugin.name):
        return "gates"
    return "test runners" if plugin.test_runners != project.get("testRunners", {}).get(plugin.name, []) else None


def _remember_test_runners(project: Project, plugin: str, names: list[str]) -> None:
    if kept := {name: own for name, own in (project.get("testRunners", {}) | {plugin: names}).items() if own}:
        project["testRunners"] = kept
    else:
        project.pop("testRunners", None)


def _loaded(workspace: Workspace, project: Project, name: str) -> "Plugin":
    from kyro.plugins.loading import load_all

    names = unique([*project.get("plugins", []), name])
    plugin = load_all(workspace, names, resuming=name)[names.index(name)]
    if plugin.problem:
        plugin.problem.remedy = f"mend it or install another version, then: kyro plugin enable {name}"
        raise plugin.problem
    return plugin


@command(
    "plugin disable", PLUGIN, writes=True, person=Person("A plugin may hold a gate. A person decides whether it goes.")
)
def disable(session: Session, name: str) -> Answer:
    """Stop using a plugin in this project. Its gates no longer block."""
    enabled = load_project(session.workspace).get("plugins", [])
    name = _spelling(name, enabled)
    if name not in enabled:
        raise invalid(f"the plugin {name} is not enabled; these are: {listing(enabled, 50)}", "kyro plugin list")
    guard(session, "change_checks", f"disable the plugin {name}")
    with changing(session) as change:
        project = change.documents.project()
        project["plugins"] = [other for other in project.get("plugins", []) if other != name]
        remember_gates(project, name, {})
        _remember_test_runners(project, name, [])
        answer = change.commit(f"Disabled {name}", {"name": name})
        if not session.dry_run:
            health.forget(session.workspace, name)
        return answer


def _spelling(name: str, known: list[str]) -> str:
    return name if name in known else next((other for other in known if comparable(other) == comparable(name)), name)


def diagnoses(workspace: Workspace) -> Iterator[Diagnosis]:
    try:
        project = load_project(workspace)
    except KyroError:
        return  # `doctor` reports a damaged project.json itself.
    for plugin in in_force.enabled(workspace, project):
        name, record = f"plugin {plugin.name}", health.health_of(workspace, plugin.name)
        if plugin.problem:
            yield Diagnosis("FAIL", name, plugin.problem.message, plugin.problem.remedy)
        elif record.in_a_row:
            detail = f"{counted(record.in_a_row, 'failure')} in a row: {record.last_failure}"
            yield Diagnosis("WARN", name, detail, f"{health.FAILURES_TO_SUSPEND} suspend it")
        elif changed := _unrecorded(project, plugin):
            yield Diagnosis(
                "WARN", name, f"its {changed} are not those in project.json", f"kyro plugin enable {plugin.name}"
            )
        else:
            yield Diagnosis("PASS", name, parts_text(_names(plugin.parts)))
