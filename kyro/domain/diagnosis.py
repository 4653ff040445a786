"""The record for one line of the report that `doctor` or `verify` prints."""

from typing import NamedTuple


class Diagnosis(NamedTuple):
    status: str
    name: str
    detail: str
    remedy: str | None = None
