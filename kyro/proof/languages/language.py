"""What the experiment asks about a source file. Each question raises `Unreadable` if the file does not parse."""

from collections.abc import Callable, Collection
from typing import NamedTuple


class Unreadable(Exception):
    pass


class Outline(NamedTuple):
    """A test file in parts that can be compared. Comments and layout do not count.

    `parts` has each named definition, a test by the name that its runner gives it, together with all that it uses
    from the file. `loose` is what can affect tests that do not mention it, such as hooks and statements at the top.
    """

    parts: dict[str, str]
    loose: list[str]
    without_assertion: Collection[str] = ()


class Language(NamedTuple):
    suffixes: tuple[str, ...]
    outline: Callable[[bytes], Outline]
    # Each function by its name, in a form that ignores that name, comments and layout. The name "" has the whole file.
    functions: Callable[[bytes], dict[str, str]]
    # The source with these functions made to return at once.
    emptied: Callable[[bytes, Collection[str]], bytes]
    # The first source, with these functions' bodies taken from the second.
    with_bodies_of: Callable[[bytes, bytes, Collection[str]], bytes]
    # The first source, with the tests that lie inside it, such as doctests, taken from the second.
    with_tests_of: Callable[[bytes, bytes], bytes]
    # The source, made to load even where something that it imports is missing.
    with_optional_imports: Callable[[bytes], bytes] = lambda source: source
