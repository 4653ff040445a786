"""A small source of each format, with the traps that real ones have."""

import json

from kyro.domain.sprint.tasks import all_tasks
from tests.support import ROOT

SAMPLES = ROOT.parent / "shared" / "data" / "imports"

KIRO_REQUIREMENTS = """# Requirements Document

## Introduction

Buyers see what delivery costs.

## Glossary

- **Zone**: An area with one price

## Requirements

### Requirement 1

**User Story:** As a buyer, I want to see the fee, so that the total is no surprise.

#### Acceptance Criteria

1. WHEN the cart opens THEN the shop SHALL show the fee
2. WHILE the address is unknown, THE Shop SHALL show these estimates:
   - the lowest fee
   - the highest fee

### Requirement 2: Free delivery

**User Story:** As an owner, I want to waive the fee, so that people order more.

#### Acceptance Criteria

1. THE Shop SHALL waive the fee above 50 euros
2. IF a coupon is used THEN the shop SHALL count the price before it

### Requirement 3

**User Story:** As an owner, I want a report of fees.

#### Acceptance Criteria

1. WHEN a month ends THEN the shop SHOULD mail a report
"""
KIRO_TASKS = """# Implementation Plan

- [x] 1. Add the fee table _Requirements: 1.1_

- [ ] 2. Show the fee
  - Keep to the cart's style


  - _Requirements: 1.2_
  - [-] 2.1 Draw the line in `src/cart.py`

    - Round to cents
  - [ ]* 2.2 Write a property test
    - **Property 1: Fees are never negative**
    - **Validates: Requirements 1.1**
  - Ask the designer

- [ ] 3. Waive it
- [ ] 3.1 Compare the total
  - _Depends on: 2.1_
  - _Requirements: 2.1-2.2, 9.9_

## Notes

- Starred tasks can wait
"""
SPECKIT_SPEC = """# Feature Specification: Fees

## Quick Guidelines

1. Mark each guess with [NEEDS CLARIFICATION: what to ask] as you write.

## User Scenarios

### User Story 1 - See the fee (Priority: P1)

A buyer sees the fee early.

**Why this priority**: Surprises lose orders.

**Independent Test**: Open a cart.

1. **Given** a city address, **When** the cart opens, **Then** it shows
   - the fee
   - the total

### User Story 2 - Waive the fee (Priority: P2)

An owner waives it.

1. **Given** a large order, **When** the cart opens, **Then** delivery is free

### Edge Cases

- An address abroad

## Requirements

- **FR-001**: The shop MUST charge these fees:
  - 4 euros within the city
  - 9 euros elsewhere
- **FR-002**: The shop MUST log each fee.
- **FR-003**: The shop MAY round fees.
"""
SPECKIT_TASKS = """# Tasks: Fees

## Phase 1: Setup

**Purpose**: Lay the ground.

- [x] T001 Add the table (FR-001)
- [ ] T002 Add the log

## Phase 2: User Story 1 - See the fee

#### T003: Show the fee [P]
**File**: `src/cart.py`

- [ ] The cart shows it

## Phase 3: User Story 2 - Waive the fee

- [ ] T004 [US2] Compare the total
- [ ] T005 [US2] Show the saving

## Phase 4: Polish

- [ ] T006 Write the manual

## Dependencies

- T004 blocks T005
- T002 does not block T001
- Models before views

| Requirement | Tasks |
|---|---|
| FR-002 | T002 |
"""
OPENSPEC_DELTA = """## ADDED Requirements

### Requirement: Fee display

The shop SHALL show:
- the fee
- the total

#### Scenario: City address
- **WHEN** the cart opens
- **THEN** it shows 4 euros

### Requirement: Fee report

The shop SHOULD mail a report.

## RENAMED Requirements

- FROM: `### Requirement: Postage`
"""
BACKLOG_TASK = """---
id: task-1
title: Show the fee
status: To Do
references: [docs/fees.md]
---

## Description

Buyers ask for it.

## Kriterien

- [ ] #1 The cart shows the fee

## Risks

- Rounding may differ
"""
DOCUMENT = """# Shop Requirements Document

A shop for bread.

## Current problems

- Buyers must phone to learn the fee
- P1: Nobody answers at night

## Historial

| Fecha | Versión | Cambio |
|---|---|---|
| 2030-01-02 | 0.1 | Orders must be listed |

## Requirements

<!-- Each requirement must have an id. -->

- [Describe what the product must do]
- FR-1: The shop must show the fee.
  - in euros

**User Story:** As a buyer, I want to pay by card.

## Goals

- Fewer calls
"""
TASK_MASTER = {
    "id": 1,
    "title": "Export invoices",
    "details": "Separate fields with a semicolon.",
    "complexity": 3,
    "subtasks": [{"id": 1, "title": "Write the rows", "details": "- One for each\n- Oldest first"}],
}
BEAD = {"id": "b-1", "title": "Fix the total", "comments": [{"author": "someone", "text": "Only with a coupon."}]}
SOURCES = {
    "kiro": {
        ".kiro/specs/fees/requirements.md": KIRO_REQUIREMENTS,
        ".kiro/specs/fees/tasks.md": KIRO_TASKS,
        ".kiro/specs/fees/design.md": "# Design\n\n- One table\n",
    },
    "speckit": {"specs/001-fees/spec.md": SPECKIT_SPEC, "specs/001-fees/tasks.md": SPECKIT_TASKS},
    "openspec": {
        "openspec/changes/fees/proposal.md": "## Why\n\nBuyers ask.\n\n## What Changes\n\n- A fee\n\n"
        "## Impact\n\n- Cart\n",
        "openspec/changes/fees/specs/cart/spec.md": OPENSPEC_DELTA,
        "openspec/changes/fees/tasks.md": "## 1. Fee display\n\n- [ ] 1.1 Draw it\n\n## 2. Rest\n\n"
        "- [ ] 2.1 Tidy up (depends on 1.1)\n  - [ ] 2.1.1 Rename\n  - Keep the old names\n",
    },
    "taskmaster": {".taskmaster/tasks/tasks.json": json.dumps({"tasks": [TASK_MASTER]}, indent=1)},
    "backlog": {"backlog/tasks/task-1 - Fee.md": BACKLOG_TASK},
    "beads": {".beads/issues.jsonl": json.dumps(BEAD) + "\n"},
    "document": {"prd.md": DOCUMENT},
}


def write(project, files):
    for name, text in files.items():
        project.write(name, text)


def imported(project, path=".", *more):
    answer = project.ok("import", path, *more)
    state = project.state(answer["scope"])
    return answer, state, {task["id"]: task for task in all_tasks(state)}


def matrix(project):
    """Each requirement's status, and the tasks that deliver it."""
    chain = project.ok("analyze", "--matrix")["matrix"]
    tasks = {scenario["id"]: scenario["tasks"] for scenario in chain["scenarios"]}
    return {
        need["id"]: (need["status"], sorted({key.split("@")[0] for name in need["scenarios"] for key in tasks[name]}))
        for need in chain["requirements"]
    }
