"""Architecture decision records."""

import re
from datetime import date

from kyro.domain.digests import new_uid
from kyro.domain.errors import invalid, refuse_problems
from kyro.domain.model import Act, Adr, Project, State
from kyro.domain.records.rules import every_rule
from kyro.domain.sprint.tasks import all_tasks
from kyro.domain.text import by_id, leaves_workspace, listing, next_id

STATUSES = ("proposed", "accepted", "rejected", "superseded")


def next_adr_id(state: State) -> str:
    return next_id("ADR-", (adr["id"] for adr in state["adrs"]), width=4)


def unpadded(adr_id: str) -> str:
    """Return an id as people type it: ADR-1 for ADR-0001."""
    return re.sub(r"(?<!\d)0++(?=\d)", "", adr_id.strip())


def find_adr(state: State, adr_id: str) -> Adr:
    short = (adr for adr in state["adrs"] if unpadded(adr["id"]).lower() == unpadded(adr_id).lower())
    adr = by_id(state["adrs"], adr_id) or next(short, None)
    if adr is None:
        raise invalid(f"there is no {adr_id}; there are: {listing(a['id'] for a in state['adrs'])}", "kyro adr list")
    return adr


def parse_date(text: str) -> str:
    """Parse a date that begins with the year. Others are refused, since 01/02/2026 could be either of two days."""
    if match := re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ].*)?", text.strip()):
        try:
            return date(*map(int, match.groups())).isoformat()
        except ValueError:
            pass
    raise invalid(f'"{text}" is not a date with the year first', "write it as 2026-01-31")


def link_targets(state: State, project: Project) -> dict[str, set[str]]:
    """Return the ids that an ADR may link to, for each kind of link."""
    adrs = {adr["id"] for adr in state["adrs"]}
    return {
        "tasks": {task["id"] for task in all_tasks(state)},
        "debt": {item["id"] for item in state["debt"]},
        "conventions": {rule["id"] for rule in every_rule(state, project)},
        "adrs": adrs,
        "supersedes": adrs,
    }


def add_adr(state: State, project: Project, adr: Adr) -> None:
    if by_id(state["adrs"], adr["id"]):
        raise invalid(f"{adr['id']} is taken", "leave out --id, and Kyro picks one")
    links = adr.get("links", {})
    problems = [
        f"{kind}: {name} does not exist; there are: {listing(sorted(known))}"
        for kind, known in link_targets(state, project).items()
        for name in links.get(kind, [])
        if name not in known
    ]
    problems += [f"docs: {path} is outside the workspace" for path in links.get("docs", []) if leaves_workspace(path)]
    refuse_problems(problems, "the decision links to nothing", "correct or drop those links")
    adr["uid"] = new_uid(adr)
    state["adrs"].append(adr)
    if adr["status"] != "proposed":
        for old in list(links.get("supersedes", [])):
            supersede(find_adr(state, old), adr)


def decide(state: State, adr: Adr, status: str, reason: str | None, act: Act) -> list[str]:
    """Accept or reject a proposed decision. Return the ids of those that it supersedes, now that it is accepted."""
    if adr["status"] != "proposed":
        raise invalid(f"{adr['id']} is {adr['status']}, not proposed", "record a new decision: kyro adr add --help")
    adr["status"] = status
    adr["decided"] = act._asdict() | ({"reason": reason} if reason else {})
    names = adr.get("links", {}).get("supersedes", []) if status == "accepted" else []
    replaced = [old for old in state["adrs"] if old["id"] in names and old["status"] != "superseded"]
    for old in replaced:
        supersede(old, adr)
    return [old["id"] for old in replaced]


def supersede(old: Adr, new: Adr) -> None:
    if old is new:
        raise invalid(f"{old['id']} cannot supersede itself", "name the decision that replaces it")
    if old["status"] == "superseded":
        raise invalid(f"{old['id']} is already superseded", "kyro adr list")
    if new["status"] != "accepted":
        raise invalid(f"{new['id']} is {new['status']}, so it replaces nothing", "name an accepted decision")
    old["status"] = "superseded"
    replaced = new.setdefault("links", {}).setdefault("supersedes", [])
    if old["id"] not in replaced:
        replaced.append(old["id"])


def replaces(new: Adr, old: Adr) -> bool:
    """A proposal may name a decision that it would supersede, but replaces it only once it is accepted."""
    return new["status"] in ("accepted", "superseded") and old["id"] in new.get("links", {}).get("supersedes", [])
