"""What every importer is, and the one shape that they all read into."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

Status = Literal["pending", "in_progress", "done", "deferred", "cancelled"]
# Among a backlog's questions, this one is completed with the ids that the requirements get.
ASK_PRIORITIES = "Is each of these a must, a should or a could:"


class Group(NamedTuple):
    """Becomes a phase."""

    title: str
    objective: str = ""


class Item(NamedTuple):
    """A piece of work. Ids are the source's own, and may repeat or lead nowhere. No field is ever run."""

    id: str
    title: str
    status: Status = "pending"
    description: str = ""
    context: str = ""
    criteria: Sequence[str] = ()
    files: Sequence[str] = ()
    depends_on: Sequence[str] = ()
    parent: str = ""
    is_epic: bool = False
    group: Group = Group("Tasks")
    # The ids of the requirements whose scenarios it delivers. "R2-S3" is only the third scenario of R2.
    delivers: Sequence[str] = ()
    priority: str = ""
    labels: Sequence[str] = ()
    parallel: bool = False
    # The file that states it, relative to the backlog's path, where that is a folder.
    file: str = ""
    # Its parent does not wait for it.
    is_optional: bool = False


class Example(NamedTuple):
    """Becomes a scenario."""

    given: str
    when: str
    then: str


class Need(NamedTuple):
    """Becomes a requirement. The id is blank if the source gives none."""

    id: str
    statement: str
    priority: str = ""
    category: str = ""
    rationale: str = ""
    examples: Sequence[Example] = ()
    # The number of each example in the source, where that is not its place.
    numbers: Sequence[str] = ()
    # Its text with its label and without its subject, which Kyro's first release stored as the statement.
    as_written: str = ""


@dataclass
class Backlog:
    # Names the scope, and with `path` tells this backlog from others of its format.
    name: str
    path: Path
    title: str
    objective: str = ""
    items: list[Item] = field(default_factory=list)
    needs: list[Need] = field(default_factory=list)
    success_criteria: list[str] = field(default_factory=list)
    non_goals: list[str] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)
    # What was skipped or mended, a sentence each.
    notes: list[str] = field(default_factory=list)
    # People renumber a list that they edit by hand, so there the wording identifies a record better than its id.
    is_renumbered: bool = False
    # The items that the source's own tool counts as tasks, where that is not all of them.
    counted: list[Item] | None = None


class Importer(NamedTuple):
    """`read` refuses with a `KyroError` what it cannot read, or a path that could mean several backlogs."""

    name: str
    detect: Callable[[Path], bool]
    read: Callable[[Path], Backlog]
