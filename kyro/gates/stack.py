"""Stack constraints: packages that no work may add, and files that no work may write."""

import re
from collections.abc import Iterator, Sequence
from os.path import lexists

from kyro.domain.errors import invalid
from kyro.domain.evidence.checks import matches
from kyro.domain.model import Project
from kyro.domain.sprint.gating import Changes, Context, Item
from kyro.domain.text import listing, unique

MANIFEST = (
    r"(^|/)(pyproject\.toml|setup\.(py|cfg)|requirements[^/]*\.(txt|in)|Pipfile|package\.json|Cargo\.toml|go\.mod"
    r"|Gemfile|composer\.json|pom\.xml|build\.gradle(\.kts)?)$"
)
# NAME stands for the package. In a manifest it opens a line, a string or an element, and no prose follows it.
DECLARED = r"""(^\s*(require\s+)?|["'>:]|dependencies\.)NAME(?=\s*($|["'\[\]<>=~!;:@#])|\.workspace|\s+v\d)"""
SCRIPT_IMPORT = r"""\b(from|import|require)\s*\(?\s*["']NAME["'/]"""
IMPORTED = {
    "py": r"^\s*(from\s+|import\s+([\w.]+(\s+as\s+\w+)?\s*,\s*)*)NAME\b",
    "go": r'^\s*(import\s+)?([\w.]+\s+)?"NAME(/[^"]*)?"\s*$',
    "rs": r"^\s*(pub\s+)?(use|extern crate)\s+NAME\b",
    "rb": r"""^\s*require\s+["']NAME["'/]""",
    **dict.fromkeys(("java", "kt"), r"^\s*import\s+(static\s+)?NAME\b"),
    **dict.fromkeys(("js", "jsx", "mjs", "cjs", "ts", "tsx", "vue", "svelte"), SCRIPT_IMPORT),
}
MAX_LINE = 500


def constrain(
    project: Project, dependencies: Sequence[str], paths: Sequence[str], permitted: Sequence[str]
) -> list[str]:
    """Change the constraints, and return all that is now forbidden."""
    matches(paths, [])
    stack = project.setdefault("stack", {})
    additions = {"forbiddenDependencies": dependencies, "forbiddenPaths": paths}
    wanted = {key: unique([*stack.get(key, []), *map(str.strip, added)]) for key, added in additions.items()}
    forbidden = [name for names in wanted.values() for name in names]
    if unknown := [name for name in permitted if name not in forbidden]:
        message = f"{listing(unknown)} is not forbidden; these are: {listing(forbidden, 50)}"
        raise invalid(message, "give --permit one of those")
    stack.update({key: [name for name in names if name not in permitted] for key, names in wanted.items() if names})
    return [name for name in forbidden if name not in permitted]


def inspect(context: Context) -> Iterator[Item]:
    stack, changes = context.project.get("stack", {}), context.changes
    if patterns := stack.get("forbiddenPaths"):
        # Deleting a forbidden file is welcome, so only what exists or is planned counts.
        written = [path for path in changes.paths if lexists(f"{context.root}/{path}")] if changes else []
        planned = [path for task in context.tasks for path in task["files_to_touch"]] if not changes else []
        remedy = "undo that change" if changes else "plan the work in other files"
        found = [path for path in unique(written + planned) if matches(patterns, [path])]
        yield from [Item(path, f"{path} is a forbidden path", remedy, "HIGH") for path in found] or [Item("paths")]
    if changes is None:
        return
    for package in stack.get("forbiddenDependencies", []):
        found = [path for path in changes.paths if _adds(changes, path, package)]
        faults = [
            Item(path, f"{path} adds {package}, which is forbidden", f"do without {package}", "HIGH") for path in found
        ]
        yield from faults or [Item(package)]


def _adds(changes: Changes, path: str, package: str) -> bool:
    template = DECLARED if re.search(MANIFEST, path) else IMPORTED.get(path.rpartition(".")[2].lower())
    if template is None:
        return False
    name = "[-_]".join(map(re.escape, re.split("[-_]", package)))
    pattern = re.compile(template.replace("NAME", name), re.IGNORECASE)

    def uses(text: str) -> bool:
        return any(pattern.search(line[:MAX_LINE]) for line in text.splitlines())

    return uses(changes.text(path)) and not uses(changes.earlier_text(path))
