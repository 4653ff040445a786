"""How a verb is declared. The parser, help, completion, MCP, REST, permissions and the hook all follow from this."""

from collections.abc import Callable, Collection, Mapping
from types import ModuleType
from typing import NamedTuple, TypeVar

from kyro.app.options import COMMON, WRITING, Option
from kyro.app.session import Answer
from kyro.domain.model import Json
from kyro.views.answers import change

Verb = TypeVar("Verb", bound=Callable[..., Answer])
View = Callable[[Json], str]


class Person(NamedTuple):
    """Says that a person must approve a verb, and why. With `when`, only if one of those parameters is given."""

    reason: str
    when: Collection[str] = ()


class Rest(NamedTuple):
    """A verb's REST parameters, separated by spaces. None may run a command, load a model or name a file to read."""

    parameters: str = ""
    defaults: Mapping[str, object] = {}


class Tool(NamedTuple):
    """An MCP tool. Verbs of one family may share one, which then takes an `action`.

    `arguments` are words: a parameter of the verb, or `name=parameter` where the tool names it otherwise.
    """

    name: str
    description: str
    arguments: str = ""
    defaults: Mapping[str, object] = {}
    previews_unless_confirmed: bool = False
    # Arguments that the schema gives as plain text. The description names their choices, and the verb checks them.
    as_text: tuple[str, ...] = ()


class Command(NamedTuple):
    name: str
    verb: Callable[..., Answer]
    options: tuple[Option, ...]
    view: View
    terminal_view: Callable[[Json], None] | None
    formats: Mapping[str, View]
    example: str
    writes: bool | Collection[str]
    runs_commands: bool
    pre_approved: bool
    person: Person | None
    rest: Rest | None
    tool: Tool | None

    @property
    def summary(self) -> str:
        return " ".join((self.verb.__doc__ or "").split("\n\n")[0].split())

    @property
    def all_options(self) -> list[Option]:
        """Return the verb's own options and the common ones. Its own flag wins over a common one of the same name."""
        own = {flag for option in self.options for flag in option.flags}
        shared = COMMON + (WRITING if self.writes else [])
        return [*self.options, *(option for option in shared if option.flags[0] not in own)]

    @property
    def parameters(self) -> dict[str, Option]:
        """The options that a program can give."""
        return {option.parameter: option for option in self.all_options if not option.is_for_a_terminal}

    def writes_with(self, given: Collection[str]) -> bool:
        return self.writes if isinstance(self.writes, bool) else any(name in given for name in self.writes)

    def needs_a_person_with(self, given: Collection[str]) -> str | None:
        person = self.person
        return person.reason if person and (not person.when or any(name in given for name in person.when)) else None


def command(
    name: str,
    *options: Option,
    view: View = change,
    terminal_view: Callable[[Json], None] | None = None,
    formats: Mapping[str, View] | None = None,
    example: str = "",
    writes: bool | Collection[str] = False,
    runs_commands: bool = False,
    pre_approved: bool = False,
    person: Person | None = None,
    rest: Rest | None = None,
    tool: Tool | None = None,
) -> Callable[[Verb], Verb]:
    """Declare a function as a verb. It gets a `Session` and the options by name, and its docstring is the help.

    `view` turns its answer into text, and `formats` are further views for `--format`. `writes` may list the parameters
    without which it only reads. A host runs a `pre_approved` verb without asking, so such a verb must neither run a
    command nor change which commands run.
    """

    def declare(verb: Verb) -> Verb:
        traits = (writes, runs_commands, pre_approved, person, rest, tool)
        declared = Command(name, verb, options, view, terminal_view, formats or {}, example, *traits)
        vars(verb).setdefault("declarations", []).insert(0, declared)
        return verb

    return declare


def declared_in(module: ModuleType) -> list[Command]:
    verbs = (value for value in vars(module).values() if callable(value) and value.__module__ == module.__name__)
    return [declared for verb in verbs for declared in getattr(verb, "declarations", ())]


OVERRIDING = Person("A person decides whether work goes past a gate that blocks it.", ["overrides"])
