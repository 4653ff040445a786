"""Name the requirements and scenarios that an import leaves without a task."""

from kyro.domain.sprint.tasks import all_tasks
from kyro.domain.text import listing
from kyro.importers.intake import Intake

HOW_TO_LINK = "To see how to link one: kyro analyze --matrix"
MOST_NAMED = 20


def note_undelivered(intake: Intake) -> None:
    if not intake.backlog.items:
        return
    spec = intake.state["spec"]
    served = {name for task in (*all_tasks(intake.state), *intake.closed) for name in task["scenario_refs"]}
    # What waits for confirmation has a note of its own.
    served |= {name for _, _, fields in intake.amendments for name in (fields or {}).get("scenario_refs", [])}
    leaving = {name for _, name, fields in intake.amendments if fields is None}
    reached = {scenario["requirement"] for scenario in spec["scenarios"] if scenario["id"] in served}
    imported = [one["id"] for one in spec["requirements"] if "source" in one and one["id"] not in leaving]
    if unlinked := [name for name in imported if name not in reached]:
        intake.note(f"the source links no task to {listing(unlinked)}. {HOW_TO_LINK}")
    siblings = [one["id"] for one in spec["scenarios"] if one["requirement"] in reached and one["id"] not in leaving]
    if missed := [name for name in siblings if name not in served]:
        intake.note(f"no task delivers these scenarios: {listing(missed, MOST_NAMED)}. {HOW_TO_LINK}")
