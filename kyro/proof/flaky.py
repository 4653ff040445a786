"""Remember the tests that have both passed and failed on the same files. A test is forgotten once it is edited."""

import json
from collections.abc import Collection
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from kyro.domain.errors import KyroError
from kyro.proof.baseline import DAMAGE
from kyro.proof.languages.language import Unreadable
from kyro.proof.languages.outline import Outline
from kyro.proof.languages.registry import language_of
from kyro.store.workspace import Workspace, read_quietly


def known(workspace: Workspace) -> list[str]:
    with suppress(*DAMAGE):
        stored = dict(json.loads(read_quietly(_file(workspace))))
        now = _digests(workspace.root, stored)
        return [name for name in stored if stored[name] == now[name]]
    return []


def remember(workspace: Workspace, names: Collection[str]) -> None:
    if names and workspace.exists:
        with suppress(OSError, KyroError):
            tests = _digests(workspace.root, [*known(workspace), *names])
            workspace.prepare(_file(workspace)).write_text(json.dumps(tests), encoding="utf-8")


def _file(workspace: Workspace) -> Path:
    return workspace.personal / "flaky.json"


def _digests(root: Path, names: Collection[str]) -> dict[str, str | None]:
    outline_of = cache(partial(_outline, root))
    outlines = {name: outline_of(name.partition("::")[0]) for name in names}
    return {name: outline and outline.digest_of(name) for name, outline in outlines.items()}


def _outline(root: Path, path: str) -> Outline | None:
    language = language_of(path)
    with suppress(Unreadable):
        return language and language.outline(read_quietly(root / path))
    return None
