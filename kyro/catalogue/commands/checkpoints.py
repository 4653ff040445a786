from kyro.catalogue.command import TIMEOUT, Command, argument
from kyro.verbs import checkpoints
from kyro.views import checkpoints as views

TASK = argument("task_id", "TASK", "default: the next task", optional=True)
FILES = argument("files", "PATH", "default: every changed file", nargs="*")

COMMANDS = {
    "checkpoint startup": Command(checkpoints.startup, views.startup),
    "checkpoint pre-phase": Command(checkpoints.pre_phase, views.phase),
    "checkpoint rule-check": Command(checkpoints.rule_check, views.rules, [TASK]),
    "checkpoint post-edit": Command(checkpoints.post_edit, views.checked, [FILES]),
    "checkpoint task-complete": Command(checkpoints.task_complete, views.checked, [TASK, TIMEOUT]),
    "checkpoint pre-commit": Command(checkpoints.pre_commit, views.checked, [TIMEOUT]),
    "checkpoint learn": Command(checkpoints.learn, views.corrections),
}
