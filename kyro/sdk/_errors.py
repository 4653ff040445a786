"""The exceptions. The family is closed: a new code joins one of these classes."""

from typing import Any

from kyro.domain import errors
from kyro.domain.errors import Code
from kyro.domain.model import Json


class KyroError(errors.KyroError):
    """Has `code`, `message`, `remedy` and `details`, as `--json` does. `data` is the report of a verb that made one."""

    data: Json | None = None

    def __str__(self) -> str:
        return f"{self.code}: {self.message}\nhint: {self.remedy}"

    def __reduce__(self) -> tuple[Any, ...]:
        """So that it can cross from a worker process."""
        return type(self), (self.code, self.message, self.remedy, self.details), self.__dict__


class InvalidInputError(KyroError):
    """An argument, a plan or a JSON file is malformed."""


class NotFoundError(KyroError):
    """There is no such scope, sprint, task or debt item."""


class CheckFailedError(KyroError):
    """The work did not hold up: a check, the experiment, a gate, the scan for secrets or the analysis failed."""


class ConflictError(KyroError):
    """Something changed meanwhile, or another writer holds the lock. Look again, then retry."""


class StateError(KyroError):
    """Kyro's files are missing, damaged or not writable."""


class RefusedError(KyroError):
    """A rule or the policy does not allow this now, or it needs `confirm=True`."""


CODES: dict[type[KyroError], tuple[Code, ...]] = {
    InvalidInputError: ("INVALID_INPUT", "INVALID_JSON"),
    NotFoundError: ("DEBT_NOT_FOUND", "NO_ACTIVE_SPRINT", "SCOPE_NOT_FOUND", "TASK_NOT_FOUND"),
    CheckFailedError: (
        "BLOCKING_FINDINGS",
        "CHECK_FAILED",
        "GATE_FAILED",
        "NOT_PROVEN",
        "SECRET_FOUND",
        "TESTS_BROKEN",
    ),
    ConflictError: ("CHECKPOINT_CONFLICT", "DIVERGED", "EVIDENCE_STALE", "REVIEW_REQUEST_DIVERGED", "STATE_DIVERGED"),
    StateError: (
        "CHECKPOINT_CORRUPT",
        "INVALID_PROJECT_STATE",
        "INVALID_SPRINT_SHAPE",
        "MERGE_CONFLICT",
        "WRITE_NOT_PERMITTED",
    ),
}


def classified(error: errors.KyroError, data: Json | None = None) -> KyroError:
    kind = next((kind for kind, codes in CODES.items() if error.code in codes), RefusedError)
    public = kind(error.code, error.message, error.remedy, error.details)
    public.data = data
    return public
