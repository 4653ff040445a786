"""The runners that come with Kyro."""

from kyro.runners import command

RUNNERS = (command.RUNNER,)
