"""All that a plugin may import from Kyro. These names are stable; docs/plugins.md describes them."""

from kyro.domain.errors import invalid
from kyro.domain.sprint.gating import Changes, Context, Gate, Item
from kyro.hosts.runners.runner import Job, Printed, Reply, Runner
from kyro.importers.backlog import Backlog, Example, Group, Importer, Need
from kyro.importers.backlog import Item as BacklogItem
from kyro.memory.records import Match, Memory, Query, Record
from kyro.memory.search import Backend
from kyro.plugins.events import (
    AdrAdded,
    ChangeCommitted,
    DebtAdded,
    DebtResolved,
    Event,
    EvidenceRecorded,
    GateOverridden,
    Listener,
    SprintClosed,
    SprintPlanned,
    TaskBlocked,
    TaskReviewed,
)
from kyro.plugins.settings import Setting, log, setting
from kyro.proof.runners.printed import TestResult, TestRunner
from kyro.scanning.scan import Hit
from kyro.scanning.scanner import Scanner

__all__ = [
    "AdrAdded",
    "Backend",
    "Backlog",
    "BacklogItem",
    "ChangeCommitted",
    "Changes",
    "Context",
    "DebtAdded",
    "DebtResolved",
    "Event",
    "EvidenceRecorded",
    "Example",
    "Gate",
    "GateOverridden",
    "Group",
    "Hit",
    "Importer",
    "Item",
    "Job",
    "Listener",
    "Match",
    "Memory",
    "Need",
    "Printed",
    "Query",
    "Record",
    "Reply",
    "Runner",
    "Scanner",
    "Setting",
    "SprintClosed",
    "SprintPlanned",
    "TaskBlocked",
    "TaskReviewed",
    "TestResult",
    "TestRunner",
    "invalid",
    "log",
    "setting",
]
