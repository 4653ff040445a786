"""Git's side of a merge: the driver's registration, and the versions of a conflicted file."""

import shlex
import sys
from pathlib import Path

from kyro.proof import git

Versions = tuple[bytes | None, bytes | None, bytes | None]


def _driver_command() -> str:
    """Build the merge driver's command. It names Python by path, as PATH may differ, and falls back to a text merge."""
    python = shlex.quote(Path(sys.executable).as_posix())
    probe = f"{python} -P -c 'import kyro' 2>/dev/null"
    return f"if {probe}; then {python} -P -m kyro merge-driver %O %A %B %P; else git merge-file %A %O %B; fi"


def register_driver(root: Path) -> None:
    """Register Kyro's merge driver in this clone. Git never takes a driver from a repository's files."""
    if git.is_repository(root) and git.line(root, "config", "--local", "merge.kyro.driver") != _driver_command():
        git.attempt(root, "config", "--local", "merge.kyro.driver", _driver_command())


def has_driver(root: Path, sample: str) -> bool:
    """Whether git would hand the file `sample` to a Kyro that is still installed."""
    command = git.line(root, "config", "merge.kyro.driver") or ""
    is_gone = command.startswith("if ") and not Path(shlex.split(command)[1]).exists()
    return bool(command) and not is_gone and git.names(root, "check-attr", "-z", "merge", "--", sample)[-1:] == ["kyro"]


def unmerged(root: Path, folder: str) -> dict[str, Versions]:
    """Map each conflicted file under the folder to its base version, ours and theirs."""
    stages: dict[str, list[bytes | None]] = {}
    for row in git.names(root, "ls-files", "-z", "--unmerged", "--", folder):
        about, path = row.split("\t", 1)
        _, blob, stage = about.split()
        stages.setdefault(path, [None] * 3)[int(stage) - 1] = git.output(root, "cat-file", "blob", blob)
    return {path: (base, ours, theirs) for path, (base, ours, theirs) in stages.items()}
