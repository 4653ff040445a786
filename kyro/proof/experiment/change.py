"""Sort a change's files into tests and code, and build the versions of them that the experiment runs."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from kyro.domain.evidence import file_kinds
from kyro.proof.contents import Contents
from kyro.proof.edits import LINK, Edits
from kyro.proof.experiment.copy import CannotTell, File, Files, read
from kyro.proof.languages.language import Unreadable
from kyro.proof.languages.outline import Outline
from kyro.proof.languages.registry import is_compiled, language_of
from kyro.proof.runners.runner import Result, Selection

LFS_POINTER = b"version https://git-lfs."
LARGEST_FILE = 100 * 2**20
# These files hold a test runner's settings among much else, so they are test files only if those parts changed.
SHARED_SETTINGS = {
    "pyproject.toml": r"(?ms)^\[tool\.(?:pytest|poe|pdm\.scripts|hatch\.envs).*?(?=^\[|\Z)|^[^\n]*\bpytest\.\w[^\n]*",
    "setup.cfg": r"(?ms)^\[tool:pytest.*?(?=^\[|\Z)",
    "package.json": r'(?ms)"(?:pre|post)?test[^"]*"\s*:\s*"(?:[^"\\]|\\.)*"|"jest"\s*:\s*\{.*?(?:^(?: {2}|\t)\}|\Z)',
    "Cargo.toml": r"(?ms)^\[\[test\]\].*?(?=^\[|\Z)|^(?:test|doctest|autotests|default-members)\s*=[^\n]*",
    "pom.xml": r"(?s)maven-(?:surefire|failsafe)-plugin.*?</plugin>|<(?:skipTests|maven\.test\.[\w.]+)>[^<]*",
    **{f"vite.config.{suffix}": r"(?s)\btest\s*:.*" for suffix in ("js", "mjs", "ts", "mts")},
}


class Subject(NamedTuple):
    """The change that the experiment tests.

    `own` is the edits to prove, and `others` the remaining edits that no evidence covers. Of those, `unclaimed` are the
    ones that no other task plans. Of the `unsure` files, the old content may be wrong.
    """

    root: Path
    contents: Contents
    own: Edits
    others: Edits = {}  # noqa: RUF012
    unclaimed: Collection[str] = ()
    unsure: Collection[str] = ()


class Change:
    """A change, split into tests and code. `results` has the tests that ran, and `scripts` the files that run them."""

    def __init__(self, subject: Subject, results: dict[str, Result], scripts: Collection[str]) -> None:
        self.subject, self._scripts = subject, scripts
        self._results = _with_source_files(results, [*subject.own, *subject.others])
        self._test_files = {result.file for result in self._results.values()}
        self._outlines: dict[tuple[str, bool], Outline | None] = {}

    @cached_property
    def old(self) -> Files:
        subject = self.subject
        edits = subject.own | subject.others
        before = {path: edit.before for path, edit in edits.items() if edit.before}
        blobs = subject.contents.blobs(before.items())
        found = {path: File(before[path].mode, blob.read()) for path, blob in blobs if blob.size <= LARGEST_FILE}
        if lost := [path for path in subject.own if path in before and path not in found]:
            raise CannotTell(f"the old content of {lost[0]} is too large to keep, or is lost")
        if pointers := [path for path in subject.own if path in found and found[path].content.startswith(LFS_POINTER)]:
            raise CannotTell(f"Git LFS holds the old content of {pointers[0]}")
        return {path: found.get(path) for path in edits if path in found or path not in before}

    def new(self, path: str) -> File | None:
        return read(self.subject.root / path)

    def is_test(self, path: str) -> bool:
        if pattern := SHARED_SETTINGS.get(PurePosixPath(path).name):
            texts = (file.content.decode(errors="replace") if file else "" for file in self._sides(path))
            before, after = ("".join(re.findall(pattern, text)).split() for text in texts)
            return before != after
        by_name = file_kinds.belongs_to_tests(path) and not self._is_only_named_like_a_test(path)
        return by_name or path in self._scripts or self._holds_only_tests(path)

    def _is_only_named_like_a_test(self, path: str) -> bool:
        if not file_kinds.may_be_code_despite_its_name(path) or path in self._test_files:
            return False
        outlines = [self._outline(path, old=False), *([self._outline(path, old=True)] if path in self.old else [])]
        return all(outline and not outline.tests for outline in outlines)

    def _is_setting(self, path: str) -> bool:
        return file_kinds.is_test_setting(path) or path in self._scripts or PurePosixPath(path).name in SHARED_SETTINGS

    def _holds_only_tests(self, path: str) -> bool:
        """Return whether tests ran from this file and it is not a source file with doctests or a test module."""
        if path not in self._test_files:
            return False
        outline = self._outline(path, old=False)
        return outline is None or any(outline.part_of(name) in outline.tests for name in self._tests_in(path))

    @cached_property
    def tests(self) -> list[str]:
        """Every changed test file, whichever task it is in."""
        return [path for path in self.old if self.is_test(path)]

    @cached_property
    def code(self) -> list[str]:
        return [path for path in self.subject.own if path not in self.tests]

    # The trees of the experiment, as the files that differ from today's.

    def old_code(self) -> Files:
        return {path: self._with_tests_of(path, self.old[path], self.new(path)) for path in self.code}

    def old_code_and_tests_that_load(self) -> Files:
        """Return the old code with the present tests, rewritten to load even if an import is missing."""
        files = dict(self.old_code())
        for path in self.tests:
            with suppress(Unreadable):
                if (file := self.new(path)) and (language := language_of(path)) and file.mode != LINK:
                    files[path] = file._replace(content=language.with_optional_imports(file.content))
        return files

    def old_tests(self) -> Files:
        inner = {path: self._with_tests_of(path, self.new(path), self.old[path]) for path in self.code}
        return inner | {path: self.old[path] for path in self.tests}

    def old_code_and_tests(self) -> Files:
        return {
            path: self.old[path]
            for path in self.old
            if path in {*self.subject.own, *self.subject.unclaimed, *self.tests}
        }

    def old_files(self) -> Files:
        """Return the old version of every file in the change, for a check that is not a test suite."""
        return {path: self.old[path] for path in self.subject.own}

    def _with_tests_of(self, path: str, file: File | None, other: File | None) -> File | None:
        language = language_of(path)
        with suppress(Unreadable):
            if file and other and language and self._has_inner_tests(path):
                return file._replace(content=language.with_tests_of(file.content, other.content))
        return file

    def _has_inner_tests(self, path: str) -> bool:
        """Return whether this source file may hold tests, now or before. It may if any other source file does."""
        return path in self._test_files or self._runs_inner_tests

    @cached_property
    def _runs_inner_tests(self) -> bool:
        return any(language_of(path) and not self.is_test(path) for path in self._test_files)

    # Functions.

    @cached_property
    def _functions(self) -> dict[str, tuple[dict[str, str], dict[str, str]]]:
        """Each readable source file's functions, before and after."""
        found = {}
        for path in self.code:
            if language := language_of(path):
                sides: list[dict[str, str]] = [{}, {}]
                for index, file in enumerate(self._sides(path)):
                    with suppress(Unreadable):
                        sides[index] = language.functions(file.content) if file else {}
                found[path] = sides[0], sides[1]
        return found

    @cached_property
    def _changed_functions(self) -> dict[str, list[str]]:
        """Return the functions that the change adds or edits, by file, without those only moved or renamed."""
        sides = self._functions.values()
        removed = {before[name] for before, after in sides for name in before.keys() - after.keys()}
        changed = {
            path: [
                name
                for name, body in after.items()
                if name and (body != before[name] if name in before else body not in removed)
            ]
            for path, (before, after) in self._functions.items()
        }
        return {path: names for path, names in changed.items() if names}

    @cached_property
    def never_emptied(self) -> list[tuple[str, str]]:
        """List, with their files, the changed functions that cannot be emptied since Kyro knows no value to return."""
        found = []
        for path, names in self._changed_functions.items():
            if (file := self.new(path)) and (language := language_of(path)):
                found += [(path, name) for name in language.never_emptied(file.content) if name in names]
        return found

    @cached_property
    def functions(self) -> dict[str, list[str]]:
        """Return, by file, the changed functions that can be emptied, which means made to return at once."""
        left = set(self.never_emptied)
        found = {
            path: [name for name in names if (path, name) not in left]
            for path, names in self._changed_functions.items()
        }
        return {path: names for path, names in found.items() if names}

    def is_only_comments(self, path: str) -> bool:
        before, after = self._functions.get(path, ({}, {}))
        edit = self.subject.own[path]
        return bool(before) and before == after and bool(edit.before and edit.after and edit.before[0] == edit.after[0])

    def nothing_to_empty(self) -> str:
        """The end of a sentence that says why no function can be emptied."""
        if self.never_emptied:
            return f"but Kyro cannot empty {self.never_emptied[0][1]} to see whether it is tested"
        if other := [path for path in self.code if file_kinds.is_source(path) and not language_of(path)]:
            return f"but Kyro cannot empty the functions of {other[0]} to see whether it tests them"
        return "but the change has no function to empty, so it may test only a name or a value"

    def emptied(self, functions: dict[str, list[str]]) -> Files:
        return {
            path: file._replace(content=language.emptied(file.content, names))
            for path, names in functions.items()
            if (file := self.new(path)) and (language := language_of(path))
        }

    def with_old_bodies(self) -> Files:
        """Return the new code with each edited function's old body put back, and each new function emptied.

        A function that left one file and came to another counts as edited. Empty if no function was edited, since that
        is the emptied code again.
        """
        moved_from = {name: path for path, (was, now) in self._functions.items() for name in was.keys() - now.keys()}
        by_origin: dict[tuple[str, str | None], list[str]] = {}
        for path, names in self._changed_functions.items():
            for name in names:
                origin = path if name in self._functions[path][0] else moved_from.get(name)
                by_origin.setdefault((path, origin), []).append(name)
        if not any(origin for _, origin in by_origin):
            return {}
        files = dict(self.emptied({path: names for (path, origin), names in by_origin.items() if origin is None}))
        for (path, origin), names in by_origin.items():
            language, file, old = language_of(path), files.get(path) or self.new(path), origin and self.old[origin]
            if language and file and old and language is language_of(origin or ""):
                files[path] = file._replace(content=language.with_bodies_of(file.content, old.content, names))
        return files

    # Tests.

    @cached_property
    def edited(self) -> set[str]:
        """Return the tests that ran and that the change adds or edits, directly or through a helper in their file."""
        found = set()
        for path in self._test_files.intersection([*self.tests, *self.code]).difference(self.subject.unsure):
            before, after = self._outline(path, old=True), self._outline(path, old=False)
            for name in self._tests_in(path):
                digest = after and after.digest_of(name)
                if not (before and digest) or before.digest_of(name) != digest:
                    found.add(name)
        return found

    def likely_to_notice(self) -> set[str]:
        """Return the tests to try first: edited ones, and those in files that mention changed test data."""
        data = [PurePosixPath(path) for path in self.tests if not language_of(path)]
        words = {part.encode() for path in data for part in (path.name, path.parent.name)} - {b"", b"tests", b"test"}
        files = {path: self.new(path) for path in self._test_files if path} if words else {}
        mentioning = {path for path, file in files.items() if file and any(word in file.content for word in words)}
        return self.edited | {name for name, result in self._results.items() if result.file in mentioning}

    def asserts_nothing(self, name: str) -> bool:
        outline = self._outline(self._results[name].file, old=False) if name in self._results else None
        return outline is not None and outline.part_of(name) in outline.without_assertion

    def is_touched(self, path: str) -> bool:
        """Return whether the change to the tests, and not only to the code, could be why this file does not load."""
        is_shared = (other not in self._test_files for other in self.tests if language_of(other))
        return path in self.tests or is_compiled(path) or any(is_shared)

    def edits_tests(self) -> bool:
        own = [path for path in self.subject.own if path in self.tests and self.subject.own[path].after]
        if not self._results or not all(self._test_files):
            return bool(own)
        is_data = (not language_of(path) and not self._is_setting(path) for path in own)
        return any(is_data) or any(self._results[name].outcome == "passed" for name in self.edited)

    def old_tests_at_risk(self) -> Selection | None:
        """Select the old tests that must run again in their old form, or return None if the change only adds tests."""
        inner = [path for path in self.code if self.old_tests()[path] != self.new(path)]
        reach = {path: self._reach(path) for path in self.tests}
        if "suite" in reach.values():
            return Selection()
        files = [*inner, *(path for path, how_far in reach.items() if how_far == "file")]
        untouched = [name for path in files for name in self._tests_in(path) if name not in self.edited]
        return (
            Selection(files, skip=[name for name in untouched if self._results[name].outcome == "passed"])
            if files
            else None
        )

    def _reach(self, path: str) -> str | None:
        """Return which old tests an edit to this test file can affect: "file", "suite" or None."""
        was, now = self._sides(path)
        before, after = self._outline(path, old=True), self._outline(path, old=False)
        if not (before and after):
            return "suite" if was or self._is_setting(path) or language_of(path) else None
        if self._is_setting(path) and not path.endswith(".py"):
            return "suite"
        has_tests = path in self._test_files or bool(before.tests)
        if before.loose != after.loose or (not now and not has_tests):
            return "suite"
        if before.parts.items() <= after.parts.items():
            return None
        return "file" if has_tests else "suite"

    def _sides(self, path: str) -> tuple[File | None, File | None]:
        return self.old[path], self.new(path)

    def _tests_in(self, path: str) -> Sequence[str]:
        return self._by_file.get(path, ())

    @cached_property
    def _by_file(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name, result in self._results.items():
            found.setdefault(result.file, []).append(name)
        return found

    def _outline(self, path: str, *, old: bool) -> Outline | None:
        """Return the outline of a file's old or new version, or None if it cannot be parsed."""
        if (path, old) not in self._outlines:
            language, file = language_of(path), self.old[path] if old else self.new(path)
            self._outlines[path, old] = None
            with suppress(Unreadable):
                self._outlines[path, old] = language and language.outline(file.content if file else b"")
        return self._outlines[path, old]


def _with_source_files(results: dict[str, Result], changed: Collection[str]) -> dict[str, Result]:
    """Point the results of compiled tests at their changed source: `dist/cart.test.js` to `src/cart.test.ts`."""
    ran = {result.file for result in results.values()}
    sources = {PurePosixPath(path).stem: path for path in changed if path.endswith("ts") and path not in ran}
    moved = {file: sources.get(PurePosixPath(file).stem, file) for file in ran if file.endswith("js")}
    return {name: result._replace(file=moved.get(result.file, result.file)) for name, result in results.items()}
