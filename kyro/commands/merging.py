"""merge-driver and resolve: merge state for git, or after git has failed to."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath

from kyro.app.change import Change, changing
from kyro.app.declaration import command
from kyro.app.options import argument, choice, number
from kyro.app.session import Answer, Session
from kyro.domain.errors import KyroError, invalid
from kyro.domain.evidence.places import STATE_FOLDER
from kyro.domain.merge.files import merge_project, merge_state
from kyro.domain.merge.values import Merge
from kyro.domain.model import Json
from kyro.domain.text import counted
from kyro.domain.versions.archive_content import same_content
from kyro.proof.merged_archives import state_before_close
from kyro.proof.merging import Versions, unmerged
from kyro.store import conflicts, jsonfile
from kyro.store.load import checked, parse_checked, parse_state, parse_upgraded
from kyro.store.workspace import Workspace, read_if_any
from kyro.store.writing import replace_whole
from kyro.views.merging import report

MERGED_FILES = ("project.json", "scopes/*/sprint.json", "trace/*/events.ndjson")
CHOOSE = "kyro resolve --keep ours (or theirs); add --except N to keep the other side of conflict N"


@command(
    "merge-driver",
    argument("base", "BASE", "the common ancestor's version"),
    argument("ours", "OURS", "our version, which is replaced"),
    argument("theirs", "THEIRS", "their version"),
    argument("name", "PATH", "the file's path in the repository", optional=True),
    view=report,
)
def merge_driver(session: Session, base: str, ours: str, theirs: str, name: str = "sprint.json") -> Answer:
    """Merge three versions of a state file into OURS. Git calls this; `kyro init` registers it."""
    was, mine, yours = (jsonfile.read_bytes(session.cwd / path, path) for path in (base, ours, theirs))
    merge, target = Merge(), session.cwd / ours
    try:
        content = _merged(merge, session.cwd, name, was, mine, yours)
    except KyroError:
        replace_whole(target, conflicts.marked(mine, yours))
        raise
    if merge.conflicts:
        other = _merged(Merge(lambda place: "theirs"), session.cwd, name, was, mine, yours)
        content = conflicts.marked(*((content, other) if content != other else (mine, yours)))
    replace_whole(target, content)
    report = _report({name: merge})
    return Answer(report | {"notes": []} if merge.conflicts else report, "applied", _unsettled(report))


def _merged(merge: Merge, root: Path, name: str, base: bytes | None, ours: bytes, theirs: bytes) -> bytes:
    if name.endswith(".ndjson"):
        return b"".join(line + b"\n" for line in dict.fromkeys(ours.splitlines() + theirs.splitlines()) if line)
    # There is no base when both sides added the file, and no readable one when git made it from merges that clashed.
    if PurePosixPath(name).name == "project.json":
        project = None
        with suppress(KyroError):
            project = parse_checked(base or b"", name, "project")
        sides = (parse_checked(data, f"{side} {name}", "project") for side, data in (("our", ours), ("their", theirs)))
        return jsonfile.encode(checked(merge_project(merge, project, *sides), name, "project"))
    state = None
    with suppress(KyroError):
        state = parse_state(base or b"", name)
    mine, yours = parse_upgraded(ours, f"our {name}"), parse_upgraded(theirs, f"their {name}")
    for side, upgraded in (("our", mine), ("their", yours)):
        merge.notes += [f"on {side} side, {warning}" for warning in upgraded.warnings]
    merged = merge_state(merge, state, mine.state, yours.state, partial(state_before_close, root, name))
    return jsonfile.encode(checked(dict(merged), name, "sprint"))


def _report(merges: dict[str, Merge]) -> Json:
    found = [{"file": name, **conflict._asdict()} for name, merge in merges.items() for conflict in merge.conflicts]
    return {
        "conflicts": [{"n": number, **conflict} for number, conflict in enumerate(found, 1)],
        "renumbered": [{"file": name, **row} for name, merge in merges.items() for row in merge.renumbered],
        "notes": [note for merge in merges.values() for note in merge.notes],
    }


def _unsettled(report: Json) -> KyroError | None:
    count = len(report["conflicts"])
    return (
        KyroError("MERGE_CONFLICT", f"the two sides disagree in {counted(count, 'place')}", CHOOSE) if count else None
    )


@command(
    "resolve",
    choice("--keep", ("ours", "theirs"), "where the sides disagree; in a rebase, yours is theirs"),
    number("--except", "keep the other side of this conflict (repeatable)", "exceptions", is_list=True),
    view=report,
    example="kyro resolve --keep theirs --except 2",
    writes=True,
)
def resolve(session: Session, *, keep: str | None = None, exceptions: Sequence[int] = ()) -> Answer:
    """Merge the state files that git left in conflict. It stages nothing."""
    with changing(session, "user") as change:
        pending = _conflicted(session.workspace)
        mergeable = {name: versions for name, versions in pending.items() if "/archive/" not in name}
        report = _report({name: _stage(change, name, versions, Merge()) for name, versions in mergeable.items()})
        if report["conflicts"] and keep is None:
            return Answer(report | {"notes": []}, failure=_unsettled(report))
        if unknown := set(exceptions) - {conflict["n"] for conflict in report["conflicts"]}:
            raise invalid(f"there is no conflict {min(unknown)}", "kyro resolve")
        other = "ours" if keep == "theirs" else "theirs"
        sides = {
            (c["file"], c["place"]): other if c["n"] in exceptions else keep or "ours" for c in report["conflicts"]
        }
        merges = {}
        for name, versions in mergeable.items():
            choices = {place: side for (file, place), side in sides.items() if file == name}
            merges[name] = _stage(change, name, versions, Merge(choices.__getitem__))
        report = _report(merges)
        set_aside = _set_aside(change, report["conflicts"], pending)
        scopes = {_scope_of(name) for name in pending} - {None}
        change.restores = True
        change.trail = scopes.pop() if len(scopes) == 1 else None
        said = (
            f"Merged {counted(len(pending), 'file')}. Next: git add {STATE_FOLDER}"
            if pending
            else "No state is in conflict"
        )
        renames = "; ".join(f"{row['from']} is now {row['to']}" for row in report["renumbered"])
        return change.commit(said, {"files": list(pending), **report, "setAside": set_aside}, reason=renames)


def _conflicted(workspace: Workspace) -> dict[str, Versions]:
    """Files that are not yet settled. One that was merged and then worked on is not merged again."""
    indexed = unmerged(workspace.root, STATE_FOLDER)
    mergeable = [workspace.relative(path) for pattern in MERGED_FILES for path in workspace.home.glob(pattern)]
    pending: dict[str, Versions] = {}
    for name in sorted({*mergeable, *(name for name in indexed if "/archive/" in name or name.endswith(".ndjson"))}):
        present = read_if_any(workspace.root / name) or b""
        if re.search(jsonfile.CONFLICT_MARKER, present):
            pending[name] = indexed.get(name) or conflicts.unmarked(present)
        elif name in indexed and present == indexed[name][1] and "/archive/" not in name:
            pending[name] = indexed[name]
    return pending


def _stage(change: Change, name: str, versions: Versions, merge: Merge) -> Merge:
    base, ours, theirs = versions
    root = change.session.workspace.root
    content = _merged(merge, root, name, base, ours, theirs) if ours and theirs else ours or theirs
    change.documents.put_file(root / name, content)
    return merge


def _scope_of(name: str) -> str | None:
    parts = PurePosixPath(name).relative_to(STATE_FOLDER).parts
    return parts[1] if parts[0] == "scopes" else None


def _set_aside(change: Change, settled: list[Json], pending: dict[str, Versions]) -> list[str]:
    """Write down both sides of each conflict. Where both closed a sprint, its archive follows the ledger."""
    files: dict[str, bytes] = {}
    stamp = re.sub(r"\D", "", change.act.at)[:14]

    def folder(name: str) -> str:
        scope = _scope_of(name)
        return f"{STATE_FOLDER}/{f'scopes/{scope}/findings/' if scope else ''}merge-{stamp}"

    for name in {conflict["file"] for conflict in settled}:
        files[f"{folder(name)}/conflicts.json"] = jsonfile.encode([c for c in settled if c["file"] == name])
    ledgers = {
        _scope_of(conflict["file"]): conflict["kept"] for conflict in settled if conflict["place"] == "the sprint"
    }
    for name, (_, ours, theirs) in pending.items():
        if "/archive/" in name and ours and theirs and same_content(name, ours, theirs):
            change.documents.put_file(change.session.workspace.root / name, ours)
        elif "/archive/" in name:
            side = ledgers.get(_scope_of(name))
            if side is None:
                raise invalid(
                    f"{name} is closed history, and was changed",
                    f"take the original back: git checkout-index --stage=1 -f {name}",
                )
            kept, lost = (ours, theirs) if side == "ours" else (theirs, ours)
            change.documents.put_file(change.session.workspace.root / name, kept)
            files[f"{folder(name)}/{PurePosixPath(name).name}"] = lost or b""
    for name, content in files.items():
        change.documents.put_file(change.session.workspace.root / name, content)
    return sorted(files)
