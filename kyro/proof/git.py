"""Run git to read facts about a repository, so that the user's settings and variables do not affect the answers.

Outside a repository, or where git is not installed, every answer is empty. Any other failure is `GIT_FAILED`.
"""

import os
import shutil
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from subprocess import PIPE, Popen
from typing import cast

from kyro.domain.errors import KyroError
from kyro.log import milliseconds_since, note
from kyro.store.repository import is_top_of_repository

NEW_FILES = ("ls-files", "-z", "--others", "--exclude-standard")
OPTIONS = (
    *("--no-optional-locks", "--literal-pathspecs", "-c", "diff.autoRefreshIndex=false"),
    *("-c", "log.showSignature=false", "-c", "log.follow=false", "-c", "core.safecrlf=false", "-c", "color.ui=false"),
)
# A git hook inherits the first of these. Each would point git at another repository, or change how it reads a path.
NOT_INHERITED = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE"),
    *("GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_DIFF_OPTS"),
)
# The exit status with which git answers a question with "no" or "none".
NO = 1
# A command line on Windows holds 32,767 characters.
MOST_PATHS_NAMED = 100

Variables = Mapping[str, str]
NONE: Variables = {}
_environment_lock = threading.Lock()


def failed(command: str, said: bytes) -> KyroError:
    text = said.decode(errors="replace").strip()[-2000:]
    return KyroError("GIT_FAILED", f"git {command} failed:\n{text}", "mend what git reports, then run this again")


def environment() -> dict[str, str]:
    with _environment_lock:
        return {name: value for name, value in os.environ.items() if name not in NOT_INHERITED}


@contextmanager
def started(root: Path, *arguments: str, variables: Variables = NONE) -> Iterator[Popen[bytes]]:
    """Start git and yield its process, for a caller that writes to it and reads from it."""
    # GitPython can add to the environment but not take from it, so the variables are out while it starts git.
    with _environment_lock:
        hidden = {name: os.environ.pop(name) for name in NOT_INHERITED if name in os.environ}
        try:
            from git import Git

            command = ["git", "-C", str(root), *OPTIONS, *arguments]
            handle = Git(root).execute(command, istream=PIPE, as_process=True, env=variables)
        finally:
            os.environ.update(hidden)
    with cast(Popen[bytes], handle.proc) as process:
        try:
            yield process
        finally:
            process.kill()


def _ask(root: Path, arguments: tuple[str, ...], given: bytes, variables: Variables) -> tuple[int, bytes, bytes]:
    if not is_installed():
        note("git is not installed")
        return NO, b"", b""
    began = time.monotonic()
    with started(root, *arguments, variables=variables) as process:
        printed, errors = process.communicate(given)
    complaint = errors.decode(errors="replace").strip() or None
    note("git", args=" ".join(arguments), exit=process.returncode, ms=milliseconds_since(began), stderr=complaint)
    return process.returncode, printed, errors


def output(root: Path, *arguments: str, given: bytes = b"", variables: Variables = NONE) -> bytes | None:
    """Run git and return its output, or None if it exits with 1 or there is no repository. Other failures raise."""
    status, printed, errors = _ask(root, arguments, given, variables)
    # git says the same of a repository whose HEAD is damaged, and of a worktree whose repository is gone.
    if status in (0, NO) or (b"not a git repository" in errors.lower() and not is_top_of_repository(root)):
        return None if status else printed
    raise failed(next((word for word in arguments if not word.startswith("-")), ""), errors)


def attempt(root: Path, *arguments: str, variables: Variables = NONE) -> bytes | None:
    """Run git and return its output, or None if it fails in any way."""
    status, printed, _ = _ask(root, arguments, b"", variables)
    return None if status else printed


def line(root: Path, *arguments: str) -> str | None:
    return os.fsdecode(output(root, *arguments) or b"").strip() or None


def names(root: Path, *arguments: str, given: bytes = b"", variables: Variables = NONE) -> list[str]:
    return list(
        filter(None, os.fsdecode(output(root, *arguments, given=given, variables=variables) or b"").split("\0"))
    )


def as_input(paths: Iterable[str]) -> bytes:
    """Encode paths as the input of a git command that takes `-z --stdin`."""
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def is_installed() -> bool:
    return shutil.which("git") is not None


def is_repository(root: Path) -> bool:
    return line(root, "rev-parse", "--is-inside-work-tree") == "true"


def commit_id(root: Path, revision: str = "HEAD") -> str | None:
    return line(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")


def merge_base(root: Path, first: str, second: str) -> str | None:
    return line(root, "merge-base", first, second)


def branch(root: Path) -> str | None:
    return line(root, "symbolic-ref", "--quiet", "--short", "HEAD")


def author(root: Path) -> dict[str, str]:
    return {key: value for key in ("name", "email") if (value := line(root, "config", f"user.{key}"))}


def keeps_modes(root: Path) -> bool:
    """Return whether git tracks the executable bit here. It does not where the file system has none, as on Windows."""
    return line(root, "config", "--type=bool", "core.fileMode") != "false"


def index_being_committed() -> Variables:
    """Return the variable that points git at the index being committed. `git commit -a` uses a temporary one."""
    index = os.environ.get("GIT_INDEX_FILE")
    return {"GIT_INDEX_FILE": index} if index else {}


def differing_from(root: Path, commit: str, *options: str) -> list[str]:
    """List the working files that differ from the commit's. Given a folder as well, git would take quadratic time."""
    return names(root, "diff", "-z", "--name-only", "--no-renames", "--relative", *options, commit, "--")


def staged(root: Path, *options: str, variables: Variables = NONE) -> list[str]:
    return names(
        root, "diff", "-z", "--cached", "--name-only", "--no-renames", "--relative", *options, variables=variables
    )


def holder(root: Path, path: str) -> tuple[Path, str]:
    """Return the innermost repository that contains the path, and the path relative to it."""
    for folder in Path(path).parents[:-1]:
        if is_top_of_repository(root / folder):
            return root / folder, Path(path).relative_to(folder).as_posix()
    return root, path


def by_holder(root: Path, paths: Iterable[str]) -> dict[Path, list[str]]:
    grouped: dict[Path, list[str]] = {}
    for path in paths:
        repository, name = holder(root, path)
        grouped.setdefault(repository, []).append(name)
    return grouped


def tracked(root: Path, paths: Iterable[str]) -> dict[str, tuple[str, str]]:
    """Return the mode and content id of each of these files that git tracks."""
    found, wanted = {}, set(paths)
    for repository, inside in by_holder(root, sorted(wanted)).items():
        named = inside if len(inside) <= MOST_PATHS_NAMED else []
        prefix = repository.relative_to(root).as_posix() + "/"
        for row in names(repository, "ls-files", "-z", "--stage", "--", *named):
            about, name = row.split("\t", 1)
            if (path := prefix.removeprefix("./") + name) in wanted:
                mode, blob, _ = about.split()
                found[path] = mode, blob
    return found


def ignored(root: Path, paths: Iterable[str]) -> list[str]:
    """Return the paths that match an ignore rule, tracked or not."""
    # `./` keeps a name that begins with a colon from being read as a pattern.
    given = as_input(f"./{path}" for path in paths)
    asked = ("--no-literal-pathspecs", "check-ignore", "--no-index", "-z", "--stdin")
    return [name.removeprefix("./") for name in names(root, *asked, given=given)] if given else []


def has_known(root: Path, path: str) -> bool:
    """Whether the path is in the index or was in any commit."""
    repository, name = holder(root, path)
    in_index = names(repository, "ls-files", "-z", "--", name)
    return bool(in_index or line(repository, "rev-list", "-1", "--ignore-missing", "HEAD", "--", name))


def files_under(root: Path, folder: str) -> list[str]:
    """List the files in a folder that git tracks or would track, including those of nested repositories."""
    repository, _ = holder(root, f"{folder}/any")
    inside = repository.relative_to(root)
    listed = names(repository, *NEW_FILES, "--cached", "--", Path(folder).relative_to(inside).as_posix())
    prefix = "".join(f"{part}/" for part in inside.parts)
    paths = [prefix + name.removesuffix("/") for name in listed]
    return [name for path in paths for name in (files_under(root, path) if is_top(f"{root}/{path}") else [path])]


def is_top(folder: Path | str) -> bool:
    """Return whether the folder is the top of a git repository."""
    return os.path.lexists(f"{folder}/.git") and not Path(folder).is_symlink()
