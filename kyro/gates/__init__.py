"""The quality gates: checks that score a plan or its work, and then warn or block."""
