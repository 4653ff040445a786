"""What an agent is told when its session starts."""

from pathlib import Path

from kyro.app.session import Session
from kyro.commands.checkpoints import startup
from kyro.domain.errors import KyroError
from kyro.store.workspace import discover
from kyro.views import checkpoints


def greeting(cwd: str) -> str | None:
    workspace = discover(Path(cwd))
    if not workspace.exists:
        return None
    try:
        return checkpoints.startup_text(startup(Session(workspace, Path(cwd), "hook", surface="hook")).data) or None
    except KyroError as error:
        return f"Kyro: {error.message}\nhint: {error.remedy}"
