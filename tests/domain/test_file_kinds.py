import pytest

from kyro.domain.evidence.file_kinds import is_test_file, may_hold_test_code


@pytest.mark.parametrize("path", ["tests/cart.py", "e2e/login.ts", "cart-test.js", "APITests.cs", "CartSpec.kt"])
def test_a_test_is_one_to_traceability_and_to_the_integrity_gate(path):
    assert is_test_file(path) and may_hold_test_code(path)


@pytest.mark.parametrize("path", ["src/lib.rs", "conftest.py", "spec/support/helper.rb"])
def test_the_gate_also_reads_other_files_that_can_weaken_tests(path):
    assert may_hold_test_code(path) and not is_test_file(path)


@pytest.mark.parametrize("path", ["tests/data/orders.json", "spec/api.md", "src/latest.py", "src/ABTest.tsx"])
def test_the_gate_reads_neither_data_nor_plain_source(path):
    assert not may_hold_test_code(path)
