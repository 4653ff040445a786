from kyro.catalogue.command import Command, argument, choice
from kyro.verbs import config
from kyro.views.answers import change
from kyro.views.config import settings_text

KEY = argument("key", "SETTING", "such as run.jobs")
LAYER = choice("--layer", config.FILE_LAYERS, "this clone (default), the team's project.json, or all your projects")

COMMANDS = {
    "config show": Command(
        config.show,
        settings_text,
        [argument("key", "SETTING", "one setting, or a section such as run", optional=True)],
        example="kyro config show run",
    ),
    "config set": Command(
        config.set_value,
        change,
        [KEY, argument("value", "VALUE", "text, a number, true or false"), LAYER],
        writes=True,
        example="kyro config set run.jobs 4 --layer user",
    ),
    "config unset": Command(
        config.unset_value, change, [KEY, LAYER], writes=True, example="kyro config unset run.jobs --layer user"
    ),
}
