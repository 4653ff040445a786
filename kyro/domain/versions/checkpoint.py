"""Build and verify the checkpoint of a closed sprint: the state before and after, and digests that reveal edits."""

from collections.abc import Iterator

from kyro.domain.digests import canonical, canonical_object, digest, sha256
from kyro.domain.model import Json, LedgerEntry, State
from kyro.domain.sprint.closing import Retro, archive_stem
from kyro.domain.sprint.tasks import active_sprint
from kyro.domain.versions.archive_content import is_json_of, markdown_digest, narrative_matches

DIGESTED_MEMBERS = ("beforeClose", "intendedAfterClose", "projectScopeBefore", "projectScopeAfter")


def build(before: State, after: State, retro: Retro, now: str, facts: Json, files: dict[str, bytes]) -> Json:
    """Build the checkpoint, and store its digest in the last ledger entry of `after`.

    `files` holds the `legacySnapshot` and the `narrative`; `facts` is what Kyro observed at the close.
    """
    sprint, scope = active_sprint(before), before["scope"]
    stem = f".agents/kyro/scopes/{scope}/{archive_stem(sprint)}"
    checkpoint: Json = {
        "schemaVersion": 1,
        "kind": "kyro.sprint-close-checkpoint",
        "checkpointId": sha256(f"{scope}\0{sprint['n']}\0{sprint['slug']}".encode()),
        "createdAt": now,
        "identity": {"scope": scope, "sprintN": sprint["n"], "sprintSlug": sprint["slug"]},
        "close": retro._asdict() | facts,
        "paths": {"legacySnapshot": f"{stem}.json", "narrative": f"{stem}.md"},
        # The format lets a close change the status only to "completed". projectScopeBefore has the derived one.
        "beforeClose": before | {"status": "planning"},
        "intendedAfterClose": after,
        "projectScopeBefore": {"id": scope, "title": before["title"], "status": before["status"]},
        "projectScopeAfter": {"id": scope, "title": after["title"], "status": after["status"]},
    }
    after["ledger"][-1]["checkpointSha256"] = _commitment(_members(checkpoint), after["ledger"][-1])
    members = {member: digest(checkpoint[member]) for member in DIGESTED_MEMBERS}
    of_bytes = {name: sha256(content) for name, content in files.items()}
    return checkpoint | {"digests": members | of_bytes | {"narrativeContent": markdown_digest(files["narrative"])}}


def _members(checkpoint: Json) -> dict[str, bytes]:
    """Serialise each field of a checkpoint but `digests`. This is slow, so all the digests share the result."""
    return {name: canonical(value) for name, value in checkpoint.items() if name != "digests"}


def _commitment(members: dict[str, bytes], last: LedgerEntry) -> str:
    """Return the checkpoint's digest for the ledger, leaving out the parts that depend on that digest."""
    unsealed = {key: value for key, value in last.items() if key != "checkpointSha256"}
    after = members["intendedAfterClose"].replace(canonical(last), canonical(unsealed), 1)
    return sha256(canonical_object(members | {"intendedAfterClose": after}))


def faults(checkpoint: Json, entry: LedgerEntry, files: dict[str, bytes]) -> Iterator[str]:
    """Yield each way in which a closed sprint's archive differs from what the close wrote."""
    members, last = _members(checkpoint), checkpoint["intendedAfterClose"]["ledger"][-1]
    if "checkpointSha256" in entry and _commitment(members, last) != entry["checkpointSha256"]:
        yield "the checkpoint is not the one that the ledger names"
    if last != entry:
        yield "the ledger entry was changed after the close"
    digests = checkpoint["digests"]
    for member in DIGESTED_MEMBERS:
        if member in members and sha256(members[member]) != digests.get(member):
            yield f"the checkpoint's {member} was changed"
    if "narrative" in files and not narrative_matches(files["narrative"], digests):
        yield "the narrative was changed"
    if "legacySnapshot" in files and not is_json_of(files["legacySnapshot"], checkpoint["beforeClose"]["activeSprint"]):
        yield "the snapshot was changed"
