"""What the reads that look across a scope return. As in `_results`, only the keys typed here are promised."""

from typing import Any, TypedDict

from kyro.sdk._results import Grade, Proof

Rows = list[dict[str, Any]]


class Subject(TypedDict):
    kind: str
    key: str


class Links(TypedDict):
    scope: str
    requirements: Rows
    scenarios: Rows
    stories: Rows
    tasks: Rows
    decisions: Rows
    gaps: Rows


class Explanation(TypedDict):
    """`subject` is what the name was taken to mean."""

    subject: Subject
    scopes: list[Links]
    alsoMatches: list[Subject]


class Node(TypedDict):
    id: str
    title: str
    standing: str
    proof: Proof | None
    grade: Grade | None
    layer: int
    critical: bool


Edge = TypedDict("Edge", {"from": str, "to": str, "critical": bool})


class Graph(TypedDict):
    scope: str
    nodes: list[Node]
    edges: list[Edge]
    criticalPath: list[str]
    remaining: int
    cycles: list[list[str]]


class Comparison(TypedDict):
    """`head` is None for the working tree."""

    base: str
    head: str | None
    cautions: Rows
    history: Rows
    voided: Rows
    changes: Rows
    amendments: Rows
    scopes: Rows
    sprints: Rows
    finished: Rows
    tasks: Rows
    qa: Rows
    records: Rows
    unreviewedFiles: list[str]
    warnings: list[str]


class Proved(TypedDict):
    """`why` is None if the change is proven."""

    grade: Grade
    failedBefore: list[str]
    brokenTests: list[str]
    why: str | None


class GateResult(TypedDict):
    gate: str
    mode: str
    score: float | None
    faults: Rows
    remedy: str | None


class Pattern(TypedDict):
    """`ruleId` names the global rule that already says this, if one does."""

    id: str
    language: str
    rule: str
    count: int
    total: int
    ruleId: str | None


class Spent(TypedDict):
    """A figure that no worker reported is None. `unreported` counts the runs that each sum leaves out."""

    runs: int
    inputTokens: float | None
    outputTokens: float | None
    costUsd: float | None
    durationMs: float | None
    unreported: dict[str, int]


class Cost(TypedDict):
    scope: str
    total: Spent
    bySprint: Rows
    byRole: Rows
    byTask: Rows
