"""Collect the test results of `go test` from its `-json` events. A wrapper script runs this module in go's place."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from kyro.proof.runners import wrapping
from kyro.proof.runners.runner import NOT_COMPILED, Job, Report, Result, Runner, in_tree, merged
from kyro.proof.runners.wrapping import Wrapped

OUTCOMES = {"pass": "passed", "fail": "failed", "skip": "skipped"}
FRAMING = r"\s*(=== |--- )"
RUNS_NO_TEST = r"--?(c|list|h|help)(=.*)?"


def prepare(job: Job, command: str, environment: dict[str, str]) -> str:
    wrapping.wrap_tests(job, environment, "go", '"test "*')
    return command


def main(call: Wrapped) -> None:
    if any(re.fullmatch(RUNS_NO_TEST, word) for word in call.words):
        call.run_unchanged()
    more = ["-json", *(["-failfast=false"] if call.job["keepGoing"] else [])]
    if call.job["only"]:
        tests = {name.partition("::")[2].partition("/")[0] for name in call.job["only"]}
        more.append(f"-run=^({'|'.join(sorted(tests))})$")
    end = call.words.index("-args") if "-args" in call.words else len(call.words)
    call.run([*call.words[:end], *more, *call.words[end:]], Events(call).read)


class Events:
    def __init__(self, call: Wrapped) -> None:
        self._call = call
        listed = call.ask("list", "-m", "-f", "{{.Path}} {{.Dir}}").splitlines()
        self._modules = sorted((line.partition(" ")[::2] for line in listed), reverse=True)
        self._output: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._outcomes: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        self._build_errors: list[str] = []

    def read(self, lines: Iterator[str]) -> Report:
        words = {word.replace("--", "-") for word in self._call.words}
        for line in lines:
            event = json.loads(line) if line.startswith('{"') else {"Action": "build-output", "Output": line}
            package, test, said = event.get("Package", ""), event.get("Test", ""), event.get("Output", "")
            if event["Action"] == "build-output":
                self._build_errors.append(said)
            elif said:
                self._output[package, test].append(said)
            elif test and event["Action"] == "run":
                # Count it as failed until its result arrives, since the test may end the whole process.
                self._outcomes[package][test].append("failed")
            elif event["Action"] in OUTCOMES:
                self._outcomes[package][test][-1:] = [OUTCOMES[event["Action"]]]
            if "-json" in words:
                print(line, end="")
            elif "-v" in words or not test:
                print(said, end="")
            elif event["Action"] == "fail":
                print(*self._output[package, test], sep="", end="")
        return merged([self._report(package) for package in self._outcomes]) or Report({})

    def _report(self, package: str) -> Report:
        outcomes, folder, results = self._outcomes[package], self._folder(package), {}
        for test, runs in outcomes.items():
            if test:
                file = in_tree(_test_files(folder).get(test.partition("/")[0], ""), self._call.tree)
                result = self._failure(package, test, file) if "failed" in runs else Result(runs[-1], file)
                results[f"{file or package}::{test}"] = result
        printed = "".join(line for (owner, _), lines in self._output.items() if owner == package for line in lines)
        is_complete = not re.search(r"(?m)^(panic|fatal error): ", printed)
        if "failed" not in outcomes[""] or any(result.outcome == "failed" for result in results.values()):
            return Report(results, [], is_complete)
        errors = [line for line in self._build_errors if not line.startswith("#")]
        message = f"{NOT_COMPILED}: {''.join(errors)}" if errors and not results else printed
        return Report(results, [Result("failed", message=message.replace(f"{self._call.tree}/", "")[:2000])])

    def _failure(self, package: str, test: str, file: str) -> Result:
        tree, own = self._call.tree, self._output[package, test]
        said = [line.strip() for line in own if line.strip() and not re.match(FRAMING, line)]
        frames = (in_tree(path, tree) for path in re.findall(r"(?m)^\t(/.+\.go):\d+", "".join(own)))
        message = "\n".join(said).replace(f"{tree}/", "")[:2000] or "one of its subtests failed"
        return Result("failed", file, message, next(filter(None, frames), ""))

    def _folder(self, package: str) -> Path:
        homes = (home + package[len(name) :] for name, home in self._modules if f"{package}/".startswith(f"{name}/"))
        return Path(next(homes, "."))


@cache
def _test_files(folder: Path) -> dict[str, Path]:
    """Map each function in a folder's test files to its file, since Go's events name only a test's package."""
    sources = {file: file.read_text("utf-8", "replace") for file in folder.resolve().glob("*_test.go")}
    return {name: file for file, source in sources.items() for name in re.findall(r"(?m)^func (\w+)\(", source)}


RUNNER = Runner(prepare, lambda job: wrapping.saved_reports(job, "go"))

if __name__ == "__main__":
    main(wrapping.handed_over())
