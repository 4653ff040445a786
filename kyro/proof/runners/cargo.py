"""Collect the test results of `cargo test`. A wrapper script runs this module in cargo's place.

Stable Rust has no report of tests, so their lines are read. What was built comes from cargo's JSON messages.
"""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from kyro.domain.model import Json
from kyro.proof.runners import wrapping
from kyro.proof.runners.runner import NOT_COMPILED, Job, Report, Result, Runner, in_tree, merged, numbered
from kyro.proof.runners.wrapping import Wrapped

OUTCOMES = {"ok": "passed", "FAILED": "failed", "ignored": "skipped"}
TEST_LINE = r"(?m)^test (.+?)(?: - (?:should panic|compile|compile fail))? \.\.\. (ok|FAILED|ignored)\b"
DOCTEST = r"(.+?) - (.*?) ?\(line \d+\)"
PANIC = r"(?s)panicked at ([^\n]+?):(\d+):\d+:\n(.*?)(?=\nnote: |\nstack backtrace|\Z)"
CHANGES_THE_OUTPUT = r"--(no-?capture|message-format|format|no-run|list|help)(=.*)?"


def prepare(job: Job, command: str, environment: dict[str, str]) -> str:
    wrapping.wrap_tests(job, environment, "cargo", '"test "*|"t "*|+*" test"')
    return command


def main(call: Wrapped) -> None:
    if any(re.fullmatch(CHANGES_THE_OUTPUT, word) for word in call.words):
        call.run_unchanged()
    os.environ.update(CARGO_TERM_COLOR="never", CARGO_TERM_QUIET="false", RUST_TEST_NOCAPTURE="0")
    words = [word for word in call.words if word not in ("-q", "--quiet")]
    end = words.index("--") if "--" in words else len(words)
    own = ["--message-format=json-render-diagnostics"]
    own += ["--no-fail-fast"] if call.job["keepGoing"] and "--no-fail-fast" not in words else []
    filters = {re.split(r"::| ", name.partition(" (doctest)")[0])[-1] for name in call.job["only"] or ()}
    call.run([*words[:end], *own, "--", *words[end + 1 :], *sorted(filters)], lambda lines: _read(call, lines))


def _read(call: Wrapped, lines: Iterator[str]) -> Report:
    built: dict[str, Json] = {}
    # What was printed while building, and then by each test program, whose first line names it.
    sections: list[list[str]] = [[]]
    for line in lines:
        if line.startswith('{"reason":'):
            message = json.loads(line)
            built[Path(message.get("executable") or "").name] = message
            continue
        print(line, end="")
        if re.match(r" +(Running|Doc-tests) ", line):
            sections.append([])
        sections[-1].append(line)
    building, *programs = ("".join(section) for section in sections)
    if errors := re.findall(r"(?m)^error\b.*", building) if "could not compile" in building else []:
        return Report({}, [Result("failed", message=f"{NOT_COMPILED}: " + "\n".join(errors[:10]))])
    top = Path(call.ask("locate-project", "--workspace", "--message-format=plain").strip()).parent
    return merged([_report(printed, built, top, call.tree) for printed in programs]) or Report({})


def _report(printed: str, built: dict[str, Json], top: Path, tree: Path) -> Report:
    head = re.findall(r"[\w.-]+", printed.partition("\n")[0])
    crate = next((Path(built[word]["target"]["src_path"]) for word in head if word in built), top)
    said = dict(re.findall(r"(?ms)^---- ([^\n]+) stdout ----\n(.*?)(?=^---- |^failures:|\Z)", printed))
    rows = []
    for test, word in re.findall(TEST_LINE, printed.partition("\nfailures:\n")[0]):
        path, name = _locate(test, crate, top)
        file = in_tree(path, tree)
        result = _failure(said.get(test, ""), file, top, tree) if word == "FAILED" else Result(OUTCOMES[word], file)
        rows.append((f"{file}::{name}", result))
    # Tests end in any order, and doctests that share a name must be numbered alike each time.
    order = [[int(line) for line in re.findall(r"\(line (\d+)", test)] for test, _ in re.findall(TEST_LINE, printed)]
    results = numbered(row for _, row in sorted(zip(order, rows, strict=False)))
    has_crashed = "process didn't exit successfully" in printed and "\ntest result: " not in printed
    crash = Result("failed", in_tree(crate, tree), printed.strip().rpartition("\n")[2].strip())
    return Report(results, [crash] if has_crashed else [], is_complete=not has_crashed)


def _locate(test: str, crate: Path, top: Path) -> tuple[Path, str]:
    """The file that holds the test, by the usual layout of modules, and the test's name within it."""
    if doctest := re.fullmatch(DOCTEST, test):
        return top / doctest[1], f"{doctest[2]} (doctest)".lstrip()
    modules = test.split("::")
    for end in range(len(modules) - 1, 0, -1):
        folder = crate.parent.joinpath(*modules[:end])
        for file in (folder.with_suffix(".rs"), folder / "mod.rs"):
            if file.is_file():
                return file, "::".join(modules[end:])
    return crate, test


def _failure(said: str, file: str, top: Path, tree: Path) -> Result:
    if not (panic := re.search(PANIC, said)):
        return Result("failed", file, said.strip()[:2000])
    place = in_tree(top / panic[1], tree)
    above = (tree / place).read_text("utf-8", "replace").split("\n")[: int(panic[2])] if place else []
    # A source file holds its tests too, and a panic among those is no crash of the project's.
    is_in_a_test = any(re.match(r"\s*#\[(cfg\(test\)|test)\]", line) for line in above) or " - " in said[:200]
    message = re.sub(r"\s*\n\s*(left|right):", r", \1:", panic[3].strip())[:2000]
    return Result("failed", file, message, "" if is_in_a_test else place)


RUNNER = Runner(prepare, lambda job: wrapping.saved_reports(job, "cargo"))

if __name__ == "__main__":
    main(wrapping.handed_over())
