from kyro.catalogue.command import Command, argument, format_option, number, words
from kyro.verbs.graph import graph
from kyro.verbs.traceability import why
from kyro.views import graph as drawing
from kyro.views import links

WHY_FORMATS = {"markdown": links.why_markdown, "mermaid": links.why_mermaid}
GRAPH_FORMATS = {"markdown": drawing.as_markdown, "mermaid": drawing.as_mermaid}

COMMANDS = {
    "why": Command(
        why,
        links.why_text,
        [
            argument("name", "ID|PATH", "any id, a file or a folder; T1@2 is T1 of sprint 2", type=words),
            format_option(WHY_FORMATS),
        ],
        example="kyro why src/cart.py",
        formats=WHY_FORMATS,
    ),
    "graph": Command(
        graph,
        drawing.as_text,
        [number("--sprint", "default: the active sprint, else the last"), format_option(GRAPH_FORMATS)],
        example="kyro graph --format mermaid",
        formats=GRAPH_FORMATS,
    ),
}
