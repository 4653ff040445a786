"""The messages of a run's commits. The subject follows a setting, or else the style of the repository's history."""

import re
import textwrap

from kyro.autopilot.run import Run
from kyro.domain.errors import invalid
from kyro.domain.model import Task
from kyro.domain.sprint.tasks import grade, proof
from kyro.domain.text import listing, shorten
from kyro.proof import git
from kyro.store.settings import setting
from kyro.store.workspace import Workspace

PLAIN = "{title} ({task})"
CONVENTIONAL = "{type}: {title} ({task})"
FIELDS = ("type", "scope", "title", "task")
FIELD = r"\{(\w+)\}"
TYPES = {"feature": "feat", "fix": "fix", "refactor": "refactor", "tests": "test", "docs": "docs"}
IS_CONVENTIONAL = r"(feat|fix|chore|docs|refactor|test|build|ci|perf|style|revert)(\([^)]*\))?!?: \S"
COMMITS_READ = 20
LONGEST_SUBJECT = 72


def subject_pattern(workspace: Workspace) -> str:
    """Return the setting, or Conventional Commits if half of the latest commits follow them."""
    if pattern := setting(workspace, "run.commitSubject"):
        if unknown := [name for name in re.findall(FIELD, pattern) if name not in FIELDS]:
            message = f"run.commitSubject has no field {listing(unknown)}; it has {listing(FIELDS)}"
            raise invalid(message, f'kyro config set run.commitSubject "{CONVENTIONAL}"')
        return str(pattern)
    subjects = git.names(workspace.root, "log", "-z", "--no-merges", f"-{COMMITS_READ}", "--format=%s")
    following = [subject for subject in subjects if re.match(IS_CONVENTIONAL, subject)]
    return CONVENTIONAL if following and 2 * len(following) >= len(subjects) else PLAIN


def of_task(run: Run, name: str, task: Task) -> str:
    evidence, verdict = task["evidence"], task["verdict"]
    why = task["description"] or f"So that: {' '.join(task['acceptance_criteria'])}"
    paragraphs = [textwrap.fill(shorten(text, 2000), 72) for text in (why, evidence["summary"] if evidence else "")]
    trailers = [
        f"Kyro-Task: {name}",
        f"Kyro-Proof: {proof(task)}",
        f"Kyro-Grade: {grade(task)}",
        f"Kyro-Checker: {verdict and verdict['by']}",
    ]
    fields = {"type": TYPES.get(task.get("kind", ""), "chore"), "scope": run.scope, "task": task["id"]}
    return "\n\n".join([_subject(run.options.subject, task["title"], fields), *paragraphs, "\n".join(trailers)])


def of_close(run: Run, scope: str, sprint: int) -> str:
    pattern = run.options.subject.removesuffix(" ({task})")
    fields = {"type": "chore", "scope": scope, "task": f"sprint-{sprint}"}
    subject = _subject(pattern, f"Close sprint {sprint} of {scope}", fields)
    return f"{subject}\n\nIts checks passed again on the final tree."


def _subject(pattern: str, title: str, fields: dict[str, str]) -> str:
    def filled(title: str) -> str:
        return re.sub(FIELD, lambda found: fields.get(found[1], title), pattern)

    if "{type}" in pattern:
        # Linters of Conventional Commits refuse a capital at the start and a full stop at the end.
        title = (title[:1].lower() + title[1:]).rstrip(".")
    return filled(shorten(title, max(LONGEST_SUBJECT - len(filled("")), 20)))
