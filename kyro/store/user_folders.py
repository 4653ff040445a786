"""Kyro's folders in the user's home. They are platformdirs' folders, but importing it would slow a read by a tenth.

For an account without a home, as containers have, the path is relative.
"""

import os
import sys
from pathlib import Path


def config() -> Path:
    if sys.platform == "win32":
        return _kyro_in(os.environ.get("APPDATA") or "~/AppData/Roaming")
    return _xdg("XDG_CONFIG_HOME", "~/Library/Application Support" if sys.platform == "darwin" else "~/.config")


def cache() -> Path:
    if sys.platform == "win32":
        return _kyro_in(os.environ.get("LOCALAPPDATA") or "~/AppData/Local") / "Cache"
    return _xdg("XDG_CACHE_HOME", "~/Library/Caches" if sys.platform == "darwin" else "~/.cache")


def make_cache() -> None:
    """Create the user's cache folder with a .gitignore, since CI jobs often put it inside the repository."""
    cache().mkdir(parents=True, exist_ok=True)
    (cache() / ".gitignore").write_bytes(b"*\n")


def _xdg(variable: str, default: str) -> Path:
    folder = os.environ.get(variable, "")
    return _kyro_in(folder if Path(folder).is_absolute() else default)


def _kyro_in(folder: str) -> Path:
    return Path(os.path.expanduser(folder), "kyro")  # noqa: PTH111 (Path.expanduser raises without a home)
