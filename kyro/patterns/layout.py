"""Count conventions that file paths show in any language, such as where tests are and how files are named."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath

from kyro.domain.evidence.file_kinds import TEST_FOLDERS
from kyro.patterns.files import Source
from kyro.patterns.votes import IRREGULAR, LEAST_SHARE, Topic, Vote, case_of, naming

FILE_NAMES = naming("file", "source files")
SOURCE_FOLDER = Topic("source-folder", "layout", "keep source files {}", "source files")
TEST_FOLDER = Topic("test-folder", "testing", "keep tests {}", "test files")
TEST_NAMES = Topic("test-names", "testing", "name test files {}", "test files")

TEST_AFFIX = re.compile(r"^(?P<prefix>test[_-])|(?P<suffix>[._-](tests?|spec)(-d)?|(?<=[a-z\d])(Tests?|Spec))$")
TEST_SUPPORT = re.compile(r"(^|/)(__init__|conftest|setup|support|helpers?|utils?|__mocks__)[./]")


def layout_votes(sources: list[Source]) -> Iterator[Vote]:
    code = [source.path for source in sources if not source.is_test]
    home = _home([path.parent for path in code])
    for path in code:
        yield Vote(FILE_NAMES, case_of(path.name.split(".")[0]))
        yield Vote(SOURCE_FOLDER, _source_place(path, home))

    tests = [source.path for source in sources if source.is_test and not _only_supports_tests(source.path)]
    test_home = _deepest_holding_most(Counter(map(_test_folder, tests)), len(tests))
    code_folders = {path.parent for path in code}
    for path in tests:
        yield Vote(TEST_NAMES, _test_name(path))
        yield Vote(TEST_FOLDER, _test_place(path, test_home, code_folders))


def _home(folders: list[PurePosixPath]) -> PurePosixPath | None:
    """The deepest folder, short of the root, that holds most of these."""
    held: Counter[PurePosixPath] = Counter()
    for folder, count in Counter(folders).items():
        held.update(dict.fromkeys((folder, *folder.parents), count))
    return _deepest_holding_most(held, len(folders))


def _deepest_holding_most(held: Counter[PurePosixPath], total: int) -> PurePosixPath | None:
    homes = [folder for folder, count in held.items() if folder.parts and count >= LEAST_SHARE * total]
    return max(homes, key=lambda folder: len(folder.parts), default=None)


def _source_place(path: PurePosixPath, home: PurePosixPath | None) -> str:
    if home and path.is_relative_to(home):
        return f"under `{home}/`"
    return IRREGULAR if path.parent.parts else "in the root folder"


def _only_supports_tests(path: PurePosixPath) -> bool:
    return bool(TEST_SUPPORT.search(str(path))) and not TEST_AFFIX.search(path.stem)


def _test_folder(path: PurePosixPath) -> PurePosixPath:
    """The outermost folder of tests that holds the file, else the root."""
    named_for_tests = (folder for folder in reversed(path.parents) if folder.name in (*TEST_FOLDERS, "spec"))
    return next(named_for_tests, PurePosixPath())


def _test_place(path: PurePosixPath, home: PurePosixPath | None, code_folders: set[PurePosixPath]) -> str:
    if home and path.is_relative_to(home):
        return f"under `{home}/`"
    if name := _test_folder(path).name:
        return f"in `{name}/` folders across the tree"
    return "in the same folder as source files" if path.parent in code_folders else IRREGULAR


def _test_name(path: PurePosixPath) -> str:
    affix = TEST_AFFIX.search(path.stem)
    if affix is None:
        return "with no test prefix or suffix"
    return f"`{affix['prefix']}*`" if affix["prefix"] else f"`*{affix['suffix']}.*`"
