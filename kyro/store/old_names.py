"""Clearing away files that an earlier Kyro named .json although they are not JSON, which formatters fail on."""

from contextlib import suppress

from kyro.domain.errors import KyroError
from kyro.store.workspace import Workspace


def clear(workspace: Workspace) -> None:
    """Delete or rename the old files. Call this only once the cache folder is known not to be a link."""
    for name in ("summaries.json", "changes.json"):
        with suppress(OSError):
            (workspace.cache / name).unlink()
    if (stamps := workspace.cache / "validated").is_dir():
        import shutil

        shutil.rmtree(stamps, ignore_errors=True)
    # These may hold the only copy of someone's edit, so they are kept.
    with suppress(OSError, KyroError):
        for path in workspace.destination(workspace.personal / "run" / "discarded").glob("*.json"):
            path.rename(f"{path}.txt")
