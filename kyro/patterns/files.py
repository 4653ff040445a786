"""Find the source files that the project's own people wrote, leaving out generated and vendored ones."""

import os
import re
from collections import Counter
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from kyro.domain.evidence.file_kinds import is_test_file
from kyro.domain.evidence.places import is_work
from kyro.proof import git

EXTENSIONS = {
    "python": ".py",
    "javascript": ".js .jsx .mjs .cjs",
    "typescript": ".ts .tsx .mts .cts",
    "c": ".c",
    "cpp": ".cc .cpp .cxx .hpp",
    "csharp": ".cs",
    "elixir": ".ex .exs",
    "kotlin": ".kt",
    "ruby": ".rb",
    "rust": ".rs",
    "shell": ".sh",
    **{name: f".{name}" for name in ("dart", "go", "java", "lua", "php", "scala", "svelte", "swift", "vue")},
}
LANGUAGES = {extension: language for language, spelled in EXTENSIONS.items() for extension in spelled.split()}

INSTALLED_FOLDERS = {"node_modules", "bower_components", "site-packages", "venv", ".venv"}
VENDORED_FOLDERS = INSTALLED_FOLDERS | {"vendor", "_vendor", "vendored", "third_party", "third-party"}
GENERATED_PATH = re.compile(r"^build/lib/|(^|/)(dist|generated|__generated__)/|(_pb2(_grpc)?\.py|\.pb\.go|\.g\.dart)$")
FIXTURE_PATH = re.compile(r"(^|/)(testdata|__fixtures__|__snapshots__|(tests?|__tests__|spec)/(.*/)?fixtures)/")
GENERATED_NOTICE = re.compile(
    rb"^[^\w\n]*+(@generated|(this (file|code) (is|was) |code )?(auto-?|automatically )?generated (by|from|file|code)"
    rb"|.*generated.*do not (edit|modify))",
    re.IGNORECASE | re.MULTILINE,
)
NOTICE_BYTES = 400
HEAD_BYTES = 4096
MINIFIED_LINE_BYTES = 500
MOST_BYTES = 500_000


class Source(NamedTuple):
    path: PurePosixPath
    language: str
    size: int
    is_test: bool


def find_sources(root: Path) -> tuple[list[Source], Counter[str]]:
    """The source files, and how many were skipped for each reason."""
    sources = []
    skipped: Counter[str] = Counter()
    marked = _marked_by_attributes(root)
    for name in sorted(set(_file_names(root))):
        path, file = PurePosixPath(name), root / name
        language = LANGUAGES.get(path.suffix.lower())
        if not language or not is_work(name):
            continue
        try:
            if reason := marked.get(name) or _reason_in_name(path) or _reason_in_file(file):
                skipped[reason] += 1
            else:
                sources.append(Source(path, language, file.stat().st_size, is_test_file(name)))
        except OSError:
            skipped["unreadable"] += 1
    return sources, skipped


def _file_names(root: Path) -> list[str]:
    """List the files that git tracks, else those that it would track, else all files."""
    return git.names(root, "ls-files", "-z") or git.files_under(root, ".") or _walk(root)


def _walk(root: Path) -> list[str]:
    names: list[str] = []
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith(".") and name not in INSTALLED_FOLDERS]
        names += (Path(folder, name).relative_to(root).as_posix() for name in files)
    return names


def _marked_by_attributes(root: Path) -> dict[str, str]:
    marked: dict[str, str] = {}
    for reason in ("generated", "vendored"):
        pathspecs = (f":(attr:linguist-{reason})", f":(attr:linguist-{reason}=true)")
        for pathspec in pathspecs:
            marked |= dict.fromkeys(git.names(root, "--no-literal-pathspecs", "ls-files", "-z", pathspec), reason)
    return marked


def _reason_in_name(path: PurePosixPath) -> str | None:
    if VENDORED_FOLDERS.intersection(path.parts):
        return "vendored"
    if GENERATED_PATH.search(str(path)):
        return "generated"
    if FIXTURE_PATH.search(str(path)):
        return "fixture"
    return "minified" if path.stem.endswith(".min") else None


def _reason_in_file(file: Path) -> str | None:
    if file.is_symlink() or not file.is_file():
        return "unreadable"
    if file.stat().st_size > MOST_BYTES:
        return "huge"
    with file.open("rb") as stream:
        head = stream.read(HEAD_BYTES)
    if GENERATED_NOTICE.search(head[:NOTICE_BYTES]):
        return "generated"
    return "minified" if len(head) > MINIFIED_LINE_BYTES * max(len(head.splitlines()), 1) else None
