"""The files in coverage_reports were written by jest, `go test` and JaCoCo 0.8.6, for the sources below."""

import shutil
from pathlib import Path

import pytest

from kyro.gates.reports import read_into

JS = "exports.total = (n) => {\n  if (n > 9) {\n    return 9;\n  }\n  return n;\n};\n"
GO = "package cart\n\nfunc Total(n int) int {\n\tif n > 9 {\n\t\t// The most.\n\n\t\treturn 9\n\t}\n\treturn n\n}\n"
GO_FILES = {
    "api/go.mod": "module example.com/shop/v2\n",
    "api/cart/cart.go": GO + "\nfunc Nothing() {}\n",
    "lib/go.mod": '// Money.\nmodule "example.com/money" // Quoted.\n',
    "lib/money.go": "package money\n\nfunc Cents(n int) int { return n * 100 }\n",
}
CORE, WEB = (f"{module}/src/main/java/shop/Cart.java" for module in ("core", "web"))
JAVA_FILES = dict.fromkeys((CORE, WEB), "package shop;\n")
CART = "packages/cart/src/cart.js"


def real(name):
    return (Path(__file__).with_name("coverage_reports") / name).read_text()


def read(project, files, place, report):
    """Each file's covered and measured lines, and the lines missed; or why the check fails."""
    for name, content in {**files, place: report.replace("ROOT", project.root.as_posix())}.items():
        project.write(name, content.encode())
    run = {}
    if failure := read_into(run, project.root, [place], {}, lambda measured: measured):
        return failure
    missed = run["coverage"]["changed"]["missed"]
    return {path: (n["covered"], n["lines"], missed.get(path)) for path, n in run["coverage"]["modules"].items()}


@pytest.mark.parametrize("setting", ["plain", "BOM and CRLF", "no git"])
@pytest.mark.parametrize(
    ("name", "place", "files", "expected"),
    [
        ("clover.xml", "packages/cart/coverage/clover.xml", {CART: JS, "src/cart.js": JS}, {CART: (3, 4, "3")}),
        ("go.txt", "cover.out", GO_FILES, {"api/cart/cart.go": (2, 3, "7"), "lib/money.go": (1, 1, None)}),
        ("jacoco.xml", "core/target/site/jacoco/jacoco.xml", JAVA_FILES, {CORE: (2, 4, "3,6")}),
        ("jacoco-aggregate.xml", "web/target/jacoco.xml", JAVA_FILES, {CORE: (2, 4, "3,6"), WEB: (1, 2, "3")}),
    ],
)
def test_a_real_report_names_the_files_of_each_module(project, name, place, files, expected, setting):
    report = real(name)
    if setting == "BOM and CRLF":
        report = "\ufeff" + report.replace("\n", "\r\n")
        files = {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in files.items()}
    if setting == "no git":
        shutil.move(project.root / ".git", project.root / "was-git")
    assert read(project, files, place, report) == expected


@pytest.mark.parametrize("mount", ["/no-such-mount/packages/cart", "/no-such-mount", "Q:\\build"])
def test_clover_from_a_container_is_matched_by_the_end_of_its_paths(project, mount):
    report = real("clover.xml").replace("ROOT/packages/cart", mount)
    assert read(project, {CART: JS, "src/cart.js": JS}, "packages/cart/clover.xml", report) == {CART: (3, 4, "3")}


def test_a_file_outside_the_workspace_is_not_taken_for_its_namesake(project, tmp_path_factory):
    outside = tmp_path_factory.mktemp("library") / "cart.js"
    outside.write_text(JS)
    report = real("clover.xml").replace(f"ROOT/{CART}", str(outside))
    assert list(read(project, {"cart.js": JS}, "clover.xml", report)) == ["(elsewhere)/cart.js"]


def test_clover_counts_statements_and_conditions_but_no_headings_or_tests(project):
    report = (
        '<coverage><project><package><file name="ROOT/a.php"><line num="1" type="method" count="0"/>'
        '<line num="2" type="cond" truecount="0" falsecount="2"/><line num="3" type="stmt" count="0"/></file></package>'
        '</project><testproject><file name="t.php"><line num="1" count="1"/></file></testproject></coverage>'
    )
    assert read(project, {"a.php": ""}, "clover.xml", report) == {"a.php": (1, 2, "3")}


def test_jacoco_finds_a_kotlin_file_by_the_package_that_it_declares(project):
    files = {"src/Cart.kt": "package shop\n", "other/Cart.kt": "package other\n"}
    assert list(read(project, files, "jacoco.xml", real("jacoco.xml").replace(".java", ".kt"))) == ["src/Cart.kt"]


def test_jacoco_does_not_guess_between_two_modules(project):
    assert list(read(project, JAVA_FILES, "jacoco.xml", real("jacoco.xml"))) == ["(elsewhere)/shop/Cart.java"]


def test_joined_go_profiles_add_up(project):
    report = real("go.txt").replace("8.3 1 0", "8.3 1 5") + real("go.txt")
    assert read(project, GO_FILES, "cover.out", report)["api/cart/cart.go"] == (3, 3, None)


def test_a_go_block_counts_no_comment_and_no_line_past_the_end_of_its_file(project):
    files = {"go.mod": "module m\n", "a.go": "func f() {\n\t/* one\n\ttwo */\n\tg()\n}\n"}
    assert read(project, files, "cover.out", "mode: set\nm/a.go:1.10,99999999999.2 1 0\n") == {"a.go": (0, 1, "4")}


@pytest.mark.parametrize(
    ("report", "why"),
    [
        ('<coverage version="1"><file path="a"><lineToCover lineNumber="1"/></file></coverage>', "which holds file"),
        ("<report><row/></report>", "its root element is report"),
        ("<CoverageSession/>", "its root element is CoverageSession"),
        ('<coverage><project><file name="a"><line num="1"/></file></project></coverage>', "attribute 'count'"),
        ("mode: set\nm/a.go:1.1,2", "line 2"),
        ('{"total": {}}', "not well-formed"),
    ],
)
def test_an_unknown_or_damaged_report_is_an_error_even_beside_a_good_one(project, report, why):
    project.write("build/junit.xml", "<testsuite><testcase/></testsuite>")
    project.write("build/other", report)
    failure = read_into({}, project.root, ["build/*"], {}, None)
    assert all(words in failure for words in ("build/other", why, "JaCoCo XML", "--report"))
