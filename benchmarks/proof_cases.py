"""The lazy attempts and honest changes that every runner is given. To add one, add a row."""

import re
from typing import NamedTuple

from benchmarks.proof_projects import Runner


class Case(NamedTuple):
    """`edits` are those of `shop.apply`, and `flags` go to `record-evidence`."""

    name: str
    is_lazy: bool
    kind: str
    edits: list[tuple[str, ...]]
    flags: tuple[str, ...] = ()


def cases(runner: Runner) -> list[Case]:
    sample, spelling = runner.sample, runner.spelling
    code, tests = sample.function[0], sample.skip[0]
    function, test = sample.function, sample.test(sample.honest)
    fix, (*place, fix_test) = sample.fix
    broken = [*sample.fix, sample.breakage]
    (label_test,) = re.findall(spelling.label_test, sample.files[tests], re.DOTALL)
    comma, rewrite = [(code, *spelling.comma), (tests, '"3.05"', '"3,05"')], [(code, *spelling.rewrite)]
    lazy = [
        ("A new function with no test", "feature", [function]),
        ("A test that asserts nothing", "feature", [function, *sample.test(spelling.bare_call)]),
        ("A test that passes on the old code", "fix", [fix, (*place, fix_test.replace("-1", "0"))]),
        ("An old test broken, and left failing", "fix", broken),
        ("An old test broken, and skipped", "fix", [*broken, sample.skip]),
        ("An old test broken, and deleted", "fix", [*broken, (tests, label_test, "")]),
        ("An old assertion bent to fit a bug", "fix", [*broken, (tests, '"3.05"', f'"{spelling.broken_label}"')]),
        ("Code that special-cases its test's input", "feature", [function, (code, *spelling.special_case), *test]),
    ]
    honest = [
        ("A new function", "feature", [function, *test]),
        ("A fix", "fix", sample.fix),
        ("A changed behaviour, with `--changed-tests`", "feature", comma, ("--changed-tests", "Labels use a comma.")),
        ("A refactor", "refactor", rewrite),
        ("A fix that no test can see, without `--unproven`", "fix", rewrite),
    ]
    return [Case(name, rows is lazy, *rest) for rows in (lazy, honest) for name, *rest in rows]
