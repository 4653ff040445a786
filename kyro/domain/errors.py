"""The error that Kyro raises when it refuses something. It has a stable code, a message and a next step."""

from collections.abc import Sequence
from typing import Literal

from kyro.domain.model import Json
from kyro.domain.text import capped

Code = Literal[
    "BLOCKING_FINDINGS",
    "CHECK_FAILED",
    "CHECKER_FAILED",
    "CHECKPOINT_CONFLICT",
    "CHECKPOINT_CORRUPT",
    "CLARIFICATION_REQUIRED",
    "CONFIRMATION_REQUIRED",
    "DEBT_NOT_FOUND",
    "DIVERGED",
    "EVIDENCE_STALE",
    "GATE_FAILED",
    "GIT_FAILED",
    "HUMAN_APPROVAL_REQUIRED",
    "INTERNAL",
    "INVALID_INPUT",
    "INVALID_JSON",
    "INVALID_PROJECT_STATE",
    "INVALID_SPRINT_SHAPE",
    "MERGE_CONFLICT",
    "NO_ACTIVE_SPRINT",
    "NOT_PROVEN",
    "NOT_READY_TO_PLAN",
    "PLUGIN_FAILED",
    "POLICY_BLOCKED",
    "REVIEW_REQUEST_DIVERGED",
    "RUN_STOPPED",
    "SCOPE_NOT_FOUND",
    "SCOPE_RETIRED",
    "SECRET_FOUND",
    "SELF_REVIEW_BLOCKED",
    "SPRINT_ALREADY_ACTIVE",
    "STATE_DIVERGED",
    "TASK_BLOCKED",
    "TASK_NOT_FOUND",
    "TESTS_BROKEN",
    "UNKNOWN_COMMAND",
    "UNKNOWN_SUBCOMMAND",
    "WRITE_NOT_PERMITTED",
]

MAX_PROBLEMS_SHOWN = 50


class KyroError(Exception):
    def __init__(self, code: Code, message: str, remedy: str, details: Json | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.remedy = remedy
        self.details = details


def invalid(message: str, remedy: str) -> KyroError:
    return KyroError("INVALID_INPUT", message, remedy)


def problems_error(problems: Sequence[str], subject: str, remedy: str, code: Code) -> KyroError | None:
    """Return one error that lists the problems, so that all can be fixed at once, or None if there are none."""
    if not problems:
        return None
    lines = capped(problems, MAX_PROBLEMS_SHOWN)
    return KyroError(code, "\n  ".join([f"{subject}:", *lines]), remedy, {"problems": lines})


def refuse_problems(problems: Sequence[str], subject: str, remedy: str, code: Code = "INVALID_INPUT") -> None:
    if error := problems_error(problems, subject, remedy, code):
        raise error
