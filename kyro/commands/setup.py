"""init, sync and uninstall: set a project up for Kyro and for its hosts."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

from kyro.app.change import Change, changing
from kyro.app.declaration import command
from kyro.app.options import Option, ignored, switch, values
from kyro.app.session import Answer, Session
from kyro.app.sparse_checkout import require_checked_out
from kyro.commands import pre_approved
from kyro.commands.check_try import offer_to_try
from kyro.domain.errors import invalid
from kyro.domain.model import Json
from kyro.domain.text import counted, listing
from kyro.extras import require_extra
from kyro.health.checks import missing_programs
from kyro.hosts import installation
from kyro.hosts.installation import MCP_SERVER
from kyro.hosts.known import HOSTS, remaining, with_needed
from kyro.proof.merging import register_driver
from kyro.proof.recognise.proposals import Proposals, add_command, propose
from kyro.store import cache, jsonfile
from kyro.store.load import load_project
from kyro.store.transaction import Transaction
from kyro.store.workspace import read_if_any
from kyro.views.answers import installed, setup_text

GIT_SETTINGS = {
    ".gitignore": ["local.json", ".local/", ".cache/"],
    ".gitattributes": [
        "* text=auto eol=lf",
        "/project.json merge=kyro",
        "scopes/*/sprint.json merge=kyro",
        "**/trace/**/*.ndjson merge=union linguist-generated",
        "scopes/*/archive/*.json linguist-generated",
    ],
}
FORCE = switch("--force", "also replace or remove installed files that were edited")


def _agents(help: str) -> Option:
    return values("--agent", help, "agents", "|".join(HOSTS), convert=str.lower, choices=tuple(HOSTS))


@command(
    "init",
    _agents("a host to install for; default: those detected"),
    switch("--mcp", "also register the MCP server, in the file that each host reads"),
    FORCE,
    ignored("--init-workspace"),
    view=setup_text,
    example="kyro init --agent claude --yes",
    writes=True,
    runs_commands=True,
)
def init(session: Session, *, agents: Sequence[str] = (), mcp: bool = False, force: bool = False) -> Answer:
    """Set this project up for Kyro and your agent. A second run changes nothing. Also spelled `install`."""
    workspace = session.workspace
    if mcp:
        require_extra("mcp", "mcp")
    hosts = with_needed([*installation.installed_hosts(workspace), *agents] or installation.detect(workspace))
    proposed, warnings = Proposals([], []) if "checks" in load_project(workspace) else propose(workspace.root)
    accepted = [check for check in proposed if session.agrees(f"Run `{check['run']}` to check each task?")]
    with changing(session, "user", creating=True) as change:
        require_checked_out(workspace, session.cwd, (workspace.home / name for name in GIT_SETTINGS))
        set_up(change.documents)
        project = change.documents.project()
        if accepted and "checks" not in project:
            project["checks"] = accepted
        data = {
            **_install(change, hosts, mcp=mcp or installation.has_mcp(workspace), force=force),
            "starts": {HOSTS[name].title: HOSTS[name].start for name in hosts},
            "root": str(workspace.root),
            "checks": project.get("checks", []),
            "proposedChecks": [{**check, "command": add_command(check)} for check in proposed if check not in accepted],
        }
        change.warnings += [*warnings, *(found.detail for found in missing_programs(workspace.root, proposed))]
        home = Path(os.path.relpath(workspace.home, session.cwd.resolve())).as_posix()
        answer = change.commit(f"Kyro is set up in {home}", data, traced=bool(accepted))
    # Checks are slow, so they run once the set-up is saved and the lock is free.
    answer.data["tried"] = offer_to_try(session, accepted, answer.data["warnings"])
    return answer


@command("sync", FORCE, view=installed, writes=True)
def sync(session: Session, *, force: bool = False) -> Answer:
    """Bring the installed commands, agents, skills and hooks up to date with this Kyro and the overlays."""
    with changing(session, "user") as change:
        hosts, mcp = installation.installed_hosts(session.workspace), installation.has_mcp(session.workspace)
        if not hosts and not mcp:
            raise invalid("no host is set up here", "kyro init --agent claude")
        data = _install(change, hosts, mcp=mcp, force=force)
        changed = len(data["written"]) + len(data["removed"])
        return change.commit(f"Updated {counted(changed, 'file')}" if changed else "Up to date", data, traced=False)


@command(
    "uninstall",
    _agents("a host to remove; default: all"),
    switch("--mcp", "remove the MCP server; alone, nothing else"),
    FORCE,
    view=installed,
    writes=True,
)
def uninstall(session: Session, *, agents: Sequence[str] = (), mcp: bool = False, force: bool = False) -> Answer:
    """Remove Kyro's commands, agents, skills, hooks and MCP server. The state stays."""
    with changing(session, "user") as change:
        staying = remaining(installation.installed_hosts(session.workspace), agents if agents or mcp else HOSTS)
        keeps_mcp = bool(staying) and not mcp and installation.has_mcp(session.workspace)
        data = _install(change, staying, mcp=keeps_mcp, force=force)
        return change.commit(f"Removed {counted(len(data['removed']), 'file')}; the state stays", data, traced=False)


def set_up(documents: Transaction) -> None:
    home = documents.workspace.home
    if not (home / "project.json").exists():
        documents.project().setdefault("artifactRoot", ".agents/kyro/scopes")
        documents.put_file(home / "project.json", jsonfile.encode(documents.project()))
    for name, lines in GIT_SETTINGS.items():
        documents.put_file(home / name, _with_lines(home / name, lines))
    if not documents.dry_run:
        register_driver(documents.workspace.root)
        cache.make(documents.workspace)


def _install(change: Change, hosts: Collection[str], *, mcp: bool, force: bool) -> Json:
    workspace = change.session.workspace
    changes, edited = installation.plan_installation(workspace, hosts, pre_approved(), mcp=mcp, force=force)
    require_checked_out(workspace, change.session.cwd, (workspace.root / name for name in changes))
    if mcp and (workspace.root / ".github/mcp.json").exists() and not (workspace.root / MCP_SERVER.file).exists():
        change.warnings.append(
            f"Copilot ignores .github/mcp.json once {MCP_SERVER.file} exists; move its servers there"
        )
    for name, content in changes.items():
        path = workspace.root / name
        # AGENTS.md is often a link to CLAUDE.md, and must stay one.
        change.documents.put_file(workspace.destination(path) if path.is_symlink() else path, content)
    if edited:
        change.warnings.append(
            f"kept as they are, because they were edited: {listing(edited)}. "
            "Move what you added to .agents/kyro/overlays/, then run this again with --force"
        )
    return {
        "hosts": [host for host in HOSTS if host in hosts],
        "mcp": mcp,
        "written": [name for name, content in changes.items() if content is not None],
        "removed": [name for name, content in changes.items() if content is None],
        "edited": edited,
    }


def _with_lines(path: Path, lines: list[str]) -> bytes:
    present = read_if_any(path) or b""
    missing = b"".join(f"{line}\n".encode() for line in lines if line.encode() not in present.splitlines())
    return present + (b"\n" if missing and present and not present.endswith(b"\n") else b"") + missing
