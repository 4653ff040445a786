"""Whole-process timings of Kyro against its budgets. Run with `python -m benchmarks`."""
