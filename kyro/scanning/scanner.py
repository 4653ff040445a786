"""The `Scanner` type. It has its own module because hooks import `scan.py`, and `typing` is too slow for them."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from kyro.scanning.scan import Hit


class Scanner(NamedTuple):
    """A named scanner. `scan` gets a file's path from the workspace root, and its lines, each with its number."""

    name: str
    scan: Callable[[str, list[tuple[int, str]]], Iterable[Hit]]
