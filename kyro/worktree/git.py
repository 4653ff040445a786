"""Questions put to git. Outside a repository, or without git, each has an empty answer. None touches the index."""

import os
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from kyro.log import milliseconds_since, note

DIFF = ("diff", "-z", "--no-renames", "--relative", "--no-ext-diff", "--no-textconv")
NEW_FILES = ("ls-files", "-z", "--others", "--exclude-standard")
NO_CONTENT_ID = "0" * 40
# git tries every name on every file, and a command line on Windows holds 32,767 characters.
MOST_PATHS_NAMED = 100


def output(root: Path, *arguments: str) -> bytes | None:
    """What git printed, or None if it failed."""
    command = ["git", "--no-optional-locks", "--literal-pathspecs", "-c", "diff.autoRefreshIndex=false", *arguments]
    started = time.monotonic()
    try:
        finished = subprocess.run(command, cwd=root, stdin=subprocess.DEVNULL, capture_output=True)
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


def is_repository(root: Path) -> bool:
    return line(root, "rev-parse", "--is-inside-work-tree") == "true"


def commit_id(root: Path, revision: str = "HEAD") -> str | None:
    return line(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")


def branch(root: Path) -> str | None:
    return line(root, "symbolic-ref", "--quiet", "--short", "HEAD")


def author(root: Path) -> dict[str, str]:
    return {key: value for key in ("name", "email") if (value := line(root, "config", f"user.{key}"))}


def changed_since(root: Path, commit: str | None, *pathspecs: str) -> list[str]:
    """Files that differ from the commit by more than line endings, and new files that git does not ignore."""
    return really_changed(root, commit, seem_changed(root, commit, *pathspecs), *pathspecs)


def seem_changed(root: Path, commit: str | None, *pathspecs: str) -> dict[str, str]:
    """What git can tell without reading a file, each with its row of `diff --raw`. An untracked file's is empty."""
    if commit is None:
        return dict.fromkeys(matching(root, pathspecs, *NEW_FILES, "--cached"), "")
    listed = matching(root, pathspecs, *DIFF, "--raw", "--no-abbrev", commit)
    return dict(zip(listed[1::2], listed[::2], strict=True)) | dict.fromkeys(matching(root, pathspecs, *NEW_FILES), "")


def names_content(row: str) -> bool:
    """Before its status letter a row has the id of the file's content, or zeros if the index does not hold that."""
    return bool(row) and not row.endswith(NO_CONTENT_ID, 0, -2)


def really_changed(root: Path, commit: str | None, rows: Mapping[str, str], *pathspecs: str) -> list[str]:
    """Only a file that looks modified has to be read, which is most of git's time."""
    modified = [path for path, row in rows.items() if row.endswith("M")]
    if commit is None or not modified:
        return list(rows)
    where = [f":(literal){path}" for path in modified] if len(modified) <= MOST_PATHS_NAMED else pathspecs
    counted = matching(root, where, *DIFF, "--numstat", "--ignore-cr-at-eol", "--diff-filter=M", commit)
    same = set(modified).difference(row.split("\t", 2)[2] for row in counted)
    return [path for path in rows if path not in same]


def matching(root: Path, pathspecs: Sequence[str], *arguments: str) -> list[str]:
    return names(root, "--no-literal-pathspecs", *arguments, "--", *pathspecs)


def has_known(root: Path, path: str) -> bool:
    """Whether the path is in the index or was in any commit."""
    return bool(names(root, "ls-files", "-z", "--", path) or line(root, "rev-list", "-1", "HEAD", "--", path))


def files_under(root: Path, folder: str) -> list[str]:
    return names(root, *NEW_FILES, "--cached", "--", folder)
