from kyro.cli.command import Command, argument
from kyro.cli.terminal import drawn
from kyro.verbs import scopes
from kyro.views.answers import change
from kyro.views.status import scopes_text, status_text

NAME = argument("name", "SCOPE", "default: the active scope", optional=True)

COMMANDS = {
    "scope list": Command(scopes.list_scopes, scopes_text, terminal_view=drawn(scopes_text)),
    "scope inspect": Command(scopes.inspect, status_text, [NAME], terminal_view=drawn(status_text)),
    "scope set-active": Command(scopes.set_active, change, [argument("name", "SCOPE", "its name")], writes=True),
}
