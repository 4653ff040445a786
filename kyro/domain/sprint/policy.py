"""The team's policy: which operations are guarded, and what a review must satisfy."""

from typing import NamedTuple

from kyro.domain.model import Json, Sprint

LEVELS = ("tool_owned", "confirm", "blocked")
DEFAULT_LEVELS = {
    "close_sprint": "confirm",
    "review_task": "tool_owned",
    "unblock_task": "tool_owned",
    "change_checks": "tool_owned",
    "amend_plan": "confirm",
    "complete_scope": "confirm",
    "retire_scope": "confirm",
    "repair_scope": "confirm",
    "scope_set_active": "confirm",
    # No verb does these two. They are known so that a policy written for the TypeScript Kyro stays valid.
    "clear_active_sprint": "blocked",
    "delete_archive": "blocked",
}


class Policy(NamedTuple):
    levels: dict[str, str]
    separate_checker: bool
    require_proof: bool
    require_qa: bool
    review_low_risk: bool
    minimum_grade: str = "claimed"

    def needs_qa(self, sprint: Sprint) -> bool:
        """Return whether the sprint needs a QA pass to close: the policy requires one, or an audit has failed."""
        return self.require_qa or any(audit["verdict"] == "fail" for audit in sprint.get("qa", []))


def read_policy(stored: Json) -> Policy:
    """Build the policy from its file. `operations` can only tighten a level; `allow` lowers `blocked` to `confirm`."""
    levels = dict(DEFAULT_LEVELS)
    for operation, override in stored.get("operations", {}).items():
        levels[operation] = max(levels.get(operation, LEVELS[0]), override["level"], key=LEVELS.index)
    for operation in stored.get("allow", []):
        if levels.get(operation) == "blocked":
            levels[operation] = "confirm"
    reviews = stored.get("maker_checker", {})
    return Policy(
        levels,
        separate_checker=reviews.get("requireSeparateChecker", False),
        require_proof=reviews.get("requireProof", False),
        require_qa=reviews.get("requireQa", False),
        review_low_risk=reviews.get("reviewLowRisk", False),
        minimum_grade=reviews.get("minimumGrade", "claimed"),
    )
