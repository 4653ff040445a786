"""Questions put to git. Outside a repository, or without git, each has an empty answer. None touches the index."""

import os
import subprocess
import time
from collections.abc import Iterable
from pathlib import Path

from kyro.log import milliseconds_since, note

NEW_FILES = ("ls-files", "-z", "--others", "--exclude-standard")


def output(root: Path, *arguments: str, given: bytes = b"") -> bytes | None:
    """What git printed, or None if it failed."""
    command = ["git", "--no-optional-locks", "--literal-pathspecs", "-c", "diff.autoRefreshIndex=false", *arguments]
    started = time.monotonic()
    try:
        finished = subprocess.run(command, cwd=root, input=given, capture_output=True)
    except (FileNotFoundError, NotADirectoryError):
        note("git is not installed")
        return None
    complaint = finished.stderr.decode(errors="replace").strip() or None
    note("git", args=" ".join(arguments), exit=finished.returncode, ms=milliseconds_since(started), stderr=complaint)
    return finished.stdout if finished.returncode == 0 else None


def line(root: Path, *arguments: str) -> str | None:
    return (output(root, *arguments) or b"").decode(errors="replace").strip() or None


def names(root: Path, *arguments: str) -> list[str]:
    return [name for name in os.fsdecode(output(root, *arguments) or b"").split("\0") if name]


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
