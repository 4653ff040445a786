"""What the methods return: the `data` of `--json`, as plain dicts. Only the keys typed here are promised."""

from typing import Any, Literal, NotRequired, TypedDict

from kyro.domain.model import Debt, Evidence, Handoff, QaRound, Requirement, Scenario, Verdict
from kyro.domain.sprint.routing import Action

# `proven` here says only that a check ran. `Grade` tells whether a test also fails without the change.
Proof = Literal["proven", "claimed"]
Grade = Literal["claimed", "checked", "proven"]
Kind = Literal["feature", "fix", "refactor", "tests", "docs", "chore"]


class TaskCounts(TypedDict):
    total: int
    pending: int
    inProgress: int
    blocked: int
    done: int
    verified: int
    proven: int
    claimed: int
    disposed: int
    grades: dict[Grade, int]


class TaskRow(TypedDict):
    id: str
    title: str
    status: str
    standing: str
    proof: Proof | None
    grade: Grade | None
    phaseId: str


class SprintRow(TypedDict):
    n: int
    slug: str
    title: str
    objective: str
    status: str


class ScopeRow(TypedDict):
    id: str
    active: bool
    title: str
    status: str
    nextAction: Action | None
    taskSummary: TaskCounts


class Status(TypedDict):
    """`nextAction` is None when there are several scopes and none is chosen."""

    scope: str | None
    status: str | None
    objective: str | None
    activeSprint: SprintRow | None
    nextAction: Action | None
    nextTask: TaskRow | None
    nextCommand: str | None
    openDebtCount: int
    pendingReviewCount: int
    taskSummary: NotRequired[TaskCounts]


class Brief(TypedDict):
    scope: str | None
    objective: str | None
    nextAction: Action
    nextTaskId: str | None
    nextCommand: str | None
    taskId: str | None
    taskTitle: str | None
    taskDescription: str | None
    taskContext: str | None
    taskFiles: list[str]
    taskAcceptanceCriteria: list[str]
    taskChecks: list[str]
    taskScenarios: list[Scenario]
    taskKind: NotRequired[Kind | None]
    taskGrade: NotRequired[Grade | None]
    taskCautions: NotRequired[list[str]]
    specRequirements: list[Requirement]
    specOpenQuestions: list[str]
    reviewPending: list[str]
    warnings: list[str]


class Finding(TypedDict):
    severity: str
    category: str
    detail: str
    remedy: str


class Diagnosis(TypedDict):
    status: str
    name: str
    detail: str
    remedy: str | None


class Hit(TypedDict):
    kind: str
    id: str
    scope: str | None
    source: str
    title: str
    text: str
    outdated: bool
    score: float


class Event(TypedDict):
    ts: str
    type: str
    actor: NotRequired[str]
    command: NotRequired[str]
    message: NotRequired[str]


class Verification(TypedDict):
    checks: list[Diagnosis]
    tasks: list[dict[str, Any]]
    runs: list[dict[str, Any]]


class Dossier(TypedDict):
    scope: str
    closed: bool
    tasks: list[dict[str, Any]]
    runs: list[dict[str, Any]]
    unreviewedFiles: list[str]
    findings: list[Finding]
    debt: list[Debt]


class Change(TypedDict):
    """What every write returns. `next` is the following step's brief, where the verb gives one."""

    phase: Literal["applied", "preview", "noop"]
    message: str
    warnings: list[str]
    next: NotRequired[Brief]


class Step(Change):
    """A change to a scope, and where that leaves it."""

    scope: str
    nextAction: Action
    nextTaskId: str | None


class Planned(Step):
    taskIds: list[str]


class Digested(Step):
    """Pass the `digest` of a preview back to apply exactly that."""

    digest: str


class TaskChange(Step):
    taskId: str


class Recorded(TaskChange):
    proof: Proof | None
    grade: Grade | None
    evidence: Evidence


class Reviewed(TaskChange):
    verdict: Verdict
    digest: str


class Audited(Step):
    qa: QaRound


class Closed(Step):
    sprintN: int
    outcome: str
    narrative: str
    unreviewedFiles: list[str]


class RecordChange(Change):
    """`id` names the debt item, rule, decision, scenario, learning or check."""

    id: str


class HandoffChange(Step):
    handoff: Handoff
