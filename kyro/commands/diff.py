"""diff: read the state at two revisions, and compare them."""

from kyro.app.declaration import Rest, command
from kyro.app.options import argument, format_option
from kyro.app.session import Answer, Session
from kyro.domain.errors import KyroError
from kyro.domain.text import listing
from kyro.domain.versions.comparison import Version, compare, unnamed_reviews
from kyro.proof.revisions import Commit, changed_code, find_span
from kyro.store import jsonfile
from kyro.store.versions import Files, read_scope, read_settings, scope_names
from kyro.store.workspace import Workspace
from kyro.views.diff import as_markdown, as_text

FORMATS = {"markdown": as_markdown}


@command(
    "diff",
    argument("base", "BASE", "the earlier revision; BASE...HEAD starts where HEAD branched from BASE"),
    argument("head", "HEAD", "the later revision (default: the working tree)", optional=True),
    format_option(FORMATS),
    view=as_text,
    formats=FORMATS,
    example="kyro diff main...HEAD --format markdown",
    rest=Rest("base head"),
)
def diff(session: Session, base: str, head: str | None = None) -> Answer:
    """Say what happened between two revisions, or one and the working tree. It covers every scope unless given one."""
    workspace, root = session.workspace, session.workspace.root
    span = find_span(root, base, head)
    old, new = _files(workspace, span.base), _files(workspace, span.head)
    only = _named_scope(session.scope, scope_names(old) | scope_names(new))
    before = _version(old, span.base, only, None)
    after = _version(new, span.head, only, before)
    report = compare(before, after, changed_code(workspace, span.base, span.head), only)
    warnings = span.warnings + unnamed_reviews(report, after)
    return Answer({"base": span.base, "head": span.head, "warnings": warnings, **report})


def _files(workspace: Workspace, revision: str | None) -> Files:
    if revision:
        commit = Commit(workspace, revision)
        return Files(set(commit.files), commit.read)
    found = (path for pattern in ("*.json", "scopes/*/sprint.json") for path in workspace.home.glob(pattern))
    archived = (path for path in workspace.home.glob("scopes/*/archive/**/*") if path.is_file())
    paths = set(map(workspace.relative, [*found, *archived]))
    return Files(paths, lambda path: jsonfile.read_bytes(workspace.root / path, path))


def _named_scope(name: str | None, scopes: set[str]) -> str | None:
    if name is None or name in scopes:
        return name
    if name.lower() in scopes:
        return name.lower()
    message = f"neither revision has a scope {name}; they have: {listing(sorted(scopes))}"
    raise KyroError("SCOPE_NOT_FOUND", message, "name one of those, or leave out --scope")


def _version(files: Files, commit: str | None, only: str | None, earlier: Version | None) -> Version:
    try:
        project = read_settings(files, "project", "project.json", "kyro.json")
        version = Version(project, read_settings(files, "policy", "policy.json"), {})
        for name in sorted(scope_names(files)):
            try:
                version.scopes[name] = read_scope(files, name, earlier)
            except KyroError:
                # A scope that was not asked about could only have covered files, which now show as unreviewed.
                if only in (None, name):
                    raise
        return version
    except KyroError as error:
        if commit is None:
            raise
        remedy = "compare with a commit in which the file is whole, or name an undamaged scope with --scope"
        raise KyroError(error.code, f"at {commit[:7]}, {error.message}", remedy, error.details) from None
