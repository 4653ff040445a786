"""Choose the lenses of a high-risk task's review. Each lens is one checker."""

from kyro.domain.model import Task
from kyro.domain.sprint.tasks import risk

# The first decides which criteria are met, so every such review has it.
LENSES = ("spec", "decisions", "code", "security", "tests")
CALLED_FOR = {
    "interface": ("decisions",),
    "security": ("security", "tests"),
    "money": ("code", "tests"),
    "data": ("decisions", "code"),
}


def lenses_for(task: Task) -> list[str]:
    """Return the lenses that the task's concerns call for, or all if it names none. Other tasks need no lens."""
    if risk(task) != "high":
        return []
    called = {lens for concern in task.get("concerns", []) for lens in CALLED_FOR[concern]}
    return [lens for lens in LENSES if not called or lens == LENSES[0] or lens in called]
