"""Tell what kind of check a shell command is, from the programs that it starts."""

import re
import shlex
from itertools import dropwhile

# Words that come before the program that does the work.
LEADING = (
    r"\w+=.*|-.*|\d+[sm]?|!|env|time|timeout|exec|uvx?|poetry|pdm|hatch|pipenv|run|python[\d.]*|coverage|npx|npm|pnpm"
    r"|yarn|bun|make|just|cargo|go|dotnet|mvnw?|gradlew?|manage\.py"
)
LINTERS = (
    r"ruff|flake8|pylint|pyflakes|pycodestyle|mypy|(based)?pyright|ty|black|isort|bandit|compileall|py_compile|eslint"
    r"|tsc|prettier|biome|clippy|vet|gofmt|fmt|format|shellcheck|rubocop|pre[-_]commit|type-?check|.*\blint\b.*"
)
TEST_RUNNERS = r"py\.?test|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest|bats|nextest"
TEST_TARGETS = r"tests?(:.*)?|check|verify"
OWN_ENVIRONMENT = r"tox|nox|docker|docker-compose|podman"
DO_NOTHING = ("true", ":", "exit", "echo", "printf", "sleep", "cd")
# These pass on what they are given and succeed, whatever it says.
VIEWERS = ("tail", "head", "tee", "cat", "less", "more", "sed", "cut", "tr", "sort", "uniq", "ts", "nl")
BUILT_IN = (*DO_NOTHING, "false", "test", "[", "pwd", "set", "umask", "ulimit", "wait")
# After one of these, only running the command would show what it starts.
CHANGES_THE_SHELL = (
    r"PATH=.*|\.|source|export|unset|eval|alias|function|command|type|which|hash|pushd|trap|read|if|for|while|until"
    r"|case|\{|\[\[|\d*[<>].*"
)

Words = list[str]


def pipelines(command: str) -> list[list[Words]]:
    """Split a command into pipelines, each a list of its stages' words. Return none if it cannot be parsed."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars="();|&\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    found: list[list[Words]] = [[[]]]
    try:
        for word in lexer:
            stage = found[-1][-1]
            if word in ("|", "|&", ")|"):
                found[-1].append([])
            elif word == ")" or (word == "&" and stage and stage[-1].endswith((">", "<"))):
                continue
            elif word and not word.strip("();|&\n"):
                found.append([[]])
            else:
                stage.append(word)
    except ValueError:
        return []
    return [stages for stages in ([stage for stage in line if stage] for line in found) if stages]


def words(command: str) -> Words:
    return [word for stages in pipelines(command) for stage in stages for word in stage]


def is_literal(word: str) -> bool:
    return not re.search(r"[$`*?%]|^[~#-]", word)


def plain_stages(command: str) -> list[Words]:
    """Return the simple commands that are sure to start, each as its program and arguments, judged by the text."""
    if re.search(r"\|\||<<|\$\(|`|\(\)", command):
        return []
    found: list[Words] = []
    for stage in (stage for stages in pipelines(command) for stage in stages):
        started = list(dropwhile(lambda word: re.fullmatch(r"(?!PATH=)\w+=.*|!|exec|time|env", word), stage))
        if started and (re.fullmatch(CHANGES_THE_SHELL, started[0]) or not is_literal(started[0])):
            break
        found += [started] if started else []
    return found


def programs_started(command: str) -> Words:
    return [stage[0] for stage in plain_stages(command) if stage[0] not in BUILT_IN]


def _program(stage: Words) -> str:
    names = (word if "=" in word else word.rpartition("/")[2].removesuffix(".exe") for word in stage)
    return next(dropwhile(lambda name: re.fullmatch(LEADING, name), names), "")


def _starts(command: str, programs: str) -> bool:
    return any(re.fullmatch(programs, _program(stage)) for stages in pipelines(command) for stage in stages)


def cannot_prove(command: str) -> bool:
    """Return whether the command only runs linters and type checkers, or does nothing."""
    programs = [_program(stage) for stages in pipelines(command) for stage in stages]
    is_idle = (name in DO_NOTHING + VIEWERS or re.fullmatch(LINTERS, name) for name in programs)
    return bool(programs) and all(is_idle) and not {"cat", "head", "tail", "sed"} & set(programs[:1])


def runs_a_script(stage: Words) -> bool:
    return "/" in stage[0] or bool(
        re.fullmatch(r"(ba|z)?sh|python[\d.]*|node|ruby|perl|php|uv|poetry|\w+=.*", stage[0])
    )


def runs_a_linter(command: str) -> bool:
    return _starts(command, LINTERS)


def runs_tests(command: str) -> bool:
    """Guess whether the command runs tests. `make test` does, and the shell's own `test -f a` does not."""
    stages = [stage for stages in pipelines(command) for stage in stages if stage[0] not in ("test", "!")]
    is_target = any(re.fullmatch(TEST_TARGETS, _program(stage)) or "--test" in stage for stage in stages)
    return is_target or _starts(command, TEST_RUNNERS)


def expects_failure(command: str) -> bool:
    return any(stages[0][0] == "!" for stages in pipelines(command))


def has_its_own_environment(command: str) -> bool:
    return _starts(command, OWN_ENVIRONMENT)


def hiding_pipes(command: str) -> list[bool]:
    """Return, for each pipe, whether it only displays its first command's output and so would hide its failure."""
    return [all(map(_is_viewer, stages[1:])) for stages in pipelines(command) if stages[1:]]


def _is_viewer(stage: Words) -> bool:
    return _program(stage) in VIEWERS or (_program(stage) == "grep" and "-v" in stage and "-q" not in stage)
