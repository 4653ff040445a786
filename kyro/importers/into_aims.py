"""Bring a backlog's title, objective, goals and questions into a scope."""

from kyro.domain.plan.questions import open_questions
from kyro.domain.text import comparable, listing, shorten, unique
from kyro.importers.backlog import ASK_PRIORITIES
from kyro.importers.intake import Intake, assign, source_digest

HOW_TO_RANK = (
    "An answer alone sets no priority. Give it with `kyro clarify --from FILE`, whose `requirements` take an `id`, "
    "a `statement` and a `priority`, or set them afterwards with `kyro plan --update-active --from FILE`."
)


def bring_aims(intake: Intake) -> None:
    state, backlog = intake.state, intake.backlog
    aims = [backlog.title, backlog.objective, backlog.success_criteria, backlog.non_goals]
    if state["source"].get("digest") != source_digest(aims):
        title, objective, criteria, non_goals = intake.answered(aims)
        stated = {"title": title, "objective": objective, "successCriteria": unique(criteria)}
        changes = assign("scope", state, {key: value for key, value in stated.items() if value})
        changes += assign("scope", state["spec"], {"nonGoals": unique(non_goals)} if non_goals else {})
        if "digest" in state["source"]:
            intake.updated.append("scope")
            intake.changes += changes
        state["source"]["digest"] = source_digest(aims)
    asked = {*map(comparable, open_questions(state)), *intake.answers}
    questions = [_about_priorities(intake) if text == ASK_PRIORITIES else text for text in unique(backlog.questions)]
    state["spec"]["openQuestions"] += [text for text in questions if text and comparable(text) not in asked]


def _about_priorities(intake: Intake) -> str:
    """Ask only about new requirements. The import that added the others asked about them, in whatever words."""
    added = set(intake.added)
    unranked = [one for one in intake.state["spec"]["requirements"] if one["id"] in added and not one.get("priority")]
    # A marker that is quoted here would be asked again.
    names = [f'{one["id"]} "{shorten(one["statement"].partition("[")[0], 40)}"' for one in unranked]
    return f"{ASK_PRIORITIES} {listing(names)}? {HOW_TO_RANK}" if names else ""
