"""Read earlier versions of files: from git if they were committed, else from Kyro's own object folder."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from io import BytesIO
from pathlib import Path
from typing import IO, cast

from kyro.domain.model import Fingerprint
from kyro.proof import edits, git
from kyro.proof.edits import Version
from kyro.proof.fingerprint import stream_digest
from kyro.store.workspace import Workspace

# Larger files are known by their id alone, so that no snapshot can fill the disk.
LARGEST_KEPT = 5 * 2**20
MOST_KEPT_AT_ONCE = 100 * 2**20

Wanted = Iterable[tuple[str, Version]]


class Blob:
    """One file's content as git streams it."""

    def __init__(self, stream: IO[bytes], size: int) -> None:
        self._stream, self._unread, self.size = stream, size, size

    def read(self, most: int = -1) -> bytes:
        data = self._stream.read(self._unread if most < 0 else min(most, self._unread))
        self._unread -= len(data)
        return data


class Contents:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._root = workspace, workspace.root
        self._folder = workspace.personal / "snapshots" / "objects"
        self._own = {"GIT_OBJECT_DIRECTORY": str(self._folder)}
        # Versions that Kyro worked out, and that no file ever had.
        self._made: dict[str, bytes] = {}

    def blobs(self, wanted: Wanted) -> Iterator[tuple[str, Blob]]:
        """Yield each path with a stream of the wanted version's content. A version that is lost is left out."""
        groups: dict[tuple[Path, bool], list[tuple[str, str]]] = defaultdict(list)
        for path, (_, blob) in wanted:
            if blob in self._made:
                yield path, Blob(BytesIO(self._made[blob]), len(self._made[blob]))
            else:
                groups[git.holder(self._root, path)[0], self._file(blob).exists()].append((path, blob))
        for (repository, is_own), group in groups.items():
            variables = self._own if is_own else {}
            names = {path: (self._root / path).relative_to(repository).as_posix() for path, _ in group}
            in_a_filter = filtered(repository, names.values())
            yield from _streamed(repository, [row for row in group if names[row[0]] not in in_a_filter], variables)
            for path, blob in (row for row in group if names[row[0]] in in_a_filter):
                content = git.attempt(
                    repository, "cat-file", "--filters", f"--path={names[path]}", blob, variables=variables
                )
                if content is not None:
                    yield path, Blob(BytesIO(content), len(content))

    def read(self, path: str, version: Version, most: int = LARGEST_KEPT) -> bytes | None:
        """Return the content of one version of a file, or None if it is lost or larger than `most` bytes."""
        found = {name: blob.read() for name, blob in self.blobs([(path, version)]) if blob.size <= most}
        return found.get(path)

    def fingerprint(self, wanted: Wanted) -> Fingerprint:
        return {path: stream_digest(blob.read) for path, blob in self.blobs(wanted)}

    def add(self, content: bytes, like: Version) -> Version:
        """Hold new content in memory, under the id that git would give it. `like` gives the mode and kind of id."""
        algorithm = hashlib.sha1 if len(like.blob) == 40 else hashlib.sha256
        blob = algorithm(b"blob %d\0%s" % (len(content), content)).hexdigest()
        self._made[blob] = content
        return Version(like.mode, blob)

    def keep(self, working: Wanted, needed: Collection[str]) -> None:
        """Store these working files, and delete stored contents whose ids are not `needed`. Needs the writer lock."""
        self._workspace.prepare(self._folder / "any").parent.chmod(0o700)
        for blob in self._made.keys() & needed:
            git.output(self._root, "hash-object", "-w", "--stdin", given=self._made[blob], variables=self._own)
        new = self._small(path for path, (_, blob) in working if not self._file(blob).exists())
        for repository, names in git.by_holder(self._root, new).items():
            edits.blob_ids(repository, names, "-w", variables=self._own)
        for file in self._folder.glob("??/*"):
            if file.parent.name + file.name not in needed:
                # git makes its objects read-only, and Windows will not delete such a file.
                self._workspace.destination(file).chmod(0o600)
                file.unlink()

    def _small(self, paths: Iterable[str]) -> Iterator[str]:
        files = {path: self._root / path for path in paths}
        sizes = {path: file.lstat().st_size for path, file in files.items() if file.is_symlink() or file.is_file()}
        room = MOST_KEPT_AT_ONCE
        for path in sorted(sizes, key=sizes.__getitem__):
            room -= sizes[path]
            if sizes[path] <= LARGEST_KEPT and room >= 0:
                yield path

    def _file(self, blob: str) -> Path:
        return self._folder / blob[:2] / blob[2:]


def filtered(repository: Path, names: Iterable[str]) -> set[str]:
    """Return the files that git stores through a filter such as git-crypt, but not Git LFS, which would download."""
    said = git.names(repository, "check-attr", "-z", "--stdin", "filter", given=git.as_input(names))
    return {
        name for name, value in zip(said[::3], said[2::3], strict=False) if value not in ("unspecified", "unset", "lfs")
    }


def _streamed(repository: Path, group: list[tuple[str, str]], variables: git.Variables) -> Iterator[tuple[str, Blob]]:
    with git.started(repository, "cat-file", "--batch", variables=variables) as reader:
        requests, replies = cast(IO[bytes], reader.stdin), cast(IO[bytes], reader.stdout)
        for path, blob in group:
            requests.write(f"{blob}\n".encode())
            requests.flush()
            header = replies.readline().split()
            if not header:
                raise git.failed("cat-file", reader.communicate()[1])
            if header[-1] != b"missing":
                content = Blob(replies, int(header[2]))
                yield path, content
                while content.read(2**20):
                    pass
                replies.readline()
