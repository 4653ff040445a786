"""Count conventions in JavaScript and TypeScript source, such as naming, imports and error handling."""

import re
from collections.abc import Iterator
from functools import cache

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Language, Parser, Query, QueryCursor

from kyro.patterns.files import Source
from kyro.patterns.votes import CLASS_NAMES, FUNCTION_NAMES, Topic, Vote, case_of, naming

TYPE_NAMES = naming("type", "interfaces and type aliases")
MODULES = Topic("modules", "imports", "load modules with {}", "imports")
EXTENSIONS = Topic("import-extensions", "imports", "write relative imports {} a file extension", "relative imports")
EXPORTS = Topic("exports", "imports", "use {} exports", "export statements")
THROWING = Topic("throwing", "errors", "throw {}", "throws of a new value")
PROMISES = Topic("promises", "errors", "wait for promises with {}", "uses")
TEST_SHAPE = Topic("test-shape", "testing", "declare tests with `{}()`", "tests")

BUILT_IN_ERROR = re.compile(r"(Aggregate|Eval|Range|Reference|Syntax|Type|URI)?Error")
SCRIPT_EXTENSION = re.compile(r"\.[cm]?[jt]sx?$")
ASSET_EXTENSION = re.compile(r"\.(json|s?css|less|svg|png|jpe?g|gif|webp|html|vue|svelte|wasm|node)$")

IN_CODE = """
(function_declaration name: (_) @function)
(generator_function_declaration name: (_) @function)
(method_definition name: [(property_identifier) (private_property_identifier)] @function)
(variable_declarator name: (identifier) @function value: [(arrow_function) (function_expression)])
(class_declaration name: (_) @class)
(import_statement source: (string (string_fragment) @import))
(export_statement source: (string (string_fragment) @import))
(call_expression function: (identifier) @_callee (#eq? @_callee "require")
  arguments: (arguments . (string (string_fragment) @require)))
(export_statement "export" @export)
(export_statement "default" @default)
(throw_statement (new_expression constructor: (_) @thrown))
(throw_statement [(string) (template_string) (object)] @thrown_literal)
(await_expression "await" @await)
(call_expression function: (member_expression property: (_) @then (#eq? @then "then")))
"""
IN_TYPED_CODE = """
(abstract_class_declaration name: (_) @class)
(interface_declaration name: (_) @type)
(type_alias_declaration name: (_) @type)
"""
IN_JSX = """
(jsx_opening_element "<" @jsx)
(jsx_self_closing_element "<" @jsx)
"""
IN_TESTS = '(call_expression function: (identifier) @test (#any-of? @test "it" "test"))'
GRAMMARS = {
    "javascript": (tree_sitter_javascript.language, IN_CODE + IN_JSX),
    "typescript": (tree_sitter_typescript.language_typescript, IN_CODE + IN_TYPED_CODE),
    "tsx": (tree_sitter_typescript.language_tsx, IN_CODE + IN_TYPED_CODE + IN_JSX),
}


@cache
def _grammar(dialect: str, for_tests: bool) -> tuple[Language, Query]:
    load, in_code = GRAMMARS[dialect]
    language = Language(load())
    return language, Query(language, IN_TESTS if for_tests else in_code)


def script_votes(source: Source, content: bytes) -> list[Vote] | None:
    """Return a vote for each style choice in a JavaScript or TypeScript file, or None if it does not parse."""
    language, query = _grammar("tsx" if source.path.suffix.lower() == ".tsx" else source.language, source.is_test)
    root = Parser(language).parse(content).root_node
    if root.has_error:
        return None
    found = {
        capture: [content[node.start_byte : node.end_byte].decode(errors="replace") for node in nodes]
        for capture, nodes in QueryCursor(query).captures(root).items()
    }
    votes = [
        vote for capture, texts in found.items() for text in texts for vote in _votes(capture, text, "jsx" in found)
    ]
    named_exports = len(found.get("export", [])) - len(found.get("default", []))
    return votes + [Vote(EXPORTS, "named")] * named_exports


def _votes(capture: str, text: str, has_jsx: bool) -> Iterator[Vote]:
    match capture:
        # JSX demands a capital of components, so theirs is not a choice.
        case "function" if not (has_jsx and text[0].isupper()):
            yield Vote(FUNCTION_NAMES, case_of(text))
        case "class" | "type":
            yield Vote(CLASS_NAMES if capture == "class" else TYPE_NAMES, case_of(text))
        case "import" | "require":
            yield Vote(MODULES, f"`{capture}`")
            if text.startswith(".") and not ASSET_EXTENSION.search(text):
                yield Vote(EXTENSIONS, "with" if SCRIPT_EXTENSION.search(text) else "without")
        case "default":
            yield Vote(EXPORTS, "default")
        case "thrown":
            origin = "built-in" if BUILT_IN_ERROR.fullmatch(text) else "project or library"
            yield Vote(THROWING, f"{origin} error classes")
        case "thrown_literal":
            yield Vote(THROWING, "strings or plain objects")
        case "await" | "then":
            yield Vote(PROMISES, "`await`" if capture == "await" else "`.then()`")
        case "test":
            yield Vote(TEST_SHAPE, text)
