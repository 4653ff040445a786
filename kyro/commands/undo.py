"""undo: revert the last change to state."""

import json
from pathlib import Path

from kyro.app.change import changing
from kyro.app.declaration import command
from kyro.app.session import Answer, Session, guard
from kyro.domain.errors import KyroError, invalid
from kyro.domain.sprint.steps import unblock_command
from kyro.domain.sprint.tasks import all_tasks, needs_a_person
from kyro.domain.text import listing
from kyro.store import undo as history
from kyro.store.load import load_project, load_state, parse_state


@command("undo", example="kyro undo --yes", writes=True)
def undo(session: Session) -> Answer:
    """Show the last change to state and, with --yes, revert it. Your code is never touched."""
    workspace = session.workspace
    with changing(session._replace(dry_run=session.dry_run or not session.yes), "user") as change:
        entry = history.latest(workspace, session.scope)
        if entry is None:
            raise invalid("this clone remembers no change to undo", "kyro trace --tail 10")
        about = entry.about
        what = f"`kyro {about['command']}` by {about['by']} at {about['at']}: {about['message']}"
        if about["final"]:
            raise invalid(f"undo never crosses a close or a retirement, and the last change was {what}", "kyro next")
        images, moved_on = history.images(workspace, entry)
        if moved_on:
            message = f"{listing(moved_on)} changed by other means after {what}"
            raise KyroError("STATE_DIVERGED", message, "use the verb that reverses it, or git")
        _require_no_way_round(session, about["scope"], images)
        for path, content in images.items():
            change.documents.put_file(path, content)
        change.restores = True
        change.trail, change.subject = about["scope"], about.get("subject", {})
        data = {"undone": {key: about[key] for key in ("command", "message", "by", "at", "scope")}}
        answer = change.commit(f"Reverted {what}", data)
        if change.session.dry_run:
            answer.data["message"] = f"`kyro undo --yes` would revert {what}"
        else:
            history.forget(entry.file)
        return answer


def _require_no_way_round(session: Session, scope: str | None, images: dict[Path, bytes | None]) -> None:
    """Undoing must not do what the verb for it would refuse."""
    workspace = session.workspace
    project = images.get(workspace.home / "project.json")
    for key in ("checks", "gates", "stack", "plugins", "plugin", "testRunners"):
        if project and json.loads(project).get(key) != load_project(workspace).get(key):
            guard(session._replace(yes=True), "change_checks", f"change the {key}")
    if scope and (image := images.get(workspace.sprint_file(scope))):
        free = {task["id"] for task in all_tasks(parse_state(image, "the undo image")) if not needs_a_person(task)}
        for task in all_tasks(load_state(workspace, scope)):
            if needs_a_person(task) and task["id"] in free:
                message = f"that would lift the block on {task['id']}, which is a person's decision"
                raise KyroError("TASK_BLOCKED", message, unblock_command(task))
