"""Where a `Kyro` acts and as whom, and its one way to reach a verb."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from kyro.app.calling import call
from kyro.app.session import Answer
from kyro.commands import find
from kyro.domain.errors import KyroError
from kyro.domain.model import Json
from kyro.sdk._errors import InvalidInputError, classified

StrPath = str | os.PathLike[str]
# A `str` is a sequence of strings too, and a type checker would let it through.
Texts = list[str] | tuple[str, ...]
Document = Mapping[str, Any] | StrPath


class Caller:
    def __init__(
        self,
        path: StrPath = ".",
        *,
        scope: str | None = None,
        actor: str | None = None,
        dry_run: bool = False,
        on_progress: Callable[[str], None] | None = None,
    ) -> None:
        """`path` is any folder of the project; relative paths in other arguments start there.

        `scope` defaults to the active one, and `actor` to $KYRO_ACTOR. With `dry_run`, writes only preview.
        `on_progress` gets the lines that the CLI shows while it works, such as each check before it runs.
        """
        self._path = Path(path).resolve()
        if not self._path.is_dir():
            raise InvalidInputError("INVALID_INPUT", f"{self._path} is not a folder", "give a folder of the project")
        self._scope, self._actor, self._dry_run = scope, actor, dry_run
        self._show = on_progress or (lambda line: None)

    def __repr__(self) -> str:
        return f"Kyro({str(self._path)!r}, scope={self._scope!r})"

    def _read(self, verb: str, **arguments: object) -> Any:
        return self._call(verb, arguments).data

    def _write(self, verb: str, **arguments: object) -> Any:
        answer = self._call(verb, {"actor": self._actor, "dry_run": self._dry_run, **arguments})
        return {**answer.data, "phase": answer.phase}

    def _call(self, verb: str, arguments: Json) -> Answer:
        try:
            answer = call(find(verb), self._path, {"scope": self._scope, **arguments}, surface="sdk", show=self._show)
        except KyroError as error:
            raise classified(error) from error.__cause__
        if answer.failure:
            raise classified(answer.failure, answer.data)
        return answer

    def _source(self, document: Document) -> object:
        """A path is made absolute, so that `-` is a file and never standard input. The verb refuses anything else."""
        if isinstance(document, Mapping):
            return dict(document)
        return str(self._path / document) if isinstance(document, str | os.PathLike) else document


def path_text(path: object) -> object:
    """Anything but a path is left for the verb to take or refuse."""
    return os.fspath(path) if isinstance(path, os.PathLike) else path


def file_names(files: Sequence[StrPath]) -> object:
    """Anything but a list or a tuple is left for the verb to refuse."""
    return [path_text(file) for file in files] if isinstance(files, list | tuple) else files
