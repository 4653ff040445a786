"""What a scanner is. It stands apart from the scan, because a hook cannot afford to import `typing`."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from kyro.scanning.scan import Hit


class Scanner(NamedTuple):
    """`scan` is given a file's path from the workspace root, and its lines, each with its number."""

    name: str
    scan: Callable[[str, list[tuple[int, str]]], Iterable[Hit]]
