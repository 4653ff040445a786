"""Declare a verb's options, and check their values in the same way for the CLI, MCP, REST and the SDK."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from kyro.domain.errors import KyroError
from kyro.domain.evidence.grades import KINDS
from kyro.domain.model import Json
from kyro.domain.sprint.lenses import CALLED_FOR
from kyro.domain.text import listing


class UsageError(KyroError):
    pass


def words(text: str) -> str:
    """Return the text, but refuse it if it is blank, as it is when a shell variable is not set."""
    if not text.strip():
        raise ValueError("cannot be blank")
    return text


def whole_number(text: str) -> int:
    if not (text.strip().isdecimal() and len(text.strip()) < 10 and int(text)):
        raise ValueError(f"must be a whole number from 1, not {text!r}")
    return int(text)


class Option(NamedTuple):
    """One option of a verb. Without `flags` it is given by position, and without `help` it is hidden."""

    flags: tuple[str, ...]
    parameter: str
    help: str
    metavar: str = ""
    # Raises ValueError with the end of a sentence that begins with the option's name.
    convert: Callable[[str], Any] = words
    choices: Sequence[str] = ()
    required: bool = False
    is_list: bool = False
    is_switch: bool = False
    may_be_bare: bool = False
    # A program may give the JSON itself, where a command line names a file.
    takes_json: bool = False
    # It changes only how the answer is shown, so it never reaches the verb.
    is_for_a_terminal: bool = False

    @property
    def label(self) -> str:
        return self.flags[0] if self.flags else self.metavar

    @property
    def needs_a_value(self) -> bool:
        return not (self.is_switch or self.may_be_bare)

    @property
    def usage(self) -> str:
        is_optional = self.may_be_bare or not (self.flags or self.required)
        shown = f"[{self.metavar}]" if is_optional else self.metavar
        return f"{', '.join(self.flags)} {shown}".strip()

    @property
    def schema(self) -> Json:
        """Return the option's type as JSON Schema."""
        kind = "boolean" if self.is_switch else "integer" if self.convert is whole_number else "string"
        one = {"type": "object" if self.takes_json else kind} | ({"enum": list(self.choices)} if self.choices else {})
        return {"type": "array", "items": one} if self.is_list else one

    def check(self, given: Any) -> Any:
        """Validate a given value and convert it to what the verb takes, or raise ValueError."""
        if self.is_switch and not isinstance(given, bool):
            raise ValueError("must be true or false")
        if self.is_switch or (self.takes_json and isinstance(given, dict)):
            return given
        if self.is_list and not isinstance(given, list | tuple):
            raise ValueError("must be a list")
        return [self._check_one(item) for item in given] if self.is_list else self._check_one(given)

    def _check_one(self, given: Any) -> Any:
        if isinstance(given, bool) or not isinstance(given, str | int | float):
            raise ValueError("must be an object or a file's path" if self.takes_json else "must be text or a number")
        converted = self.convert(str(given))
        if self.choices and converted not in self.choices:
            raise ValueError(f"must be one of {listing(self.choices, 20)}")
        return converted


def checked(options: dict[str, Option], arguments: Json, remedy: str) -> Json:
    """Validate the arguments against the options, and return their values under the verb's parameter names."""
    given, result = {name: value for name, value in arguments.items() if value is not None}, {}
    problems = [f"{name} is unknown; there are: {listing(options, 30)}" for name in given if name not in options]
    for name, option in options.items():
        try:
            if name in given:
                result[option.parameter] = option.check(given[name])
            if option.required and result.get(option.parameter) in (None, []):
                raise ValueError("is missing")
        except ValueError as error:
            problems.append(f"{name} {error}")
    if problems:
        raise UsageError("INVALID_INPUT", "; ".join(problems), remedy)
    return result


def argument(parameter: str, metavar: str, help: str, *, optional: bool = False, **traits: Any) -> Option:
    return Option((), parameter, help, metavar, required=not optional, **{"convert": str, **traits})


def value(flags: str, help: str, parameter: str = "", metavar: str = "TEXT", **traits: Any) -> Option:
    """A flag that takes one value. Its parameter is by default named after it."""
    names = tuple(flags.split())
    return Option(names, parameter or names[0].lstrip("-").replace("-", "_"), help, metavar, **traits)


def remark(flags: str, help: str) -> Option:
    """A flag for optional prose, where blank means none."""
    return value(flags, help, convert=str.strip)


def values(flags: str, help: str, parameter: str, metavar: str = "TEXT", **traits: Any) -> Option:
    return value(flags, f"{help} (repeatable)", parameter, metavar, is_list=True, **traits)


def number(flags: str, help: str, parameter: str = "", metavar: str = "N", **traits: Any) -> Option:
    return value(flags, help, parameter, metavar, convert=whole_number, **traits)


def choice(flags: str, choices: Sequence[str], help: str, parameter: str = "", **traits: Any) -> Option:
    return value(flags, help, parameter, "|".join(choices), convert=str.lower, choices=choices, **traits)


def switch(flags: str, help: str, parameter: str = "", **traits: Any) -> Option:
    return value(flags, help, parameter, "", is_switch=True, **traits)


def format_option(formats: Iterable[str]) -> Option:
    choices = ("text", *formats, "json")
    return choice("--format", choices, "default: text; json is the same as --json", is_for_a_terminal=True)


def ignored(flags: str) -> Option:
    """A switch that scripts written for the TypeScript Kyro pass, and that changes nothing here."""
    return switch(flags, "", is_for_a_terminal=True)


TASK = argument("task_id", "TASK", "the task's id")
SCOPE = argument("name", "SCOPE", "default: the active scope", optional=True)
SOURCE = value("--from", "a JSON file, or - for standard input", "source", "FILE", takes_json=True)
KIND = choice("--kind", KINDS, "a feature or fix needs a test that fails without it")
RISK = choice("--risk", ("low", "medium", "high"), "low passes on its checks alone; the default is medium")
CONCERN = values(
    "--concern",
    "why it is high-risk, which chooses the lenses of its review",
    "concerns",
    "|".join(CALLED_FOR),
    convert=str.lower,
    choices=tuple(CALLED_FOR),
)
WATCH = switch("--watch -w", "keep showing it as it changes, until Ctrl-C", is_for_a_terminal=True)
RERUN = switch("--rerun", "run a test suite even if it has passed on these very files")
TIMEOUT = number("--timeout", "time limit for each check (default: the check's own, else 600)", metavar="SECONDS")
DIGEST = value("--digest", "apply what the preview with this digest showed", metavar="DIGEST")
OVERRIDE = values("--override", "go past a gate that blocks, and record why", "overrides", "GATE::REASON")
SCOPE_FLAG = value("--scope --kyro-scope", "the scope to act on (default: the active one)", metavar="SCOPE")
BY = value("--by", "who is acting (default: $KYRO_ACTOR, or the setting actor)", "actor", "NAME", convert=str)
COMMON = [
    SCOPE_FLAG,
    switch("--json", "print one JSON object", is_for_a_terminal=True),
    switch("--verbose -v", "log each step to standard error", is_for_a_terminal=True),
]
WRITING = [
    switch("--dry-run", "do everything but write"),
    switch("--yes -y --confirm", "confirm without being asked"),
    BY,
    value("--reason", "why, for the trace", "trace_reason"),
]
