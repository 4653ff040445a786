"""OpenCode, headless."""

from kyro.hosts.runners import command

RUNNER = command.RUNNER._replace(name="opencode")
