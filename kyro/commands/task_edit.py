"""task edit: amend one task with flags, in place of an input file."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, cast

from kyro.app.amending import amend
from kyro.app.declaration import command
from kyro.app.options import CONCERN, DIGEST, KIND, RISK, TASK, UsageError, remark, value, values
from kyro.app.session import Answer, Session
from kyro.app.two_step import two_step
from kyro.domain.errors import KyroError, invalid, refuse_problems
from kyro.domain.model import Json, State
from kyro.domain.plan import amending
from kyro.domain.sprint.steps import AMEND_COMMAND
from kyro.domain.sprint.tasks import all_tasks, find_task
from kyro.domain.text import by_id, listing, numbered, position, shorten, unique
from kyro.store import schemas
from kyro.views.answers import edit_text

HELP = "kyro task edit --help"
# From the last word of a pair of flags, such as --add-file and --remove-file, to the list that they edit.
LISTS = {
    "acceptance": "acceptance_criteria",
    "check": "checks",
    "file": "files_to_touch",
    "dependency": "depends_on",
    "scenario": "scenario_refs",
}


@command(
    "task edit",
    TASK,
    value("--title", "the task in a line"),
    remark("--description", "what to do"),
    remark("--context", "what the maker should know"),
    KIND,
    RISK,
    CONCERN,
    values("--add-acceptance --acceptance", "a further criterion", "add_acceptance"),
    values("--reword-acceptance", "new words for criterion N", "reword_acceptance", "N::TEXT"),
    values("--remove-acceptance", "a criterion, by number or text", "remove_acceptance", "N"),
    values("--add-check --check", "a further command that checks it", "add_check", "COMMAND"),
    values("--remove-check", "a check, by number or text", "remove_check", "N"),
    values("--add-file --file", "a further file to touch", "add_file", "PATH"),
    values("--remove-file", "a file that it need not touch", "remove_file", "PATH"),
    values("--add-dependency --depends-on", "a task that must pass first", "add_dependency", "TASK"),
    values("--remove-dependency", "a task that it need not wait for", "remove_dependency", "TASK"),
    values("--add-scenario --scenario", "a scenario that it delivers", "add_scenario", "ID"),
    values("--remove-scenario", "a scenario that it does not deliver", "remove_scenario", "ID"),
    value("--reason", "why, for the record of changes to the plan"),
    DIGEST,
    view=edit_text,
    example='kyro task edit T1 --add-acceptance "Tabs work." --reason "Files have them." --yes',
    writes=True,
)
def edit(
    session: Session, task_id: str, *, reason: str = "No reason was given.", digest: str | None = None, **flags: Any
) -> Answer:
    """Change a task of the active sprint. Without --yes, it previews the change and the passes that would fall."""
    if not flags:
        raise UsageError("INVALID_INPUT", "give a flag that says what to change, such as --title", HELP)
    attempt = partial(_amend, task_id=task_id, flags=flags, reason=reason)
    if digest:
        return attempt(session, digest)
    preview = attempt(session._replace(dry_run=True), None)
    if session.dry_run or not (session.yes or _is_confirmed(session, preview)):
        return preview
    return attempt(session._replace(yes=True), preview.data["digest"])


def _is_confirmed(session: Session, preview: Answer) -> bool:
    if session.prompt is None:
        return False
    if not session.says_yes(f"{edit_text(preview.data)}\nApply it?"):
        raise KyroError("CONFIRMATION_REQUIRED", "not confirmed, so nothing changed", "run it again, and answer y")
    return True


def _amend(session: Session, digest: str | None, *, task_id: str, flags: Json, reason: str) -> Answer:
    with two_step(session, digest, [task_id, flags, reason], "amend_plan") as (change, current):
        given = {"reason": reason, "tasks": [_edited(change.state, task_id, flags)]}
        try:
            refuse_problems(schemas.tidy_input("update-active", given)[0], amending.REFUSED, amending.REMEDY)
            return amend(change, given, current)
        except KyroError as error:
            # The user gave flags, and has no input file to look at.
            error.message = error.message.replace("tasks[0].", "")
            error.remedy = error.remedy.replace(AMEND_COMMAND, HELP)
            raise


def _edited(state: State, task_id: str, flags: Json) -> Json:
    """Return the task's id with the fields that the flags change."""
    task = cast(Json, find_task(state, task_id))
    row = {"id": task["id"]} | {
        key: flags[key] for key in ("title", "description", "context", "kind", "risk", "concerns") if key in flags
    }
    known: dict[str, list[Any]] = {"dependency": all_tasks(state), "scenario": state["spec"]["scenarios"]}
    for name, field in LISTS.items():
        added, reworded, removed = (flags.get(f"{verb}_{name}", []) for verb in ("add", "reword", "remove"))
        if added or reworded or removed:
            added = [(by_id(known.get(name, []), text) or {"id": text})["id"] for text in added]
            items = task.get(field, [])
            row[field] = unique([*_kept(items, reworded, removed, partial(_place, task["id"], name, items)), *added])
    return row


def _kept(items: list[str], reworded: Sequence[str], removed: Sequence[str], place: Callable[[str], int]) -> list[str]:
    """Numbers mean the list as it is now, whatever else the same call changes."""
    kept = dict(enumerate(items))
    for text in reworded:
        number, _, words = text.partition("::")
        if not words.strip():
            raise invalid(f'"{text}" gives no new words', 'write --reword-acceptance "2::the new criterion"')
        kept[place(number)] = words.strip()
    gone = set(map(place, removed))
    return [text for index, text in kept.items() if index not in gone]


def _place(task_id: str, kind: str, items: list[str], name: str) -> int:
    index = position(name, items)
    if index is None:
        there = listing(numbered(shorten(item, 80) for item in items))
        raise invalid(f'{task_id} has no {kind} "{name}"; it has: {there}', "name one by its number")
    return index
