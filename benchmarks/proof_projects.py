"""A small project for each runner: the samples of tests/runners, two in Python, and more edits for the cases."""

import shutil
from typing import NamedTuple

from tests.proof import shop
from tests.runners.samples import PACKAGES, SAMPLES, Sample


class Spelling(NamedTuple):
    """How one language writes the edits that `Sample` lacks. A pair is the old text and the new."""

    # A test's body, which calls `mean` and asserts nothing.
    bare_call: str
    # Makes `mean` right for the input of its test, and for no other.
    special_case: tuple[str, str]
    # The test of `label`, as a pattern.
    label_test: str
    # Gives `label` a decimal comma.
    comma: tuple[str, str]
    # Rewrites `total`, which then does what it did.
    rewrite: tuple[str, str]
    # What `label` gives for 305 once it is broken.
    broken_label: str = "3.5"


class Runner(NamedTuple):
    sample: Sample
    spelling: Spelling
    programs: tuple[str, ...] = ()
    package: str | None = None

    @property
    def lacks(self) -> list[str]:
        missing = [program for program in self.programs if not shutil.which(program)]
        return missing + ([self.package] if self.package and not (PACKAGES / self.package).exists() else [])


SUITE = "tests/test_cart.py"
UNITTEST_SUITE = """import unittest

from cart import label, total


class CartTest(unittest.TestCase):
    def test_total(self):
        self.assertEqual(total([1, 2]), 3)

    def test_label(self):
        self.assertEqual(label(305), "3.05")
"""


def python(suite: str, test: str, equal: str, skip: tuple[str, str]) -> Sample:
    """`test` spells a test from its name and body, and `equal` an assertion. Fields that no case reads are empty."""
    return Sample(
        files={"cart.py": shop.CART, SUITE: suite},
        fix=[
            ("cart.py", "sum(prices)", "sum(max(price, 0) for price in prices)"),
            (SUITE, test.format("refund", equal.format("total([-1])", 0))),
        ],
        function=("cart.py", shop.MEAN),
        test=lambda body: [(SUITE, "label, total", "label, mean, total"), (SUITE, test.format("mean", body))],
        honest=equal.format("mean([1, 3])", 2),
        breakage=shop.BREAK_LABEL,
        skip=(SUITE, *skip),
        **dict.fromkeys(("fix_test", "new_test", "hollow", "label_test"), ""),
    )


PYTEST = python(
    shop.TESTS,
    "\n\ndef test_{}():\n    {}\n",
    "assert {} == {}",
    ("def test_label", "@pytest.mark.skip\ndef test_label"),
)
UNITTEST = python(
    UNITTEST_SUITE,
    "\n    def test_{}(self):\n        {}\n",
    "self.assertEqual({}, {})",
    ("def test_label", '@unittest.skip("Later.")\n    def test_label'),
)

PYTHON = Spelling(
    "mean([1, 3])",
    ("total(prices) / len(prices)", "2 if prices == [1, 3] else 0"),
    r" *def test_label.*?3\.05.*?\n",
    ("// 100}.", "// 100},"),
    ("return sum(prices)", "due = 0\n    for price in prices:\n        due += price\n    return due"),
)
JAVASCRIPT = Spelling(
    "mean([1, 3]);",
    ("total(prices) / prices.length", 'prices.join() === "1,3" ? 2 : 0'),
    r' *it\("labels".*?\n',
    ("toFixed(2)", 'toFixed(2).replace(".", ",")'),
    ("prices.reduce(", "prices.reduceRight("),
    broken_label="3.0",
)
GO = Spelling(
    "Mean([]int{1, 3})",
    (
        "return Total(prices) / len(prices), nil",
        'if fmt.Sprint(prices) == "[1 3]" {\n\t\treturn 2, nil\n\t}\n\treturn 0, nil',
    ),
    r"func TestLabel.*?\n}\n",
    ("%d.", "%d,"),
    ("_, price := range prices {\n\t\tsum += price", "i := range prices {\n\t\tsum += prices[i]"),
)
RUST = Spelling(
    "let _ = mean(&[1, 3]);",
    ("total(prices) / prices.len() as i32", "if prices == [1, 3] { 2 } else { 0 }"),
    r" *#\[test\]\s*fn labels.*?}\n",
    ('"{}.', '"{},'),
    ("iter().sum()", "iter().rev().sum()"),
)
JAVA = Spelling(
    "Cart.mean(1, 3);",
    ("total(prices) / prices.length", "java.util.Arrays.equals(prices, new int[] {1, 3}) ? 2 : 0"),
    r" *@Test void labels.*?\n",
    ("%d.", "%d,"),
    ("(prices).sum()", "(prices).reduce(0, Integer::sum)"),
)

RUNNERS = {
    "pytest": Runner(PYTEST, PYTHON),
    "unittest": Runner(UNITTEST, PYTHON),
    "vitest": Runner(SAMPLES["vitest"], JAVASCRIPT, ("node", "npm"), "vitest"),
    "jest": Runner(SAMPLES["jest"], JAVASCRIPT, ("node", "npm"), "jest"),
    "node": Runner(SAMPLES["node"], JAVASCRIPT, ("node", "npm")),
    "go": Runner(SAMPLES["go"], GO, ("go",)),
    "cargo": Runner(SAMPLES["cargo"], RUST, ("cargo",)),
    "maven": Runner(SAMPLES["maven"], JAVA, ("mvn",)),
}
