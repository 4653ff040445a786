"""One line of `doctor` or `verify`."""

from typing import NamedTuple


class Diagnosis(NamedTuple):
    status: str
    name: str
    detail: str
    remedy: str | None = None
