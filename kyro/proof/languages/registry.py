"""The languages that Kyro can read."""

from kyro.proof.languages import python, python_tests
from kyro.proof.languages.language import Language

LANGUAGES = (
    Language(
        (".py",),
        python_tests.outline,
        python.functions,
        python.emptied,
        python.with_bodies_of,
        python.with_tests_of,
        python.with_optional_imports,
    ),
)


def language_of(path: str) -> Language | None:
    return next((language for language in LANGUAGES if path.endswith(language.suffixes)), None)
