"""The runners that come with Kyro."""

from kyro.hosts.runners import claude, codex, command, copilot, gemini, opencode

RUNNERS = (claude.RUNNER, copilot.RUNNER, codex.RUNNER, opencode.RUNNER, gemini.RUNNER, command.RUNNER)
