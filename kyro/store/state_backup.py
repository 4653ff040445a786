"""Keep a backup of the state during `kyro run`, so that edits made without a Kyro command can be undone."""

import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, unquote

from kyro.domain.errors import KyroError
from kyro.store.locks import held_lock
from kyro.store.transaction import Transaction
from kyro.store.workspace import Workspace, read_if_any, read_quietly
from kyro.store.writing import put_in_place

# Written last and removed first, since some of the copies would read as "the other files never existed".
WHOLE = "whole"

Copies = dict[Path, bytes]


def run_folder(workspace: Workspace) -> Path:
    return workspace.personal / "run"


def _folder(workspace: Workspace) -> Path:
    return run_folder(workspace) / "custody"  # A run of Kyro 0.1 that was killed left its backup under this name.


def guarded_files(workspace: Workspace) -> list[Path]:
    return [
        workspace.home / "project.json",
        workspace.home / "policy.json",
        *workspace.home.glob("scopes/*/sprint.json"),
    ]


def is_held(workspace: Workspace) -> bool:
    return (_folder(workspace) / WHOLE).exists()


def busy() -> KyroError:
    return KyroError("CHECKPOINT_CONFLICT", "`kyro run` is at work here", "wait for it, or stop it with Ctrl-C")


@contextmanager
def only_run(workspace: Workspace, wait: float) -> Iterator[None]:
    """Hold the lock that allows one `kyro run` in a working tree at a time, since each run commits there."""
    with held_lock(workspace.prepare(run_folder(workspace) / "run.lock"), wait, busy()):
        yield


def is_running(workspace: Workspace) -> bool:
    try:
        with only_run(workspace, 0):
            return False
    except KyroError:
        return True


def keep(workspace: Workspace, copies: Copies) -> None:
    for path, content in copies.items():
        name = quote(path.relative_to(workspace.home).as_posix(), safe="")
        staged = workspace.prepare(run_folder(workspace) / "staged")
        # Compressed, so that a search and replace over the whole tree does not reach the copy too.
        staged.write_bytes(zlib.compress(content, 1))
        put_in_place(staged, workspace.prepare(_folder(workspace) / f"{name}.z"))
    workspace.prepare(_folder(workspace) / WHOLE).touch()


def take(workspace: Workspace, among: Iterable[Path] | None = None) -> None:
    paths = set(guarded_files(workspace))
    paths = paths if among is None else paths.intersection(among)
    keep(workspace, {path: content for path in paths if (content := read_if_any(path)) is not None})


def copies(workspace: Workspace) -> Copies:
    try:
        files = _folder(workspace).glob("*.z")
        return {workspace.home / unquote(file.stem): zlib.decompress(read_quietly(file)) for file in files}
    except zlib.error:
        folder = workspace.relative(_folder(workspace))
        remedy = f"look over the state with `git diff`, delete {folder}, and run again"
        raise KyroError(
            "INVALID_PROJECT_STATE", f"the run's copy of the state in {folder} is damaged", remedy
        ) from None


def restore(workspace: Workspace) -> list[str]:
    """Put back the state files that differ from the backup, and return a warning for each. Needs the writer lock."""
    if not is_held(workspace):
        return []
    held, putting_back, warnings = copies(workspace), Transaction(workspace, dry_run=False), []
    for path in sorted({*held, *guarded_files(workspace)}):
        if (found := read_if_any(path)) != held.get(path):
            putting_back.put_file(path, held.get(path))
            kept = f"; what it held is in {set_aside(workspace, path.name, found)}" if found is not None else ""
            warnings.append(f"{workspace.relative(path)} was changed without a verb, so that was discarded{kept}")
    putting_back.commit(today="")
    return warnings


def set_aside(workspace: Workspace, name: str, content: bytes) -> str:
    # What a worker left in a .json file need not be JSON.
    path = workspace.prepare(run_folder(workspace) / "discarded" / f"{time.time_ns()}-{name}.txt")
    path.write_bytes(content)
    return workspace.relative(path)


def release(workspace: Workspace) -> None:
    import shutil  # Every write loads this module, and only a run comes here.

    workspace.destination(_folder(workspace) / WHOLE).unlink(missing_ok=True)
    shutil.rmtree(_folder(workspace), ignore_errors=True)
