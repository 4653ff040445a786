"""Whether the settings, scopes and archives are sound, for `doctor` and `verify`."""

from collections.abc import Callable, Iterator

from kyro.app.session import Session, require_scope
from kyro.domain.diagnosis import Diagnosis
from kyro.domain.errors import KyroError
from kyro.domain.model import Project, State
from kyro.domain.plan.analysis import REPAIR, structure_findings
from kyro.domain.sprint.policy import DEFAULT_LEVELS
from kyro.domain.text import counted, listing, repeated
from kyro.store import archive, trace
from kyro.store.load import LEARNINGS_FILE, load_learnings, load_local, load_policy, load_project, read_scope
from kyro.store.workspace import Workspace


def chosen_scopes(session: Session) -> list[str]:
    return [require_scope(session.workspace, session.scope)] if session.scope else session.workspace.scopes()


def diagnose_files(session: Session, *, artifacts: bool, traces: bool) -> list[Diagnosis]:
    workspace = session.workspace
    if workspace.exists:
        found = list(_settings(workspace))
    else:
        found = [Diagnosis("FAIL", "workspace", "Kyro is not set up here", "kyro init")]
    for scope in chosen_scopes(session):
        found += _scope(workspace, scope, artifacts=artifacts, traces=traces)
    return found


def _settings(workspace: Workspace) -> Iterator[Diagnosis]:
    loaders: dict[str, Callable[..., object]] = {
        "project.json": load_project,
        "local.json": load_local,
        "policy.json": load_policy,
        **({LEARNINGS_FILE: load_learnings} if (workspace.home / LEARNINGS_FILE).exists() else {}),
    }
    for name, load in loaders.items():
        try:
            load(workspace, recheck=True)
        except KyroError as error:
            yield Diagnosis("FAIL", name, error.message, error.remedy)
            continue
        if name == "project.json" and (twice := _repeated_ids(load_project(workspace))):
            yield Diagnosis("FAIL", name, f"more than one rule or check has the id {listing(twice)}", REPAIR)
        elif name == "policy.json" and (unknown := load_policy(workspace).levels.keys() - DEFAULT_LEVELS.keys()):
            yield Diagnosis(
                "WARN",
                name,
                f"it guards unknown operations: {listing(sorted(unknown))}",
                f"known: {listing(DEFAULT_LEVELS, 20)}",
            )
        else:
            yield Diagnosis("PASS", name, "valid" if (workspace.home / name).exists() else "absent; the defaults apply")
    for folder in sorted(workspace.home.glob("scopes/*/archive")):
        if not (folder.parent / "sprint.json").exists():
            name = workspace.relative(folder.parent / "sprint.json")
            yield Diagnosis(
                "FAIL", folder.parent.name, f"it has an archive, but {name} is missing", f"git restore -- {name}"
            )


def _repeated_ids(project: Project) -> list[str]:
    return [
        *repeated(rule["id"] for rule in project.get("conventions", [])),
        *repeated(check["id"] for check in project.get("checks", [])),
    ]


def _scope(workspace: Workspace, scope: str, *, artifacts: bool, traces: bool) -> Iterator[Diagnosis]:
    try:
        reading = read_scope(workspace, scope, recheck=True)
    except KyroError as error:
        yield Diagnosis("FAIL", scope, error.message, error.remedy)
        return
    state = reading.state
    for warning in reading.warnings:
        file = workspace.relative(workspace.sprint_file(scope))
        remedy = f"review again, or undo the edit: see `git diff HEAD -- {file}`, or `git log -p` if it is committed"
        yield Diagnosis("WARN", scope, warning, remedy)
    broken = list(structure_findings(state))
    yield from (Diagnosis("FAIL", scope, finding.detail, finding.remedy) for finding in broken)
    if not broken:
        yield Diagnosis("PASS", scope, "sprint.json is valid")
    if artifacts:
        yield from _archives(workspace, state)
    if traces:
        events, unreadable = trace.read(workspace, scope)
        detail = counted(len(events), "event")
        if unreadable:
            detail += f", and {counted(unreadable, 'unreadable line')}"
        yield Diagnosis("WARN" if unreadable else "PASS", f"{scope} trace", detail)


def _archives(workspace: Workspace, state: State) -> Iterator[Diagnosis]:
    scope = state["scope"]
    for entry in state["ledger"]:
        name = f"{scope} sprint {entry['n']}"
        if faults := archive.faults(workspace, scope, entry):
            remedy = f"find the change and undo it: git log -p -- {workspace.relative(workspace.scope_folder(scope))}"
            yield Diagnosis("FAIL", name, f"CORRUPT: {'; '.join(faults)}", remedy)
        elif "checkpoint" in entry:
            yield Diagnosis("PASS", name, "APPLIED: every digest matches")
        else:
            yield Diagnosis("WARN", name, "it was closed before checkpoints existed, so it has no digests")
    if leftovers := archive.unnamed_files(workspace, state):
        detail = f"no ledger entry names {listing(path.name for path in leftovers)}"
        yield Diagnosis("WARN", f"{scope} archive", detail, "after an interrupted close, the next close replaces them")
