"""Which files differ from a commit: first as git can tell without reading them, then for certain.

A row is one file's line of `git diff --raw`, as in `:OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS`. An untracked file's is
empty. Rows stay text, because a large sprint has thousands and few are looked into.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from kyro.worktree import git

DIFF = ("diff", "-z", "--no-renames", "--relative", "--no-ext-diff", "--no-textconv")
# git tries every name on every file, and a command line on Windows holds 32,767 characters.
MOST_PATHS_NAMED = 100
Rows = Mapping[str, str]


def changed_since(root: Path, commit: str | None, within: Sequence[str], *, line_endings: bool = False) -> list[str]:
    """Files under these pathspecs that differ from the commit, and new files that git does not ignore."""
    return really_changed(root, commit, within, seem_changed(root, commit, within), line_endings=line_endings)


def seem_changed(root: Path, commit: str | None, within: Sequence[str]) -> Rows:
    if commit is None:
        return dict.fromkeys(git.names(root, *_question(within, *git.NEW_FILES, "--cached")), "")
    with looking(root, commit, within) as rows:
        return rows()


@contextmanager
def looking(root: Path, commit: str, within: Sequence[str]) -> Iterator[Callable[[], Rows]]:
    """`seem_changed`, begun now and waited for later."""
    with (
        git.asking(root, *_question(within, *DIFF, "--raw", "--no-abbrev", commit)) as tracked,
        git.asking(root, *_question(within, *git.NEW_FILES)) as untracked,
    ):

        def rows() -> Rows:
            listed = git.names_in(tracked())
            return dict(zip(listed[1::2], listed[::2], strict=True)) | dict.fromkeys(git.names_in(untracked()), "")

        yield rows


def really_changed(
    root: Path, commit: str | None, within: Sequence[str], rows: Rows, *, line_endings: bool = False
) -> list[str]:
    """These files, less those that only look modified. A change of line endings alone counts only if asked for."""
    modified = [path for path, row in rows.items() if row.endswith(" M")]
    if commit is None or not modified:
        return list(rows)
    if len(modified) <= MOST_PATHS_NAMED:
        within = [f":(literal){path}" for path in modified]
    options = ("--numstat", "--diff-filter=M", *(() if line_endings else ("--ignore-cr-at-eol",)))
    counted = (line.split("\t", 2) for line in git.names(root, *_question(within, *DIFF, *options, commit)))
    lines_added = {path: added for added, _, path in counted}
    # git counts no lines in a binary file, and so lists one that was merely touched.
    binary = [path for path in modified if lines_added.get(path) == "-" and not _is_in_index(rows[path])]
    same = {path for path in modified if path not in lines_added}.union(_as_committed(root, binary, rows))
    return [path for path in rows if path not in same]


def told_by_row(root: Path, paths: Iterable[str], rows: Rows) -> set[str]:
    """Those whose row changes whenever their content does. A clean filter may give many contents one id."""
    indexed = [path for path in paths if _is_in_index(rows[path])]
    if not indexed:
        return set()
    given = git.as_input(indexed)
    said = os.fsdecode(git.output(root, "check-attr", "-z", "--stdin", "filter", given=given) or b"").split("\0")
    return {path for path, value in zip(said[:-1:3], said[2::3], strict=True) if value == "unspecified"}


def _is_in_index(row: str) -> bool:
    """Otherwise git has not read the file, and gives zeros for its id."""
    return bool(row and row.split()[3].strip("0"))


def _as_committed(root: Path, paths: list[str], rows: Rows) -> Iterator[str]:
    for start in range(0, len(paths), MOST_PATHS_NAMED):
        batch = paths[start : start + MOST_PATHS_NAMED]
        for path, new_id in zip(batch, (git.line(root, "hash-object", "--", *batch) or "").split(), strict=False):
            old_mode, new_mode, old_id, *_ = rows[path].removeprefix(":").split()
            if (old_mode, old_id) == (new_mode, new_id):
                yield path


def _question(within: Sequence[str], *arguments: str) -> list[str]:
    return ["--no-literal-pathspecs", *arguments, "--", *within]
