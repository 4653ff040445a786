from kyro.catalogue.command import Command, argument
from kyro.verbs import plugins
from kyro.views.answers import change
from kyro.views.plugins import plugins_text

PLUGIN = argument("name", "NAME", "as `kyro plugin list` shows it")

COMMANDS = {
    "plugin list": Command(plugins.list_plugins, plugins_text),
    "plugin enable": Command(plugins.enable, change, [PLUGIN], writes=True, example="kyro plugin enable changelog"),
    "plugin disable": Command(plugins.disable, change, [PLUGIN], writes=True),
}
