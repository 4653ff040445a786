"""What an implementer says about its work, and what it is told when the work is refused.

A worker runs no Kyro verb, so the hints here name keys of its answer where a refusal's own hint names flags.
"""

from typing import NamedTuple

from kyro.domain.model import Evidence, Json

OPTIONAL_KEYS = """\
- "proves": ["1=tests/test_cart.py::test_total"] ties criteria, by number, to the tests that show them.
- "unproven": "the reason", only if no test can fail without your change.
- "changedTests": "the reason", only if tests that passed before had to change.

A checker judges both reasons. Give them in every round in which they hold."""
WRITE_A_TEST = (
    "Write a test that the checks run, and that fails without your change. "
    'If no test can show it, or no file had to change, add "unproven": "the reason" to your answer.'
)
# The refusals that are the implementer's to mend.
ADVICE = {
    "CHECK_FAILED": "",
    "SECRET_FOUND": "",
    "EVIDENCE_STALE": "Leave your work as the checks left it, and delete whatever is only their output.",
    "NOT_PROVEN": WRITE_A_TEST,
    "TESTS_BROKEN": (
        "Mend the code, so that those tests pass as they were. "
        'If the task means to change what they expect, add "changedTests": "the reason" to your answer.'
    ),
}


class Report(NamedTuple):
    """The fields are arguments of `record_evidence`."""

    summary: str
    unproven: str | None
    changed_tests: str | None
    proves: tuple[str, ...]

    @classmethod
    def of_answer(cls, answer: Json) -> "Report":
        unproven, changed_tests = (answer.get(key, "").strip() or None for key in ("unproven", "changedTests"))
        return cls(answer["summary"], unproven, changed_tests, tuple(answer.get("proves", [])))

    @classmethod
    def of_evidence(cls, evidence: Evidence) -> "Report":
        proves = [f"{row['criterion']}={row['test']}" for row in evidence.get("proves", [])]
        return cls.of_answer({**evidence, "proves": proves})

    @property
    def reasons_given(self) -> list[str]:
        return [name for name in ("unproven", "changed_tests") if getattr(self, name)]
