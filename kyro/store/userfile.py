"""The user's config.toml, which holds settings for every project."""

import os
from collections.abc import Callable
from pathlib import Path

from kyro.domain.errors import KyroError, invalid
from kyro.domain.model import Json
from kyro.domain.nested import leaves
from kyro.log import note
from kyro.store import user_folders

MAX_BYTES = 2**20


def path() -> Path:
    return user_folders.config() / "config.toml"


def read() -> Json:
    if not (text := _text()):
        return {}
    import tomllib

    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise _damaged(f"is not valid TOML: {error}") from None


def _text() -> str:
    if not os.path.lexists(path()):
        return ""
    try:
        if path().stat().st_size > MAX_BYTES:
            raise _damaged(f"is larger than {MAX_BYTES >> 20} MB")
        return path().read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise invalid(f"{path()} is not UTF-8", "save the file as UTF-8") from None
    except OSError as error:
        raise _damaged(f"cannot be read: {error.strerror}") from None


def _damaged(problem: str) -> KyroError:
    return invalid(f"{path()} {problem}", "correct the file, or remove it")


def edit(change: Callable[[Json], object], *, dry_run: bool) -> bool:
    """Apply a change to config.toml, keeping comments and layout, and return whether the file changed."""
    from kyro.store.locks import held_lock
    from kyro.store.writing import put_in_place, write_synced

    if dry_run:
        return _edited(change) != _text()
    # People link this file to a repository of dotfiles, and the link must survive.
    target = path().resolve()
    path().parent.mkdir(parents=True, exist_ok=True)
    with held_lock(path().with_suffix(".lock")):
        if (text := _edited(change)) == _text():
            return False
        staged = target.with_suffix(".staged")
        staged.touch()
        staged.chmod(target.stat().st_mode if target.exists() else 0o600)
        write_synced(staged, text.encode())
        put_in_place(staged, target)
    note("wrote", path=target)
    return True


def _edited(change: Callable[[Json], object]) -> str:
    import tomllib

    import tomlkit

    expected, document = read(), tomlkit.parse(_text())
    change(expected)
    change(document)
    text = document.as_string()
    # tomlkit can misplace a key among dotted keys and split tables, and that must not pass for a saved value.
    if _values(tomllib.loads(text)) != _values(expected):
        raise invalid(f"this change cannot be made in the layout of {path()}", "make it in an editor")
    return text


def _values(document: Json) -> dict[str, str]:
    return {name: repr(table[key]) for name, table, key in leaves(document)}
