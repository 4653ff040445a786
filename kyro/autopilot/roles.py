"""Which runner, model and command play each role."""

from collections.abc import Callable, Sequence
from functools import cache

from kyro.autopilot.run import Assignment
from kyro.domain.errors import invalid
from kyro.domain.settings import ROLES
from kyro.domain.text import listing
from kyro.plugins import in_force
from kyro.store.settings import setting
from kyro.store.workspace import Workspace


def assign_roles(workspace: Workspace, flags: dict[str, Sequence[str]]) -> Callable[[str], Assignment]:
    """`flags` holds what was given for runner, model and command: each VALUE, or ROLE=VALUE."""
    runners = in_force.runners(workspace)
    # Settled now, since a worker could change the settings.
    chosen = {role: {key: _choose(workspace, role, key, given) for key, given in flags.items()} for role in ROLES}

    @cache
    def assignment(role: str) -> Assignment:
        name, model, command = (chosen[role][key] for key in ("runner", "model", "command"))
        name = name or ("command" if command else None)
        if name is None:
            raise invalid(f"no runner is chosen for the {role}", f"add --runner with one of: {listing(runners)}")
        if name.lower() not in runners:
            message = f"there is no runner {name}; there are: {listing(runners)}"
            raise invalid("\n  ".join([message, *in_force.outages(workspace)]), "kyro run --help")
        if name.lower() == "command" and not command:
            raise invalid(f"the command runner has no command for the {role}", 'add --command "your-agent"')
        return Assignment(runners[name.lower()], model, command)

    return assignment


def _choose(workspace: Workspace, role: str, key: str, given: Sequence[str]) -> str | None:
    own = [text.partition("=")[2] for text in given if text.partition("=")[0] == role]
    general = [text for text in given if text.partition("=")[0] not in ROLES]
    flagged = general + own
    chosen: str | None = (
        flagged[-1] if flagged else setting(workspace, f"run.{role}.{key}") or setting(workspace, f"run.{key}")
    )
    return chosen
