from collections.abc import Sequence

from kyro.catalogue.command import DIGEST, Command, UsageError, argument, switch, value, values, words
from kyro.catalogue.commands.overriding import OVERRIDE
from kyro.catalogue.commands.tasks import KIND
from kyro.verbs import amend
from kyro.verbs import plan as planning
from kyro.verbs.clarify import clarify
from kyro.verbs.inputs import Source
from kyro.verbs.quick import quick
from kyro.verbs.session import Answer, Session
from kyro.views import answers

SOURCE = value("--from", "a JSON file, or - for standard input", "source", "FILE")


def plan(
    session: Session,
    source: Source | None = None,
    example: bool = False,
    update_active: bool = False,
    roadmap: bool = False,
    digest: str | None = None,
    overrides: Sequence[str] = (),
) -> Answer:
    """Start a scope, plan its next sprint, or change the plan."""
    if (update_active and roadmap) or (digest and not (update_active or roadmap)):
        raise UsageError("INVALID_INPUT", "give one of --update-active and --roadmap", "kyro plan --help")
    if overrides and (update_active or roadmap):
        raise UsageError("INVALID_INPUT", "no gate runs on a change to the plan", "leave out --override")
    if example:
        return planning.example("update-active" if update_active else "roadmap" if roadmap else "plan")
    if source is None:
        raise UsageError("INVALID_INPUT", "plan needs --from FILE", "kyro plan --example")
    if update_active:
        return amend.update_active(session, source, digest)
    return amend.update_roadmap(session, source, digest) if roadmap else planning.plan(session, source, overrides)


COMMANDS = {
    "plan": Command(
        plan,
        answers.plan,
        [
            SOURCE,
            switch("--example", "print a valid input"),
            switch("--update-active", "preview a change to tasks, requirements or scenarios"),
            switch("--roadmap", "preview a change to the planned sprints"),
            DIGEST,
            OVERRIDE,
        ],
        writes=True,
        example="kyro plan --from plan.json",
    ),
    "quick": Command(
        quick,
        answers.change,
        [
            argument("title", "TITLE", "the change, in a line", type=words),
            values("--check", "a command that checks it; the project's checks run too", "checks", "COMMAND"),
            values("--file", "a file to touch, or one that you have already changed", "files", "PATH"),
            KIND,
        ],
        writes=True,
        example='kyro quick "Round half up" --kind fix --check "pytest -q"',
    ),
    "clarify": Command(
        clarify,
        answers.change,
        [
            value("--question", "an open question, by number or text; without --answer, a new one"),
            value("--answer", "the user's answer"),
            SOURCE,
        ],
        writes=True,
        example='kyro clarify --question 1 --answer "Metric units only."',
    ),
}
