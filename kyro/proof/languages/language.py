"""The operations that the experiment needs on a source file. One may raise `Unreadable` if it does not parse."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from kyro.proof.languages.outline import Outline


class Unreadable(Exception):
    pass


class Language(NamedTuple):
    outline: Callable[[bytes], Outline]
    # Each function by its name, in a form that ignores that name, comments and layout. The name "" has all the code.
    functions: Callable[[bytes], dict[str, str]]
    # The source with these functions made to return at once.
    emptied: Callable[[bytes, Collection[str]], bytes]
    # The first source, with these functions' bodies taken from the second.
    with_bodies_of: Callable[[bytes, bytes, Collection[str]], bytes]
    # The first source, with the tests that lie inside it, such as doctests, taken from the second.
    with_tests_of: Callable[[bytes, bytes], bytes] = lambda source, other: source
    # The functions that cannot return at once, because Kyro knows no value for them to return.
    never_emptied: Callable[[bytes], Collection[str]] = lambda source: ()
    # The source, made to load even where something that it imports is missing.
    with_optional_imports: Callable[[bytes], bytes] = lambda source: source
    # Whether one missing name keeps every test around it from running.
    is_compiled: bool = False
