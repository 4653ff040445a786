"""Shell completion. click speaks to each shell; this says what Kyro's words are."""

import re
from collections.abc import Callable
from pathlib import Path

import click
from click.shell_completion import CompletionItem, get_completion_class, shell_complete

from kyro.app.declaration import command
from kyro.app.options import Option, argument
from kyro.app.session import Answer, Session, read_state
from kyro.cli.parser import Completer, for_click
from kyro.commands import ALIASES, MODULES, family
from kyro.domain.errors import KyroError
from kyro.domain.settings import SETTINGS
from kyro.domain.sprint.tasks import all_tasks
from kyro.domain.text import shorten
from kyro.store.workspace import discover
from kyro.views.printable import printable

VARIABLE = "_KYRO_COMPLETE"
# click's scripts put a word on the command line unquoted.
NEEDS_NO_QUOTES = r"[\w.-]+"
SHELLS = ("bash", "zsh", "fish", "powershell")

# Each word that fits, with the line that zsh and fish show beside it.
Words = dict[str, str]


@command(
    "completion",
    argument("shell", "|".join(SHELLS), "your shell", choices=SHELLS, convert=str.lower),
    view=lambda data: data["script"],
    example="kyro completion bash",
)
def completion(session: Session, shell: str) -> Answer:
    """Print the script that completes verbs, options, task ids, scopes and debt ids in your shell."""
    adapter = get_completion_class(shell)
    assert adapter
    return Answer({"shell": shell, "script": adapter(_Verbs(), {}, "kyro", VARIABLE).source()})


def complete(request: str) -> int:
    """Answer a shell's question, and return the exit status."""
    return shell_complete(_Verbs(), {}, "kyro", VARIABLE, request)


class _Verbs(click.Group):
    """Loads only the verb that is on the line."""

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem[str]]:
        return [CompletionItem(verb) for verb in (*MODULES, *ALIASES) if verb.startswith(incomplete)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        verb = ALIASES.get(cmd_name, cmd_name)
        if verb not in MODULES:
            return None
        commands = {name.split()[-1]: for_click(one, _completer) for name, one in family(verb).items()}
        return commands[verb] if verb in family(verb) else click.Group(verb, commands)


def _completer(option: Option) -> Completer:
    def offer(context: click.Context, parameter: click.Parameter, typed: str) -> list[CompletionItem[str]]:
        if option.metavar in ("FILE", "PATH"):
            return [CompletionItem(typed, type="file")]
        return [
            CompletionItem(word, help=shorten(printable(about), 60).replace("\n", " "))
            for word, about in _words(option, context.params.get("scope")).items()
            if word.startswith(typed) and re.fullmatch(NEEDS_NO_QUOTES, word)
        ]

    return offer


def _words(option: Option, scope: str | None) -> Words:
    source = SOURCES.get(option.parameter) or SOURCES.get(option.metavar)
    if source is None:
        return dict.fromkeys(option.choices, "")
    try:
        return source(Session(discover(Path.cwd()), Path.cwd(), "completion", scope=scope))
    except (KyroError, OSError):  # The command itself will say what is wrong.
        return {}


def _tasks(session: Session) -> Words:
    return {task["id"]: task["title"] for task in all_tasks(read_state(session))}


def _debt(session: Session) -> Words:
    return {item["id"]: item["title"] for item in read_state(session)["debt"]}


# By an option's parameter, else by its metavar.
SOURCES: dict[str, Callable[[Session], Words]] = {
    "task_id": _tasks,
    "debt_id": _debt,
    "TASK": _tasks,
    "SCOPE": lambda session: dict.fromkeys(session.workspace.scopes(), ""),
    "SETTING": lambda session: {name: declared.help for name, declared in SETTINGS.items()},
}
