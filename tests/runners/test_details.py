"""What is particular to one runner, or to a workspace of several packages."""

import json

import pytest

from tests.proof.shop import RECORD, apply, begin
from tests.runners.samples import NODE, SAMPLES, TSCONFIG, VITEST, assert_equal, javascript, package

pytestmark = pytest.mark.runners


def proof(project):
    evidence = project.ok(*RECORD)["evidence"]
    return evidence["failedBefore"] or evidence["why"]


def linked_packages(set_up, main):
    files = {
        "package.json": json.dumps({"private": True, "workspaces": ["packages/*"]}),
        "packages/money/package.json": package("vitest run", name="@shop/money", main=main),
        "packages/money/index.js": "export const round = (amount) => Math.floor(amount);\n",
        "packages/money/index.test.js": f'{VITEST}\nit("loads", () => import("./index.js"));\n',
        "packages/money/dist/index.js": "export const round = (amount) => Math.round(amount);\n",
        "packages/till/package.json": package("node --test", name="till", dependencies={"@shop/money": "*"}),
        "packages/till/till.test.js": f'{NODE}\nimport {{ round }} from "@shop/money";\nit("is there", () => {{}});\n',
        "packages/other/package.json": package("exit 1", name="other"),
    }
    project = set_up(files)
    (project.root / "node_modules/@shop").mkdir()
    (project.root / "node_modules/@shop/money").symlink_to("../../packages/money")
    begin(project, "fix")
    rounds = '\nit("rounds up", () => assert.equal(round(1.6), 2));\n'
    apply(project, [("packages/money/index.js", "floor", "round"), ("packages/till/till.test.js", rounds)])
    return project


def test_a_change_to_one_package_is_proven_by_the_package_that_links_to_it(set_up):
    project = linked_packages(set_up, "index.js")
    assert proof(project) == ["packages/till/till.test.js::rounds up"]
    assert len(project.task("T1")["evidence"]["runs"]) == 2


def test_a_package_that_is_used_through_its_ignored_build_is_never_refused(set_up):
    assert "Kyro cannot tell" in proof(linked_packages(set_up, "dist/index.js"))


def test_tests_that_run_from_compiled_typescript_prove_a_new_function(set_up):
    options = {**TSCONFIG, "types": ["node"], "module": "nodenext", "outDir": "dist"}
    settings = {"tsconfig.json": json.dumps({"compilerOptions": options})}
    sample = javascript("tsc && node --test dist/*.test.js", NODE, assert_equal, "ts", files=settings)
    project = set_up(sample.files)
    begin(project)
    apply(project, [sample.function, *sample.test(sample.honest)])
    assert proof(project) == ["dist/cart.test.js::has a mean"]


STATUSES = """
let tries = 0;
it.todo("later");
it.skip("never", () => {});
it("twice", () => {});
it("twice", () => {});
it.each([[-1], [-2]])("ignores %i", (price) => { expect(total([price])).toBe(0); });
"""
RETRIED = {
    "vitest": 'it("at last", { retry: 1 }, () => { expect(tries++).toBe(1); });',
    "jest": 'import.meta.jest.retryTimes(1);\nit("at last", () => { expect(tries++).toBe(1); });',
}


@pytest.mark.parametrize("runner", RETRIED)
def test_todos_skips_cases_namesakes_and_retries_are_told_apart(set_up, runner):
    sample, file = SAMPLES[runner], "src/cart.test.js"
    project = set_up(sample.files)
    begin(project, "fix")
    apply(project, [sample.fix[0], (file, STATUSES + RETRIED[runner])])
    evidence = project.ok(*RECORD)["evidence"]
    assert evidence["failedBefore"] == [f"{file}::ignores -1", f"{file}::ignores -2"]
    assert evidence["runs"][0]["tests"] == {"run": 7, "failed": 0, "skipped": 2}
    assert evidence["flakyTests"] == [f"{file}::at last"]


def test_node_counts_subtests_and_no_todo_and_keeps_the_users_reporter(set_up):
    sample = javascript("node --test --test-reporter=dot", NODE, assert_equal)
    project = set_up(sample.files)
    begin(project, "fix")
    more = """it("later", { todo: true }, () => assert.fail());
it("prices", (t) => t.test("below zero", () => assert.equal(total([-1]), 0)));"""
    apply(project, [sample.fix[0], ("src/cart.test.js", more)])
    assert "src/cart.test.js::prices::below zero" in proof(project)


@pytest.mark.parametrize("runner", ["vitest", "jest", "node", "go", "cargo", "maven"])
def test_an_old_failure_can_be_tolerated_behind_make(set_up, runner):
    sample = SAMPLES[runner]
    file, old, new = sample.breakage
    project = set_up({**sample.files, file: sample.files[file].replace(old, new)})
    check = next(check for check in project.ok("check", "list")["checks"] if check["id"] == "test")
    project.write("Makefile", f"test:\n\t{check['run']}\n\ttest ! -e unfinished\n")
    project.ok("check", "add", "make", "--run", "make test", "--on", "close")
    project.commit()
    assert project.ok("check", "tolerate", "make")["tolerated"] == [sample.label_test]
    project.ok("check", "try", "make")
    project.write("unfinished", "")
    project.refused("CHECK_FAILED", "check", "try", "make")


def test_a_go_test_of_a_panic_needs_no_assertion_and_a_build_tag_drops_a_file(set_up):
    first = "\nfunc First(prices []int) int {\n\treturn prices[0]\n}\n"
    sample = SAMPLES["go"]
    project = set_up({**sample.files, "cart/cart.go": sample.files["cart/cart.go"] + first})
    begin(project, "fix")
    apply(project, [("cart/cart.go", "\treturn prices[0]", "\treturn append(prices, 0)[0]")])
    project.write(
        "cart/first_test.go", 'package cart\n\nimport "testing"\n\nfunc TestNone(t *testing.T) { First(nil) }\n'
    )
    apply(project, [("cart/cart_test.go", "package cart", "//go:build never\n\npackage cart")])
    assert proof(project) == ["cart/first_test.go::TestNone"]
    assert "cart/cart_test.go::TestLabel" in project.task("T1")["evidence"]["droppedTests"]


def test_a_doctest_in_a_cargo_workspace_proves_a_fix_twice_over_with_a_warm_build(set_up):
    sample = SAMPLES["cargo"]
    files = {f"crates/shop/{name}": content for name, content in sample.files.items()}
    project = set_up({**files, "Cargo.toml": '[workspace]\nresolver = "2"\nmembers = ["crates/*"]\n'})
    begin(project, "fix")
    file = "crates/shop/src/cart.rs"
    apply(project, [(file, *sample.fix[0][1:]), (file, "total(&[1])", "total(&[1, -1])")])
    assert proof(project) == proof(project) == [f"{file}::cart::total (doctest)"]
    assert (project.home / ".cache/target/debug").is_dir()


def test_a_rust_function_with_no_zero_value_is_checked_when_new_and_proven_when_fixed(set_up):
    sample = SAMPLES["cargo"]
    project = set_up(sample.files)
    begin(project)
    size = "#[derive(Debug, PartialEq)]\npub struct Size(usize);\n"
    size += "pub fn size(prices: &[i32]) -> Size { Size(prices.len()) }"
    apply(project, [("src/cart.rs", "// More code.", size), *sample.test("assert_eq!(size(&[0, 1]), Size(2));")])
    assert "cannot empty size" in proof(project)
    project.ok("add-emergent", "--title", "Fix", "--acceptance", "No free item counts.", "--kind", "fix")
    apply(project, [("src/cart.rs", "Size(prices.len())", "Size(prices.iter().filter(|p| **p > 0).count())")])
    apply(project, [("src/cart.rs", "Size(2)", "Size(1)")])
    assert project.ok("record-evidence", "E1", "--summary", "Made.", "--changed-tests", "Meant.")["grade"] == "proven"


def test_classes_that_maven_left_in_the_copy_do_not_hide_a_missing_test(set_up):
    sample = SAMPLES["maven"]
    project = set_up(sample.files)
    begin(project)
    apply(project, [sample.function])
    project.refused("NOT_PROVEN", *RECORD)
