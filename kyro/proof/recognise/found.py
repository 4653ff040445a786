"""The record for a command that was found, and helpers that the modules for all ecosystems share."""

import re
import shlex
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple


class Found(NamedTuple):
    """A `test` or `lint` command, to be run in `folder`."""

    kind: str
    run: str
    folder: Path
    # The folders and files outside its own that it depends on. A `*` in a file's name is a wildcard.
    needs: Sequence[Path] = ()
    # The folders inside its own that have a check of their own.
    leaves_out: Sequence[Path] = ()
    # The tool that it needs and that is not installed.
    lacks: str | None = None


def quoted(word: str) -> str:
    if sys.platform == "win32":
        return word if re.fullmatch(r"[\w./\\:@+=-]+", word) else '"' + word.replace('"', '""') + '"'
    return shlex.quote(word)


def quoted_path(path: str) -> str:
    return quoted(f"./{path}" if path.startswith("-") else path)


def reached(start: Path, uses: Callable[[Path], Iterable[Path]]) -> list[Path]:
    """Return the packages that `start` uses, directly or through others."""
    seen = [start]
    for folder in seen:
        seen += sorted(set(uses(folder)) - set(seen))
    return sorted(seen[1:])
