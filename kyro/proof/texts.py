"""The text of changed files before and after, for gates, scans and reviewers."""

from collections.abc import Callable, Iterator
from difflib import SequenceMatcher, unified_diff
from functools import cached_property
from pathlib import Path

from kyro.proof.contents import Contents
from kyro.proof.edits import Edits

MAX_BYTES = 2 * 2**20


class ChangedFiles:
    """The old and new text of changed files, which gates get as `Changes`. `find` is called only when needed.

    `unedited` are further files to list, such as named ones outside git, whose earlier text is not known.
    """

    def __init__(
        self,
        root: Path,
        contents: Contents,
        find: Callable[[], Edits],
        unreviewed: Callable[[], list[str]] = list,
        unedited: tuple[str, ...] = (),
    ) -> None:
        self._root, self._contents, self._find, self._unreviewed = root, contents, find, unreviewed
        self._unedited = unedited

    @cached_property
    def edits(self) -> Edits:
        return self._find()

    @cached_property
    def paths(self) -> list[str]:
        return sorted({*self.edits, *self._unedited})

    @cached_property
    def unreviewed(self) -> list[str]:
        return self._unreviewed()

    def content(self, path: str) -> bytes:
        """Return the file's present bytes, which are empty if it is deleted, a link or very large."""
        file = self._root / path
        readable = file.is_file() and not file.is_symlink() and file.stat().st_size <= MAX_BYTES
        return file.read_bytes() if readable else b""

    def earlier_content(self, path: str) -> bytes:
        if path in self.edits:
            return self._earlier.get(path, b"")
        return b"" if path in self._unedited else self.content(path)

    @cached_property
    def _earlier(self) -> dict[str, bytes]:
        old = self._contents.blobs((path, before) for path, (before, _) in self.edits.items() if before)
        return {path: blob.read() for path, blob in old if blob.size <= MAX_BYTES}

    def text(self, path: str) -> str:
        return _text(self.content(path))

    def earlier_text(self, path: str) -> str:
        return _text(self.earlier_content(path))

    def changed_lines(self, measured: dict[str, set[int]]) -> dict[str, set[int]]:
        """Return those of the `measured` lines that the work added or changed, by file."""
        return {path: measured[path].intersection(self._written(path)) for path in self.paths if path in measured}

    def _written(self, path: str) -> Iterator[int]:
        old, new = self.earlier_content(path).splitlines(), self.content(path).splitlines()
        for kind, _, _, first, last in SequenceMatcher(None, old, new).get_opcodes():
            if kind != "equal":
                yield from range(first + 1, last + 1)

    def patch(self) -> str:
        return "".join(line + "\n" for path in self.edits for line in self._patch(path))

    def _patch(self, path: str) -> Iterator[str]:
        before, after = self.edits[path]
        names = (f"a/{path}" if before else "/dev/null", f"b/{path}" if after else "/dev/null")
        yield f"diff --git a/{path} b/{path}"
        if before and after and before.mode != after.mode:
            yield from (f"old mode {before.mode}", f"new mode {after.mode}")
        old, new = self.earlier_text(path).splitlines(), self.text(path).splitlines()
        yield from unified_diff(old, new, *names, lineterm="")


def _text(content: bytes) -> str:
    return "" if b"\0" in content else content.decode("utf-8-sig", errors="replace")
