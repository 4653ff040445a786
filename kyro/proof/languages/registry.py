"""The languages that Kyro can read. Each one's parser loads when a file first needs it."""

from importlib import import_module
from pathlib import PurePosixPath

from kyro.proof.languages.language import Language

# For each suffix, the module in this package and the name in it.
LANGUAGES = {
    ".py": ("python", "PYTHON"),
    ".go": ("go", "GO"),
    ".rs": ("rust", "RUST"),
    ".java": ("java", "JAVA"),
    ".tsx": ("javascript", "TSX"),
    **dict.fromkeys((".ts", ".mts", ".cts"), ("javascript", "TYPESCRIPT")),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), ("javascript", "JAVASCRIPT")),
}


def language_of(path: str) -> Language | None:
    if not (found := LANGUAGES.get(PurePosixPath(path).suffix)):
        return None
    language: Language = getattr(import_module(f"kyro.proof.languages.{found[0]}"), found[1])
    return language


def is_compiled(path: str) -> bool:
    language = language_of(path)
    return language is not None and language.is_compiled
