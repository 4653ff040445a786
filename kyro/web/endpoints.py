"""The verbs that REST offers, and the arguments of each. A new verb or option stays out until it is listed here.

None may run a check, change which would run, load a model, override a gate or name a file to read.
"""

from typing import NamedTuple

from kyro.catalogue.calling import parameters
from kyro.catalogue.command import Command, Option
from kyro.catalogue.index import family
from kyro.domain.model import Json

PREFIX = "/api/v1"
READS = {
    "status": "mode",
    "context-pack": "task_id verbosity",
    "scope list": "",
    "scope inspect": "name",
    "debt list": "status",
    "rule list": "retired",
    "adr list": "status",
    "decision list": "task_id",
    "learn list": "everything",
    "check list": "",
    "recall": "query kinds current limit",
    "gate": "name",
    "why": "name",
    "graph": "sprint",
    "diff": "base head",
    "analyze": "matrix",
    "trace": "tail kind who task_id since until",
    "cost": "sprint",
    "handoff": "",
    "checkpoint pre-phase": "",
    "checkpoint rule-check": "task_id",
    "checkpoint learn": "",
    "plugin list": "",
    "schema": "name",
    "capabilities": "",
}
WRITES = {
    "clarify": "question answer",
    "review": "task_id verdict checked waived findings digest",
    "unblock": "task_id reason",
    "debt add": "title priority target note",
    "debt start": "debt_id",
    "debt resolve": "debt_id note",
    "debt defer": "debt_id target note",
    "debt escalate": "debt_id priority",
    "rule add": "text tags rule_id shared",
    "rule update": "rule_id text tags digest",
    "rule replace": "rule_id text tags digest new_id",
    "rule remove": "rule_id digest",
    "adr add": (
        "title context decision consequences alternatives status adr_id date tasks debt rules docs related supersedes"
    ),
    "adr supersede": "adr_id replacement",
}
FOR_EVERY_READ = "scope"
FOR_EVERY_WRITE = "scope dry_run yes actor trace_reason"
# The user's settings may turn on search by meaning, which loads a model.
FIXED: dict[str, Json] = {"recall": {"text_only": True}}


class Endpoint(NamedTuple):
    name: str
    method: str
    command: Command
    options: dict[str, Option]

    @property
    def path(self) -> str:
        return f"{PREFIX}/{self.name.replace(' ', '/')}"


def endpoints() -> list[Endpoint]:
    reads = [_endpoint(name, "GET", own, FOR_EVERY_READ) for name, own in READS.items()]
    return reads + [_endpoint(name, "POST", own, FOR_EVERY_WRITE) for name, own in WRITES.items()]


def _endpoint(name: str, method: str, own: str, common: str) -> Endpoint:
    command = family(name.split()[0])[name]
    known = parameters(command)
    allowed = own.split() + [key for key in common.split() if key in known]
    return Endpoint(name, method, command, {key: known[key] for key in allowed})
