"""What Kyro reads from each language's source, with no runner."""

import pytest

from kyro.proof.languages.registry import language_of

FUNCTIONS = {
    "a.js": (
        "export const a = (x) => x; class K extends L { constructor() { super(); f() } set v(x) {} }\n"
        'app.get("/cart", function () {}); (function () { function inner() {} })(); exports.b = async () => {}',
        ["a", "K.constructor", "K.v", 'app.get("/cart")', "inner", "exports.b"],
    ),
    "a.tsx": ("function A<T>(p: T): Node { return <b /> }\nfunction over(a: string): void;", ["A"]),
    "a.go": ("package a\nfunc (c *Cart[T]) Add() (a, b int) { return }\nfunc Asm()\nfunc F() {}", ["Cart.Add", "F"]),
    "a.rs": (
        "impl Show for A { fn show(&self) -> &str { x } }\nmod m { fn f() {} }\n#[cfg(test)]\nmod t { fn g() {} }",
        ["A as Show::show", "m::f"],
    ),
    "A.java": ("class A { int f(int a) { } int f() { } interface B { void g(); } }", ["A.f(int)", "A.f()"]),
}


@pytest.mark.parametrize("path", FUNCTIONS)
def test_functions_are_found_and_emptied_one_by_one_whatever_the_line_endings(path):
    (text, names), language = FUNCTIONS[path], language_of(path)
    source, from_windows = text.encode(), f"\ufeff// Café.\n{text}".replace("\n", "\r\n").encode()
    before = language.functions(source)
    assert list(before) == ["", *names]
    assert language.functions(from_windows) == before
    for name in names:
        emptied = language.emptied(from_windows, [name])
        assert [other for other, code in language.functions(emptied).items() if code != before[other]] == ["", name]
        assert language.functions(language.with_bodies_of(emptied, source, [name])) == before


SUITES = {
    "a.test.js": (
        """import { a } from "./a"; const limit = 1;
        describe("cart", () => { beforeEach(() => setUp()); it.each([1])("adds %i up", () => expect(a(limit))); });
        for (const n of [1]) test(`loops ${n}`, () => { expect(true).toBe(true); });""",
        ("cart::adds 1 up", "loops 1"),
        ["limit = 1", "setUp", "[1])("],
    ),
    "a_test.go": (
        "package a\nvar limit = 1\nfunc TestA(t *testing.T) { check(t, limit) }\nfunc TestB(t *testing.T) { f() }",
        ("TestA/a_case", "TestB"),
        ["limit = 1"],
    ),
    "a.rs": (
        "fn f() {}\n#[cfg(test)]\nmod t { const N: u8 = 1; #[test] fn a() { assert!(N) } #[test] fn b() { f(); } }",
        ("t::a", "t::b"),
        ["u8 = 1"],
    ),
    "ATest.java": (
        "class ATest { @Test void b() { assertTrue(true); } int n() { return 1; }\n"
        "@Nested class In { @BeforeEach void up() { setUp(); }"
        "@ParameterizedTest void a(int x) { assertEquals(n()); } } }",
        ("In::a(int)[1]", "b"),
        ["return 1", "setUp"],
    ),
}


@pytest.mark.parametrize("path", SUITES)
def test_a_test_is_edited_through_what_it_uses_and_one_that_asserts_nothing_is_known(path):
    text, names, used = SUITES[path]
    asserting, hollow = (f"{path}::{name}" for name in names)
    before = language_of(path).outline(text.encode())
    assert [before.part_of(name) in before.without_assertion for name in (asserting, hollow)] == [False, True]
    for old in used:
        after = language_of(path).outline(text.replace(old, old.replace("1", "2").replace("Up", "It")).encode())
        assert after.digest_of(asserting) != before.digest_of(asserting)
        assert after.digest_of(hollow) == before.digest_of(hollow)


@pytest.mark.parametrize("path", FUNCTIONS)
@pytest.mark.parametrize("source", [b"", b"\xff\x00 fn func ({[", b"(" * 5000 + b")" * 5000])
def test_a_file_that_is_no_source_has_no_functions_and_no_tests(path, source):
    language = language_of(path)
    assert (list(language.functions(source)), list(language.outline(source).tests)) == ([""], [])
