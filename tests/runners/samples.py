"""One small project for each runner, with the same edits spelled in its language. Edits are those of `shop.apply`."""

import json
from typing import NamedTuple

from tests.support import ROOT

PACKAGES = ROOT / ".tools/node/node_modules"


class Sample(NamedTuple):
    files: dict
    # Makes `total` ignore negative prices, and tests that.
    fix: list
    fix_test: str
    # Adds `mean`.
    function: tuple
    # Adds a test with this body.
    test: object
    new_test: str
    honest: str
    hollow: str
    # Breaks `label`, and hides that from its test.
    breakage: tuple
    skip: tuple
    label_test: str


def package(script, **more):
    return json.dumps({"name": "shop", "type": "module", "scripts": {"test": script}, **more}, indent=2)


def javascript(script, head, check, suffix="js", imported="js", more=None, files=None):
    """`check` spells an assertion that two values are equal."""
    source, tests = f"src/cart.{suffix}", f"src/cart.test.{suffix}"
    many, one = (": number[]", ": number") if suffix == "ts" else ("", "")
    cart = f'"./cart{imported and "."}{imported}"'
    suite = f"""{head}
import {{ label, total }} from {cart};

describe("cart", () => {{
  it("adds", () => {{ {check("total([1, 2])", 3)} }});
  it("labels", () => {{ {check("label(305)", '"3.05"')} }});
}});
"""
    code = f"""export const total = (prices{many}){one} => prices.reduce((sum, price) => sum + price, 0);

export function label(cents{one}) {{
  return (cents / 100).toFixed(2);
}}
"""
    return Sample(
        {source: code, tests: suite, "package.json": package(script, **more or {}), **(files or {})},
        [
            (source, "sum + price", "sum + Math.max(price, 0)"),
            (
                tests,
                '  it("labels"',
                f'  it("takes no (negative) price", () => {{ {check("total([-1])", 0)} }});\n  it("labels"',
            ),
        ],
        f"{tests}::cart::takes no (negative) price",
        (source, f"\nexport function mean(prices{many}){one} {{\n  return total(prices) / prices.length;\n}}\n"),
        lambda body: [
            (tests, "label, total", "label, mean, total"),
            (tests, f'\nit("has a mean", () => {{ {body} }});\n'),
        ],
        f"{tests}::has a mean",
        check("mean([1, 3])", 2),
        check("typeof mean", '"function"'),
        (source, "toFixed(2)", "toFixed(1)"),
        (tests, 'it("labels"', 'it.skip("labels"'),
        f"{tests}::cart::labels",
    )


def expect(value, wanted):
    return f"expect({value}).toBe({wanted});"


def assert_equal(value, wanted):
    return f"assert.equal({value}, {wanted});"


VITEST = 'import { describe, expect, it } from "vitest";'
NODE = 'import assert from "node:assert";\nimport { describe, it } from "node:test";'
TSCONFIG = {"strict": True, "esModuleInterop": True, "skipLibCheck": True, "target": "es2020", "types": ["jest"]}

GO_TESTS = """package cart

import "testing"

func TestTotal(t *testing.T) {
	for name, prices := range map[string][]int{"two": {1, 2}} {
		t.Run(name, func(t *testing.T) {
			if Total(prices) != 3 {
				t.Fatal("not 3")
			}
		})
	}
}

func TestLabel(t *testing.T) {
	if got := Label(305); got != "3.05" {
		t.Errorf("got %s", got)
	}
}
"""
GO_CODE = """package cart

import "fmt"

func Total(prices []int) (sum int) {
	for _, price := range prices {
		sum += price
	}
	return
}

func Label(cents int) string {
	return fmt.Sprintf("%d.%02d", cents/100, cents%100)
}
"""
GO = Sample(
    {"go.mod": "module example.test/shop\n\ngo 1.21\n", "cart/cart.go": GO_CODE, "cart/cart_test.go": GO_TESTS},
    [("cart/cart.go", "+= price", "+= max(price, 0)"), ("cart/cart_test.go", '{"two"', '{"negative": {3, -1}, "two"')],
    "cart/cart_test.go::TestTotal/negative",
    ("cart/cart.go", "\nfunc Mean(prices []int) (int, error) {\n\treturn Total(prices) / len(prices), nil\n}\n"),
    lambda body: [("cart/cart_test.go", f"\nfunc TestMean(t *testing.T) {{\n\t{body}\n}}\n")],
    "cart/cart_test.go::TestMean",
    'if got, _ := Mean([]int{1, 3}); got != 2 { t.Fatal("not 2") }',
    "if _, err := Mean([]int{1}); err != nil { t.Fatal(err) }",
    ("cart/cart.go", "%02d", "%d"),
    ("cart/cart_test.go", "\tif got :=", "\tt.Skip()\n\tif got :="),
    "cart/cart_test.go::TestLabel",
)

RUST_CODE = """/// ```
/// assert_eq!(shop::cart::total(&[1]), 1);
/// ```
pub fn total(prices: &[i32]) -> i32 {
    prices.iter().sum()
}

pub fn label(cents: i32) -> String {
    format!("{}.{:02}", cents / 100, cents % 100)
}

// More code.

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels() {
        assert_eq!(label(305), "3.05");
    }
    // More tests.
}
"""
CARGO = Sample(
    {
        "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/lib.rs": "pub mod cart;\n",
        "src/cart.rs": RUST_CODE,
    },
    [
        ("src/cart.rs", "iter().sum()", "iter().filter(|price| **price > 0).sum()"),
        ("src/cart.rs", "// More tests.", "#[test]\n    fn no_negatives() { assert_eq!(total(&[2, -1]), 2); }"),
    ],
    "src/cart.rs::tests::no_negatives",
    (
        "src/cart.rs",
        "// More code.",
        "pub fn mean(prices: &[i32]) -> Result<i32, String> {\n    Ok(total(prices) / prices.len() as i32)\n}",
    ),
    lambda body: [
        ("src/cart.rs", "    use super::*;\n", f"    use super::*;\n    #[test]\n    fn means() {{ {body} }}\n")
    ],
    "src/cart.rs::tests::means",
    "assert_eq!(mean(&[1, 3]), Ok(2));",
    "assert!(mean(&[1, 3]).is_ok());",
    ("src/cart.rs", ":02}", "}"),
    ("src/cart.rs", "    fn labels", "    #[ignore]\n    fn labels"),
    "src/cart.rs::tests::labels",
)


def plugin(name, version):
    return f"<plugin><artifactId>maven-{name}-plugin</artifactId><version>{version}</version></plugin>"


POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
  <properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target>
  </properties>
  <dependencies><dependency>
    <groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter-engine</artifactId><version>debian</version>
  </dependency></dependencies>
  <build><plugins>{plugin("resources", "3.3.0")}{plugin("compiler", "3.10.1")}{plugin("surefire", "2.22.3")}
  </plugins></build>
</project>
"""
CART, CART_TEST = "src/main/java/shop/Cart.java", "src/test/java/shop/CartTest.java"
JAVA_CODE = """package shop;

public class Cart {
    static int total(int... prices) {
        return java.util.Arrays.stream(prices).sum();
    }

    static String label(int cents) {
        return String.format("%d.%02d", cents / 100, cents % 100);
    }
    // More code.
}
"""
JAVA_TESTS = """package shop;

import static org.junit.jupiter.api.Assertions.*;
import org.junit.jupiter.api.*;

class CartTest {
    @Test void labels() { assertEquals("3.05", Cart.label(305)); }
    // More tests.
}
"""
MAVEN = Sample(
    {
        "pom.xml": POM,
        ".mvn/maven.config": "-o\n-Dmaven.repo.local=/usr/share/maven-repo\n",
        CART: JAVA_CODE,
        CART_TEST: JAVA_TESTS,
    },
    [
        (CART, "(prices).sum()", "(prices).filter(price -> price > 0).sum()"),
        (CART_TEST, "// More tests.", "@Test void noNegatives() { assertEquals(2, Cart.total(2, -1)); }"),
    ],
    f"{CART_TEST}::noNegatives",
    (CART, "// More code.", "static int mean(int... prices) { return total(prices) / prices.length; }"),
    lambda body: [(CART_TEST, "class CartTest {\n", f"class CartTest {{\n    @Test void means() {{ {body} }}\n")],
    f"{CART_TEST}::means",
    "assertEquals(2, Cart.mean(1, 3));",
    "assertDoesNotThrow(() -> Cart.mean(1, 3));",
    (CART, "%02d", "%d"),
    (CART_TEST, "@Test void labels", "@Disabled @Test void labels"),
    f"{CART_TEST}::labels",
)

SAMPLES = {
    "vitest": javascript("vitest", VITEST, expect),
    "vitest with TypeScript": javascript("vitest run", VITEST, expect, "ts", ""),
    "jest": javascript("NODE_OPTIONS=--experimental-vm-modules jest", "", expect),
    "jest with TypeScript": javascript(
        "jest --bail",
        "",
        expect,
        "ts",
        "",
        {"type": "commonjs", "jest": {"preset": "ts-jest"}},
        {"tsconfig.json": json.dumps({"compilerOptions": TSCONFIG})},
    ),
    "node": javascript("node --test", NODE, assert_equal),
    "node with TypeScript": javascript("tsx --test src/*.test.ts", NODE, assert_equal, "ts"),
    "go": GO,
    "cargo": CARGO,
    "maven": MAVEN,
}
