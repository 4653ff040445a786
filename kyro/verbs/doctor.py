"""doctor and repair: find damage, and mend what can be mended without losing anything."""

from collections.abc import Callable, Iterator

from kyro.domain import repair as mending
from kyro.domain.analysis import REPAIR, structure_findings
from kyro.domain.diagnosis import Diagnosis
from kyro.domain.errors import KyroError
from kyro.domain.model import Project, State
from kyro.domain.policy import DEFAULT_LEVELS
from kyro.domain.text import counted, listing, repeated
from kyro.hosts.budgets import budgets
from kyro.hosts.installation import installed_hosts, plan_installation
from kyro.hosts.overlays import load_overlays
from kyro.hosts.prompts import agent_names
from kyro.store import archive, trace
from kyro.store.load import LEARNINGS_FILE, load_learnings, load_local, load_policy, load_project, load_state
from kyro.store.workspace import Workspace
from kyro.verbs import plugins
from kyro.verbs.change import changing
from kyro.verbs.config_health import problems
from kyro.verbs.installation_health import diagnose_installation
from kyro.verbs.session import Answer, Session, guard, has_scope, require_scope
from kyro.worktree import git
from kyro.worktree.merging import has_driver


def doctor(session: Session, *, artifacts: bool = False, traces: bool = False, tokens: bool = False) -> Answer:
    """Check the installation, settings, hosts and state. With --artifacts, also every closed sprint's digests."""
    workspace = session.workspace
    found = list(diagnose_installation(workspace.root))
    found += diagnose_files(session, artifacts=artifacts, traces=traces or artifacts)
    found += _config(workspace, said=found)
    found += _merge_driver(workspace)
    found += _hosts(workspace, tokens=tokens)
    found += plugins.diagnoses(workspace)
    data = {"checks": [diagnosis._asdict() for diagnosis in found]}
    failed = [diagnosis for diagnosis in found if diagnosis.status == "FAIL"]
    if not failed:
        return Answer(data)
    message = f"{counted(len(failed), 'check')} failed: {listing(diagnosis.name for diagnosis in failed)}"
    return Answer(data, failure=KyroError("INVALID_PROJECT_STATE", message, str(failed[0].remedy)))


def chosen_scopes(session: Session) -> list[str]:
    return [require_scope(session.workspace, session.scope)] if session.scope else session.workspace.scopes()


def diagnose_files(session: Session, *, artifacts: bool, traces: bool) -> list[Diagnosis]:
    workspace = session.workspace
    found = (
        list(_settings(workspace))
        if workspace.exists
        else [Diagnosis("FAIL", "workspace", "Kyro is not set up here", "kyro init")]
    )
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


def _config(workspace: Workspace, said: list[Diagnosis]) -> list[Diagnosis]:
    """A damaged local.json or project.json has its own line already."""
    found = list(problems(workspace)) or [Diagnosis("PASS", "config", "every setting is known and valid")]
    return [diagnosis for diagnosis in found if all(diagnosis.detail != other.detail for other in said)]


def _repeated_ids(project: Project) -> list[str]:
    return [
        *repeated(rule["id"] for rule in project.get("conventions", [])),
        *repeated(check["id"] for check in project.get("checks", [])),
    ]


def _merge_driver(workspace: Workspace) -> Iterator[Diagnosis]:
    if not workspace.exists or not git.is_repository(workspace.root):
        return
    if has_driver(workspace.root, workspace.relative(workspace.sprint_file("any"))):
        yield Diagnosis("PASS", "merge driver", "git merges state through Kyro")
    else:
        yield Diagnosis("WARN", "merge driver", "git would merge state as plain text in this clone", "kyro init")


def _hosts(workspace: Workspace, *, tokens: bool) -> Iterator[Diagnosis]:
    try:
        if hosts := installed_hosts(workspace):
            stale, edited = plan_installation(workspace, hosts)
            if stale:
                yield Diagnosis("WARN", "hosts", f"stale: {listing(stale, 3)}", "kyro sync")
            if edited:
                yield Diagnosis(
                    "WARN", "hosts", f"edited, so not kept current: {listing(edited, 3)}", "kyro sync --force"
                )
            if not stale and not edited:
                yield Diagnosis("PASS", "hosts", f"up to date for {listing(hosts)}")
        for name, used, limit, unit in budgets(load_overlays(workspace, agent_names())) if tokens else ():
            yield Diagnosis("PASS" if used <= limit else "WARN", name, f"{used} of {limit} {unit}")
    except KyroError as error:
        yield Diagnosis("FAIL", "hosts", error.message, error.remedy)


def _scope(workspace: Workspace, scope: str, *, artifacts: bool, traces: bool) -> Iterator[Diagnosis]:
    try:
        state = load_state(workspace, scope, recheck=True)
    except KyroError as error:
        yield Diagnosis("FAIL", scope, error.message, error.remedy)
        return
    broken = list(structure_findings(state))
    yield from (Diagnosis("FAIL", scope, finding.detail, finding.remedy) for finding in broken)
    if not broken:
        yield Diagnosis("PASS", scope, "sprint.json is valid")
    if artifacts:
        yield from _archives(workspace, state)
    if traces:
        events, unreadable = trace.read(workspace, scope)
        detail = counted(len(events), "event") + (
            f", and {counted(unreadable, 'unreadable line')}" if unreadable else ""
        )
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


def repair(session: Session) -> Answer:
    """Renumber repeated ids, drop dead references, break cycles, and derive every status again."""
    guard(session, "repair_scope", "repair the scope")
    with changing(session) as change:
        state = change.state if has_scope(session) else None
        mended = mending.repair(state) if state else []
        mended += mending.repair_project(change.documents.project(), state)
        message = f"Repaired: {'; '.join(mended)}" if mended else "No record needed repair; statuses are derived again"
        return change.commit(message, {"repairs": mended})
