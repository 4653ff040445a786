"""doctor: find damage, and say what mends it."""

from collections.abc import Iterator

from kyro.app.declaration import Tool, command
from kyro.app.options import ignored, switch
from kyro.app.session import Answer, Session
from kyro.commands import plugins, pre_approved
from kyro.domain.diagnosis import Diagnosis
from kyro.domain.errors import KyroError
from kyro.domain.evidence.places import STATE_FOLDER
from kyro.domain.text import counted, listing
from kyro.health.checks import diagnose_checks
from kyro.health.installation import diagnose_installation
from kyro.health.settings import problems
from kyro.health.state import diagnose_files
from kyro.hosts.budgets import budgets
from kyro.hosts.installation import detect, installed_hosts, plan_installation
from kyro.hosts.known import HOSTS
from kyro.hosts.overlays import load_overlays
from kyro.hosts.prompts import agent_names
from kyro.proof import git, snapshot
from kyro.proof.merging import has_driver
from kyro.store.workspace import Workspace
from kyro.views.records import diagnoses


@command(
    "doctor",
    switch("--artifacts", "verify every closed sprint's digests, and the trace"),
    switch("--trace", "verify the trace", "traces"),
    switch("--tokens", "show the prompts' sizes against their budgets"),
    ignored("--adapters"),
    view=diagnoses,
    pre_approved=True,
    tool=Tool("doctor_artifacts", "Verify Kyro's files.", "scope", defaults={"artifacts": True}),
)
def doctor(session: Session, *, artifacts: bool = False, traces: bool = False, tokens: bool = False) -> Answer:
    """Check the installation, settings, hosts and state. With --artifacts, also every closed sprint's digests."""
    workspace = session.workspace
    found = list(diagnose_installation(workspace.root))
    found += diagnose_files(session, artifacts=artifacts, traces=traces or artifacts)
    found += _config(workspace, said=found)
    found += diagnose_checks(workspace)
    found += _repository(workspace)
    found += _hosts(workspace, tokens=tokens)
    found += plugins.diagnoses(workspace)
    data = {"checks": [diagnosis._asdict() for diagnosis in found]}
    failed = [diagnosis for diagnosis in found if diagnosis.status == "FAIL"]
    if not failed:
        return Answer(data)
    message = f"{counted(len(failed), 'check')} failed: {listing(diagnosis.name for diagnosis in failed)}"
    return Answer(data, failure=KyroError("INVALID_PROJECT_STATE", message, str(failed[0].remedy)))


def _config(workspace: Workspace, said: list[Diagnosis]) -> list[Diagnosis]:
    """A damaged local.json or project.json has its own line already."""
    found = list(problems(workspace)) or [Diagnosis("PASS", "config", "every setting is known and valid")]
    return [diagnosis for diagnosis in found if all(diagnosis.detail != other.detail for other in said)]


def _repository(workspace: Workspace) -> Iterator[Diagnosis]:
    try:
        if not workspace.exists or not git.is_repository(workspace.root):
            return
        snapshot.listed(workspace.root, STATE_FOLDER)
    except KyroError as error:
        yield Diagnosis("FAIL", "repository", error.message, error.remedy)
        return
    if has_driver(workspace.root, workspace.relative(workspace.sprint_file("any"))):
        yield Diagnosis("PASS", "merge driver", "git merges state through Kyro")
    else:
        yield Diagnosis("WARN", "merge driver", "git would merge state as plain text in this clone", "kyro init")


def _without_hooks(hosts: list[str]) -> str:
    """Some hosts leave no sign in a project, so Kyro cannot know which one reads the standard files."""
    readers = [name for name, host in HOSTS.items() if "standard" in host.needs]
    if "standard" not in hosts or set(readers) & set(hosts):
        return ""
    return f". The standard files have no hooks; for {listing(readers)}, add them: kyro init --agent NAME"


def _hosts(workspace: Workspace, *, tokens: bool) -> Iterator[Diagnosis]:
    try:
        if hosts := installed_hosts(workspace):
            stale, edited = plan_installation(workspace, hosts, pre_approved())
            if stale:
                yield Diagnosis("WARN", "hosts", f"stale: {listing(stale, 3)}", "kyro sync")
            if edited:
                yield Diagnosis(
                    "WARN", "hosts", f"edited, so not kept current: {listing(edited, 3)}", "kyro sync --force"
                )
            faults = [fault for name in hosts for fault in HOSTS[name].diagnose(workspace)]
            yield from faults
            if not (stale or edited or faults):
                yield Diagnosis("PASS", "hosts", f"up to date for {listing(hosts)}{_without_hooks(hosts)}")
        # Kyro 0.1 gave these hosts only the standard files.
        for name in (name for name in detect(workspace) if name not in hosts and set(HOSTS[name].needs) & set(hosts)):
            detail = f"this project uses {HOSTS[name].title}, and Kyro's hooks are not installed for it"
            yield Diagnosis("WARN", name, detail, f"kyro init --agent {name}")
        for name, used, limit, unit in budgets(load_overlays(workspace, agent_names())) if tokens else ():
            yield Diagnosis("PASS" if used <= limit else "WARN", name, f"{used} of {limit} {unit}")
    except KyroError as error:
        yield Diagnosis("FAIL", "hosts", error.message, error.remedy)
