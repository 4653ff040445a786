from kyro.catalogue.command import Command
from kyro.verbs.undo import undo
from kyro.views.answers import change

COMMANDS = {"undo": Command(undo, change, writes=True, example="kyro undo --yes")}
