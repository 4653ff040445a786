"""Tests that hold later versions to the release: its interface keeps working, and what it stored still opens.

`snapshots/` says what the release did; `record.py` wrote it. When a test here fails, mend the code, not the snapshot.
"""
