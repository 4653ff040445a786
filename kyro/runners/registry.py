"""The runners that come with Kyro."""

from kyro.runners import claude, command, copilot

RUNNERS = (claude.RUNNER, copilot.RUNNER, command.RUNNER)
