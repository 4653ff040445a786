"""Changes that must be previewed first. The preview gives a digest, which is needed to apply that same change."""

from collections.abc import Iterator
from contextlib import contextmanager

from kyro.app.change import Change, changing
from kyro.app.session import Session, guard
from kyro.domain.digests import digest as digest_of
from kyro.domain.errors import Code, KyroError
from kyro.store.load import load_policy


@contextmanager
def two_step(
    session: Session, digest: str | None, request: object, operation: str, stale: Code = "STATE_DIVERGED"
) -> Iterator[tuple[Change, str]]:
    """Yield a change and its digest. Unless the caller gives the digest, the change is only a preview."""
    if digest is None and session.yes and not session.dry_run:
        remedy = "run it without --yes to see the preview and its digest"
        raise KyroError(unconfirmed(operation), "this is applied only with the digest of its preview", remedy)
    session = session._replace(dry_run=session.dry_run or digest is None)
    guard(session, operation, "apply the previewed change", unconfirmed(operation))
    with changing(session) as change:
        yield change, require_digest(change, digest, request, stale)


def unconfirmed(operation: str) -> Code:
    return "HUMAN_APPROVAL_REQUIRED" if operation == "retire_scope" else "CONFIRMATION_REQUIRED"


def require_digest(change: Change, digest: str | None, request: object, stale: Code = "STATE_DIVERGED") -> str:
    """Return a digest of the request, scope, project and policy. Refuse if the preview's `digest` differs from it."""
    session = change.session
    current = digest_of(
        [session.command, request, change.state, change.documents.project(), load_policy(session.workspace)]
    )
    if digest is not None and digest.strip().lower() != current:
        raise KyroError(
            stale, "the state or the request changed after that preview", "preview it again, without --digest"
        )
    return current
