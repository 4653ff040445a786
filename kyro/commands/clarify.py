"""clarify: ask a question, or record the user's answers."""

from kyro.app.brief import with_next_step
from kyro.app.change import changing
from kyro.app.declaration import Rest, Tool, command
from kyro.app.inputs import Source, input_name, read_input
from kyro.app.options import SOURCE, value
from kyro.app.session import Answer, Session
from kyro.domain.errors import invalid, refuse_problems
from kyro.domain.model import Json
from kyro.domain.plan import questions
from kyro.domain.plan.problems import rows
from kyro.domain.plan.scenarios import upsert
from kyro.domain.text import counted, repeated
from kyro.store import schemas

SHAPE = "kyro schema clarify"


@command(
    "clarify",
    value("--question", "an open question, by number or text; without --answer, a new one"),
    value("--answer", "the user's answer"),
    SOURCE,
    example='kyro clarify --question 1 --answer "Metric units only."',
    writes=True,
    pre_approved=True,
    rest=Rest("question answer"),
    tool=Tool(
        "clarify", "Record the user's answer to a question (number or text), or ask one.", "question answer scope"
    ),
)
def clarify(
    session: Session, *, source: Source | None = None, question: str | None = None, answer: str | None = None
) -> Answer:
    """Answer an open question, or open one."""
    if source and not question and not answer:
        given = read_input(session, source, SHAPE)
        problems, warnings = schemas.tidy_input("clarify", given)
        refuse_problems(problems, f"{input_name(source)} cannot be applied", SHAPE)
        return _resolve(session, [resolution for _, resolution in rows(given, "resolutions")], warnings)
    if source or not question:
        raise invalid("give either --from or --question", 'kyro clarify --question 1 --answer "the answer"')
    if answer:
        return _resolve(session, [{"target": {"text": question}, "answer": answer}], [])
    with changing(session) as change:
        questions.ask(change.state, question)
        return with_next_step(change, change.commit("The question is open until it is answered", reason=question))


def _resolve(session: Session, resolutions: list[Json], warnings: list[str]) -> Answer:
    with changing(session) as change:
        change.warnings += warnings
        state = change.state
        asked = questions.open_questions(state)
        targets = [questions.find_question(asked, resolution["target"]["text"]) for resolution in resolutions]
        if twice := repeated(targets):
            raise invalid(f'there are two answers to "{twice[0]}"', "keep one of them")
        for question, resolution in zip(targets, resolutions, strict=True):
            questions.answer(state, question, resolution["answer"], change.act)
            upsert(state["spec"]["requirements"], resolution.get("requirements", []))
        data = {"resolved": targets, "openQuestions": questions.open_questions(state)}
        answers = "; ".join(resolution["answer"] for resolution in resolutions)
        return with_next_step(
            change, change.commit(f"Recorded {counted(len(targets), 'answer')}", data, reason=answers)
        )
