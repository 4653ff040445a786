"""Run the git commands that change a repository. They may start its hooks, so they get the user's own environment."""

import subprocess
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from kyro.proof import git
from kyro.proof.process import OWN_GROUP

PATHS_ON_INPUT = ("--pathspec-from-file=-", "--pathspec-file-nul")


def run_git(root: Path, *arguments: str, given: bytes = b"", variables: Mapping[str, str] = {}) -> str:
    # In a session of its own and with its input in a file, so that git finishes whatever stops Kyro.
    # Not through GitPython, which would run the repository's hooks in the C locale.
    with tempfile.TemporaryFile() as source:
        source.write(given)
        source.seek(0)
        done = subprocess.run(
            ["git", *arguments],
            cwd=root,
            stdin=source,
            capture_output=True,
            env=git.environment() | dict(variables),
            start_new_session=True,
            creationflags=OWN_GROUP,
        )
    if done.returncode:
        raise git.failed(arguments[0], done.stdout + done.stderr)
    return done.stdout.decode(errors="replace").strip()


def head(root: Path) -> str:
    return run_git(root, "rev-parse", "HEAD")


def as_pathspecs(paths: Iterable[str]) -> bytes:
    """Mark each path as literal. Hooks would inherit `--literal-pathspecs`, and their own patterns would then fail."""
    return git.as_input(f":(literal){path}" for path in paths)


def stage(root: Path, files: Iterable[str], variables: Mapping[str, str] = {}) -> None:
    options = ("--add", "--remove", "--replace", "-z", "--stdin")
    run_git(root, "update-index", *options, given=git.as_input(without_folders(root, files)), variables=variables)


def unstage(root: Path, files: Iterable[str]) -> None:
    if given := as_pathspecs(files):
        run_git(root, "reset", "--quiet", *PATHS_ON_INPUT, given=given)


def without_folders(root: Path, files: Iterable[str]) -> list[str]:
    """git refuses the name of a file that became a folder. Staging what is in the folder replaces the file."""

    def is_folder(path: Path) -> bool:
        return path.is_dir() and not path.is_symlink() and not git.is_top(path)

    return [name for name in files if not is_folder(root / name)]
