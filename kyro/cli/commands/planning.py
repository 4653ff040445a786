from kyro.cli.command import Command, switch, value
from kyro.cli.parser import UsageError
from kyro.verbs import plan as planning
from kyro.verbs.clarify import clarify
from kyro.verbs.session import Answer, Session
from kyro.views import answers

SOURCE = value("--from", "a JSON file, or - for standard input", "source", "FILE")


def plan(session: Session, source: str | None = None, example: bool = False) -> Answer:
    """Start a scope, plan its next sprint, or both."""
    if example:
        return planning.example("plan")
    if source is None:
        raise UsageError("INVALID_INPUT", "plan needs --from FILE", "kyro plan --example")
    return planning.plan(session, source)


COMMANDS = {
    "plan": Command(
        plan,
        answers.plan,
        [SOURCE, switch("--example", "print a valid input")],
        writes=True,
        example="kyro plan --from plan.json",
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
