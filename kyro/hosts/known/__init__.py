"""The hosts that Kyro installs for. To add one, describe it in a file here, and name it in `schemas/hosts.json`."""

from collections.abc import Collection

from kyro.hosts.known import claude, codex, copilot, cursor, gemini, opencode, standard

HOSTS = {module.HOST.name: module.HOST for module in (claude, copilot, standard, codex, opencode, gemini, cursor)}


def with_needed(names: Collection[str]) -> list[str]:
    wanted = {*names, *(needed for name in names for needed in HOSTS[name].needs)}
    return [name for name in HOSTS if name in wanted]


def remaining(installed: Collection[str], leaving: Collection[str]) -> list[str]:
    """Return the hosts that stay. One that leaves takes along those that need it, and what only it needed."""
    gone = with_needed(leaving)
    return with_needed([name for name in installed if name not in gone and not set(HOSTS[name].needs) & set(leaving)])
