"""The records of sprint.json and project.json.

State stays parsed JSON, so unknown keys and key order survive a write. `schemas/` describes what a file may hold;
these types describe it after `legacy.upgrade` has filled in what older writers left out.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, NotRequired, TypedDict

Json = dict[str, Any]
Fingerprint = dict[str, str | None]


class Files(NamedTuple):
    """Some of the user's files as they are at one moment."""

    fingerprint: Fingerprint
    executable: Sequence[str] = ()


class Act(NamedTuple):
    """Who did something, and when. The name is declared, not authenticated."""

    by: str
    at: str

    @property
    def date(self) -> str:
        return self.at[:10]


class Run(TypedDict):
    command: str
    exitCode: int
    durationMs: int
    adHoc: NotRequired[bool]
    reused: NotRequired[bool]
    tests: NotRequired[Json]
    coverage: NotRequired[Json]


class CriterionTest(TypedDict):
    criterion: int
    test: str
    failedBefore: bool


class Evidence(TypedDict):
    summary: str
    validation: str | list[str]
    files_changed: list[str]
    notes: NotRequired[str]
    by: str
    recordedAt: str
    runs: NotRequired[list[Run]]
    fingerprint: NotRequired[Fingerprint]
    executable: NotRequired[list[str]]
    untouched: NotRequired[list[str]]
    gateWarnings: NotRequired[list[str]]
    grade: NotRequired[str]
    why: NotRequired[str]
    failedBefore: NotRequired[list[str]]
    failedBeforeCount: NotRequired[int]
    brokenTests: NotRequired[list[str]]
    brokenTestsCount: NotRequired[int]
    droppedTests: NotRequired[list[str]]
    droppedTestsCount: NotRequired[int]
    flakyTests: NotRequired[list[str]]
    flakyTestsCount: NotRequired[int]
    unproven: NotRequired[str]
    changedTests: NotRequired[str]
    proves: NotRequired[list[CriterionTest]]
    reviewBecause: NotRequired[list[str]]
    unchangedSinceReview: NotRequired[bool]


class ReviewFinding(TypedDict):
    severity: str
    detail: str


class Waiver(TypedDict):
    criterion: str
    reason: str


class Verdict(TypedDict):
    result: str
    checked_criteria: list[str]
    waived_criteria: NotRequired[list[Waiver]]
    findings: list[ReviewFinding]
    by: str
    reviewedAt: str
    seal: NotRequired[str]
    automatic: NotRequired[bool]
    imported: NotRequired[bool]
    agents: NotRequired[Json]
    reviewedMaterialDigest: NotRequired[str]


class Target(TypedDict):
    kind: str
    id: str


class Disposition(TypedDict):
    kind: str
    reason: str
    by: str
    recordedAt: str
    target: NotRequired[Target]


class Unblock(TypedDict):
    reason: str
    by: str
    at: str
    afterFailures: int


class Task(TypedDict):
    id: str
    title: str
    description: str
    files_to_touch: list[str]
    context: str
    acceptance_criteria: list[str]
    depends_on: list[str]
    scenario_refs: list[str]
    checks: NotRequired[list[str]]
    risk: NotRequired[str]
    concerns: NotRequired[list[str]]
    kind: NotRequired[str]
    parallel: NotRequired[bool]
    source: NotRequired[Json]
    status: str
    owner: NotRequired[str]
    reopenedBecause: NotRequired[str]
    evidence: Evidence | None
    verdict: Verdict | None
    pastVerdicts: NotRequired[list[Verdict]]
    unblocks: NotRequired[list[Unblock]]
    disposition: NotRequired[Disposition | None]
    uid: NotRequired[str]


class Phase(TypedDict):
    id: str
    title: str
    objective: str
    status: str
    tasks: list[Task]


class GitStart(TypedDict):
    branch: str | None
    startCommit: str | None


class QaRound(TypedDict):
    verdict: str
    findings: list[ReviewFinding]
    by: str
    recordedAt: str
    seal: NotRequired[str]
    files: NotRequired[str]
    modes: NotRequired[str]
    corrections: NotRequired[list[str]]


class Sprint(TypedDict):
    n: int
    slug: str
    title: str
    objective: str
    status: str
    phases: list[Phase]
    emergentTasks: list[Task]
    definitionOfDone: list[str]
    git: NotRequired[GitStart]
    qa: NotRequired[list[QaRound]]
    overrides: NotRequired[list[Json]]


class Requirement(TypedDict):
    id: str
    statement: str
    priority: NotRequired[str]
    rationale: NotRequired[str]
    category: NotRequired[str]
    dropped: NotRequired[Json]
    source: NotRequired[Json]


class Scenario(TypedDict):
    id: str
    requirement: str
    given: str
    when: str
    then: str
    linkedAfterClose: NotRequired[list[str]]
    source: NotRequired[Json]
    uid: NotRequired[str]


class Spec(TypedDict):
    requirements: list[Requirement]
    scenarios: list[Scenario]
    nonGoals: list[str]
    openQuestions: list[str]


class Rule(TypedDict):
    id: str
    rule: str
    tags: list[str]
    addedSprint: int
    retired: NotRequired[bool]
    retiredReason: NotRequired[str]
    retiredAt: NotRequired[str]
    uid: NotRequired[str]


class Adr(TypedDict):
    id: str
    title: str
    status: str
    date: str
    context: str
    decision: str
    consequences: list[str]
    alternatives: list[str]
    links: NotRequired[dict[str, list[str]]]
    decided: NotRequired[Json]
    uid: NotRequired[str]


class LoggedDecision(TypedDict):
    id: str
    decision: str
    rationale: str
    alternatives: list[str]
    confidence: NotRequired[str | float]
    tasks: list[str]
    sprint: int
    by: str
    at: str
    uid: NotRequired[str]


class Debt(TypedDict):
    id: str
    title: str
    origin: int | str
    priority: str
    status: str
    targetSprint: int | None
    note: str
    uid: NotRequired[str]


class Risk(TypedDict):
    id: str
    title: str
    response: str
    requirements: list[str]
    tasks: list[str]
    # The sprint that `tasks` are of, and the one in which the risk was found.
    sprint: int
    origin: int
    settled: NotRequired[Json]
    uid: NotRequired[str]


class PlannedSprint(TypedDict):
    n: int
    slug: str
    title: str
    state: str


class Roadmap(TypedDict):
    plannedSprintCount: int
    sizingRationale: str
    sprints: list[PlannedSprint]


class LedgerEntry(TypedDict):
    n: int
    slug: str
    outcome: str
    closedAt: str
    archive: NotRequired[str]
    snapshot: NotRequired[str]
    checkpoint: NotRequired[str]
    recommendations: NotRequired[list[str]]
    git: NotRequired[Json]
    checkpointSha256: NotRequired[str]


class Handoff(TypedDict):
    nextAction: str
    nextTaskId: str | None
    blockers: list[str | Json]
    note: str | None
    lastUpdated: str
    outputDir: NotRequired[str]
    assumptions: NotRequired[list[str]]
    pendingDecisions: NotRequired[list[str]]
    discarded: NotRequired[list[str]]


class State(TypedDict):
    """One scope's sprint.json."""

    schemaVersion: int
    scope: str
    title: str
    status: str
    objective: str
    successCriteria: list[str]
    spec: Spec
    clarifications: list[Json]
    conventions: list[Rule]
    adrs: list[Adr]
    roadmap: Roadmap
    ledger: list[LedgerEntry]
    previousSprint: Json | None
    activeSprint: Sprint | None
    debt: list[Debt]
    handoff: Handoff
    decisions: NotRequired[list[LoggedDecision]]
    risks: NotRequired[list[Risk]]
    built: NotRequired[Json]
    specEvolution: NotRequired[list[Json]]
    source: NotRequired[Json]
    author: NotRequired[Json]
    completion: NotRequired[Json]
    completionHistory: NotRequired[list[Json]]
    retirement: NotRequired[Json]


class Check(TypedDict):
    id: str
    run: str
    on: list[str]
    paths: NotRequired[list[str]]
    timeoutSeconds: NotRequired[float]
    reports: NotRequired[list[str]]
    tolerated: NotRequired[list[str]]


class Principle(TypedDict):
    id: str
    rule: str
    severity: str
    check: NotRequired[str]


class Project(TypedDict, total=False):
    schemaVersion: int
    artifactRoot: str
    principles: list[Principle]
    conventions: list[Rule]
    checks: list[Check]
    gates: dict[str, Json]
    stack: Json
    plugins: list[str]
    testRunners: dict[str, list[str]]
