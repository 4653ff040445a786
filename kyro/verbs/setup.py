"""init: set a project up for Kyro."""

from pathlib import Path

from kyro.domain.model import Check
from kyro.store import jsonfile
from kyro.store.load import load_project
from kyro.store.transaction import Transaction
from kyro.verbs.change import changing
from kyro.verbs.session import Answer, Session
from kyro.worktree.recognise import proposed_checks

GIT_SETTINGS = {
    ".gitignore": ["local.json", ".local/", ".cache/"],
    ".gitattributes": ["* text=auto eol=lf", "trace/**/*.ndjson merge=union"],
}


def init(session: Session) -> Answer:
    """Set this project up for Kyro. A second run changes nothing."""
    workspace = session.workspace
    proposed = [] if "checks" in load_project(workspace) else proposed_checks(workspace.root)
    accepted = [check for check in proposed if session.agrees(f"Run `{check['run']}` to prove each task?")]
    with changing(session, "user", creating=True) as change:
        set_up(change.documents)
        project = change.documents.project()
        if accepted and "checks" not in project:
            project["checks"] = accepted
        data = {
            "checks": project.get("checks", []),
            "proposedChecks": [
                {**check, "command": _add_command(check)} for check in proposed if check not in accepted
            ],
        }
        return change.commit("Kyro is set up in .agents/kyro", data, traced=bool(accepted))


def set_up(documents: Transaction) -> None:
    home = documents.workspace.home
    if not (home / "project.json").exists():
        documents.project().setdefault("artifactRoot", ".agents/kyro/scopes")
        documents.put_file(home / "project.json", jsonfile.encode(documents.project()))
    for name, lines in GIT_SETTINGS.items():
        documents.put_file(home / name, _with_lines(home / name, lines))


def _with_lines(path: Path, lines: list[str]) -> bytes:
    present = path.read_bytes() if path.exists() else b""
    missing = b"".join(f"{line}\n".encode() for line in lines if line.encode() not in present.splitlines())
    return present + (b"\n" if missing and present and not present.endswith(b"\n") else b"") + missing


def _add_command(check: Check) -> str:
    return f'kyro check add {check["id"]} --run "{check["run"]}" --on {",".join(check["on"])}'
