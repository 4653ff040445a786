"""Questions put to git. Outside a repository, or without git, each has an empty answer. None touches the index."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import PIPE, Popen

from kyro.log import milliseconds_since, note

NEW_FILES = ("ls-files", "-z", "--others", "--exclude-standard")


@contextmanager
def asking(root: Path, *arguments: str, given: bytes = b"") -> Iterator[Callable[[], bytes | None]]:
    """git starts at once, so that the caller can do other work before it waits for the `output`."""
    command = ["git", "--no-optional-locks", "--literal-pathspecs", "-c", "diff.autoRefreshIndex=false", *arguments]
    started = time.monotonic()
    try:
        process = Popen(command, cwd=root, stdin=PIPE, stdout=PIPE, stderr=PIPE)
    except (FileNotFoundError, NotADirectoryError):
        process = None
    if process is None:
        note("git is not installed")
        yield lambda: None
        return

    def answer() -> bytes | None:
        printed, errors = process.communicate(given)
        complaint = errors.decode(errors="replace").strip() or None
        note("git", args=" ".join(arguments), exit=process.returncode, ms=milliseconds_since(started), stderr=complaint)
        return printed if process.returncode == 0 else None

    with process:
        try:
            yield answer
        finally:
            process.kill()


def output(root: Path, *arguments: str, given: bytes = b"") -> bytes | None:
    """What git printed, or None if it failed."""
    with asking(root, *arguments, given=given) as answer:
        return answer()


def line(root: Path, *arguments: str) -> str | None:
    return (output(root, *arguments) or b"").decode(errors="replace").strip() or None


def names(root: Path, *arguments: str) -> list[str]:
    return names_in(output(root, *arguments))


def names_in(printed: bytes | None) -> list[str]:
    return list(filter(None, os.fsdecode(printed or b"").split("\0")))


def as_input(paths: Iterable[str]) -> bytes:
    """For a command that takes `-z --stdin`."""
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def is_repository(root: Path) -> bool:
    return line(root, "rev-parse", "--is-inside-work-tree") == "true"


def commit_id(root: Path, revision: str = "HEAD") -> str | None:
    return line(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")


def branch(root: Path) -> str | None:
    return line(root, "symbolic-ref", "--quiet", "--short", "HEAD")


def author(root: Path) -> dict[str, str]:
    return {key: value for key in ("name", "email") if (value := line(root, "config", f"user.{key}"))}


def staged(root: Path, *options: str) -> list[str]:
    return names(root, "diff", "-z", "--cached", "--name-only", "--no-renames", "--relative", *options)


def has_known(root: Path, path: str) -> bool:
    """Whether the path is in the index or was in any commit."""
    return bool(names(root, "ls-files", "-z", "--", path) or line(root, "rev-list", "-1", "HEAD", "--", path))


def files_under(root: Path, folder: str) -> list[str]:
    return names(root, *NEW_FILES, "--cached", "--", folder)
