"""The gates at which a person decides."""

from kyro.app.closing_question import ask_to_close
from kyro.autopilot.run import Halt, Run
from kyro.commands.clarify import clarify
from kyro.domain.model import Sprint
from kyro.domain.plan.questions import open_questions
from kyro.domain.text import counted, numbered
from kyro.views.records import section

GRANTABLE = ("analysis", "plan", "close")


def require_approval(run: Run, gate: str, question: str, details: str, otherwise: str = "") -> None:
    if gate in run.options.approved:
        return
    if run.session.prompt:
        run.say(details)
        if run.session.says_yes(question):
            return
        details = ""
    raise _awaiting(gate, details, otherwise)


def approve_close(run: Run, sprint: Sprint, delivered: list[str]) -> list[str]:
    """Return the lines of the definition of done that the person confirmed. `--approve close` confirms none."""
    if "close" in run.options.approved:
        return []
    details = "\n".join(delivered + section("Definition of done", sprint["definitionOfDone"]))
    if run.session.prompt:
        run.say("\n".join(delivered))
        if (met := ask_to_close(run.session, sprint, f"Close sprint {sprint['n']} ({sprint['slug']})?")) is not None:
            return met
        details = ""
    raise _awaiting("close", details, "" if sprint.get("qa") else "; add --qa to audit it first")


def _awaiting(gate: str, details: str, otherwise: str) -> Halt:
    remedy = f"run the same command with --approve {gate}{otherwise}"
    return Halt("gate", f"the {gate} awaits your approval", remedy, gate, details)


def settle_questions(run: Run) -> None:
    questions = open_questions(run.state())
    while questions and run.session.prompt and (answer := run.session.prompt(questions[0])):
        clarify(run.session._replace(command="clarify"), question=questions[0], answer=answer)
        questions = open_questions(run.state())
    if questions:
        details = "\n".join(numbered(questions))
        remedy = 'answer each with kyro clarify --question 1 --answer "the answer", then run the same command again'
        raise Halt("gate", f"you have {counted(len(questions), 'question')} to answer", remedy, "questions", details)
