from kyro.catalogue.command import Command, argument, words
from kyro.verbs.importing import import_backlog
from kyro.views.importing import imported

COMMANDS = {
    "import": Command(
        import_backlog,
        imported,
        [argument("path", "PATH", "a repository, a tool's folder or a file", type=words)],
        writes=True,
        example="kyro import specs/001-search --dry-run",
    ),
}
