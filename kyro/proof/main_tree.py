"""Let a worktree of `kyro run` load its own code where an editable install points at the main tree."""

from pathlib import Path

from kyro.store.workspace import read_quietly

WORKTREE_PREFIX = "kyro-task-"


def record(worktree: Path, main: Path) -> None:
    _file(worktree).write_text(str(main), encoding="utf-8")


def variables(folder: Path) -> dict[str, str]:
    """Return the variables that tell `probe/kyro_probe.py` of both trees, if the folder is in such a worktree."""
    top = next((path for path in (folder, *folder.parents) if path.name.startswith(WORKTREE_PREFIX)), None)
    main = read_quietly(_file(top)).decode() if top and (top / ".git").is_file() else None
    return {"_KYRO_MAIN_TREE": main, "_KYRO_WORKTREE": str(top)} if main else {}


def _file(worktree: Path) -> Path:
    """The record lies in the worktree's git folder, where cleaning the tree does not reach it."""
    git_folder = (worktree / ".git").read_text(encoding="utf-8").removeprefix("gitdir:").strip()
    return worktree / git_folder / "kyro-main-tree"
