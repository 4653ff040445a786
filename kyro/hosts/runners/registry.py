"""The runners that come with Kyro."""

from kyro.hosts.runners import claude, command, copilot

RUNNERS = (claude.RUNNER, copilot.RUNNER, command.RUNNER)
