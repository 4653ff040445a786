"""What Kyro needs to know about a host. Each file in `known/` describes one with these types."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from kyro.domain.diagnosis import Diagnosis
from kyro.domain.model import Json
from kyro.store.workspace import Workspace


class Prompt(NamedTuple):
    """A command or an agent, with its front matter as the sources write it for Claude Code."""

    name: str
    head: dict[str, str]
    body: str


class Entry(NamedTuple):
    """A value that Kyro sets in a JSON or TOML file of the user's. A different value that is already there stays."""

    file: str
    keys: tuple[str, ...]
    value: object
    # It is set only with `kyro init --mcp`.
    is_mcp: bool = False
    # Other names for the file. One that the user has is used instead.
    other_files: tuple[str, ...] = ()
    # What a file starts with if Kyro has to create it.
    new_file: Mapping[str, object] = {}


class Hooks(NamedTuple):
    """Kyro's hooks, by event, which join the user's own under the key `hooks` of this file."""

    file: str
    events: Json
    # Other keys that the file must have. They stay for as long as anything else is in it.
    required: Mapping[str, object] = {}


class Permissions(NamedTuple):
    """A list of the user's to which Kyro adds `rules`, given the verbs that a host may run without asking."""

    file: str
    keys: tuple[str, ...]
    rules: Callable[[list[str]], list[str]]


# From a prompt to the path and the text of its file.
Layout = Callable[[Prompt], tuple[str, str]]


class Host(NamedTuple):
    name: str
    title: str
    # How a person starts `forge` there.
    start: str
    # Paths that show that a project uses this host, and a variable that is set in the host's shell.
    signs: tuple[str, ...] = ()
    variable: str | None = None
    # Hosts whose files this one reads too.
    needs: tuple[str, ...] = ()
    command: Layout | None = None
    agent: Layout | None = None
    # Files that are wholly Kyro's, by path. Their names must begin as one of `places.INSTALLED` does.
    files: Mapping[str, str] = {}
    # A Markdown file of the user's that gets Kyro's block of instructions.
    instructions: str | None = None
    hooks: Hooks | None = None
    entries: tuple[Entry, ...] = ()
    permissions: Permissions | None = None
    # What `doctor` finds wrong in how the host is set up, beyond files that are stale.
    diagnose: Callable[[Workspace], Iterable[Diagnosis]] = lambda workspace: ()
