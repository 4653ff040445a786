"""The gates at which a person decides."""

from kyro.autopilot.pilot import Halt, Pilot
from kyro.commands.clarify import clarify
from kyro.domain.plan.questions import open_questions
from kyro.domain.text import counted, numbered

GRANTABLE = ("analysis", "plan", "close")


def require_approval(pilot: Pilot, gate: str, question: str, details: str, otherwise: str = "") -> None:
    if gate in pilot.options.approved:
        return
    if pilot.session.prompt:
        pilot.say(details)
        if pilot.session.says_yes(question):
            return
        details = ""
    remedy = f"run the same command with --approve {gate}{otherwise}"
    raise Halt("gate", f"the {gate} awaits your approval", remedy, gate, details)


def settle_questions(pilot: Pilot) -> None:
    questions = open_questions(pilot.state())
    while questions and pilot.session.prompt and (answer := pilot.session.prompt(questions[0])):
        clarify(pilot.session._replace(command="clarify"), question=questions[0], answer=answer)
        questions = open_questions(pilot.state())
    if questions:
        details = "\n".join(numbered(questions))
        remedy = 'answer each with kyro clarify --question 1 --answer "the answer", then run the same command again'
        raise Halt("gate", f"you have {counted(len(questions), 'question')} to answer", remedy, "questions", details)
