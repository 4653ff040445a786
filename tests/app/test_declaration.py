"""What must hold for every verb, since the surfaces believe its declaration."""

import inspect

import pytest

from kyro.app.calling import FOR_THE_SESSION
from kyro.commands import MODULES, every_command, family
from kyro.mcp.tools import offered, tools

COMMANDS = every_command()
FLAGS_FOR_COMMANDS = {"--run", "--check", "--timeout"}


def test_every_verb_in_the_index_is_declared():
    assert [verb for verb in MODULES if not family(verb)] == []


@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
def test_a_verb_takes_its_options_and_needs_no_others(command):
    own = {name: option for name, option in command.parameters.items() if name not in FOR_THE_SESSION}
    signature = inspect.signature(command.verb)
    signature.bind("session", **dict.fromkeys(own))
    signature.bind("session", **dict.fromkeys(name for name, option in own.items() if option.required))
    assert command.summary.endswith(".")


@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
def test_traits_name_only_parameters_that_the_verb_has(command):
    named = [
        *(command.person.when if command.person else []),
        *(command.rest.parameters.split() if command.rest else []),
    ]
    named += [] if isinstance(command.writes, bool) else command.writes
    assert set(named) <= command.parameters.keys()


def test_every_argument_of_a_tool_reaches_a_verb():
    for name, behind in tools().items():
        reached = {argument for tool, command in behind for argument in offered(tool, command)}
        assert reached == {word.partition("=")[0] for word in behind[0][0].arguments.split()}, name


def test_a_pre_approved_verb_neither_runs_a_command_nor_takes_one():
    approved = [command for command in COMMANDS.values() if command.pre_approved]
    assert COMMANDS["debt add"] in approved
    for command in approved:
        flags = {flag for option in command.options for flag in option.flags}
        assert not command.runs_commands, command.name
        assert not flags & FLAGS_FOR_COMMANDS, command.name


def test_rest_runs_no_command_takes_none_and_overrides_no_gate():
    for command in (command for command in COMMANDS.values() if command.rest):
        options = [command.parameters[name] for name in command.rest.parameters.split()]
        assert not command.runs_commands, command.name
        assert not {option.label for option in options} & {*FLAGS_FOR_COMMANDS, "--override", "--from"}, command.name
