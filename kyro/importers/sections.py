"""Tell what the parts of a plain document are for, by their headings and their form."""

import re
from collections.abc import Sequence

from kyro.importers.markdown import Block, plain
from kyro.importers.wording import NON_GOALS

# The first that matches a heading is its meaning. An "aside" never holds a requirement.
SECTIONS = {
    "aside": r"^[\d. ]*(change ?log|(change|revision|version|document) (history|control)|revisions|(table of )?contents"
    r"|how to (use|fill in|complete) this \w+|(template|author|writing) (instructions|guidelines|guidance))$",
    "non_goals": NON_GOALS,
    "questions": r"open (questions|issues)|^[\d. ]*questions$",
    "success_criteria": r"success (criteria|metrics)|^[\d. ]*(goals|objectives)$",
    "examples": r"acceptance criteria|^scenarios?\b",
    "background": r"^[\d. ]*(background|overview|introduction|context|summary|purpose|glossary|references|motivation"
    r"|(the )?problems?( statement)?|pain points|as[ -]is|status quo|background (and |& )?context"
    r"|(current|existing|known|today.s) (state|situation|behaviou?r|problems?|issues|limitations|pain points))$",
    "needs": r"requirements?\b|constraints|features|user stories|(must|should|could|nice[ -]to)[ -]have",
}
DATE = r"\d{4}[-/.\u5e74]\d\d?[-/.\u6708]\d\d?\u65e5?|\d\d?[/.]\d\d?[/.]\d{4}"
VERSION = r"[vV]?\d+(\.\d+){1,2}"
# A template's placeholder is a whole text in brackets. Its advice opens with a word to the writer.
ADVICE = re.compile(
    r"(?i)[_*]?(\[[^\[\]]+\]|<[^<>]+>|\{\{[^{}]+\}\})[_*]?$|[_*]?(instructions?|guidance|tip|hint|note to \w+):"
    r"|[_*]?(describe|list|replace|delete|remove|fill in)\b.{0,200}\b(here|this section|this text)\b"
    r"|[_*]?this section (should|must)\b"
)
OVERVIEW = r"^[\d. ]*(overview|introduction|(executive )?summary|purpose|objective|goal|vision)$"
TODAY = re.compile(r"(?i)(today|currently|at present|at the moment|right now|until now|the problem)\b")


def meaning(heading: str) -> str:
    return next((name for name, words in SECTIONS.items() if re.search(words, heading[:200].lower())), "")


class Sections:
    def __init__(self, blocks: Sequence[Block]) -> None:
        headings = [block for block in blocks if block.kind == "heading"]
        self._meanings = {block.text: meaning(block.text) for block in headings}
        # "Product Requirements Document" does not make requirements of every list, when a section holds them.
        is_titled = [block.depth == 1 for block in headings].count(True) == 1 and headings[0].depth == 1
        if is_titled and any(self._meanings[block.text] == "needs" for block in headings[1:]):
            title = headings[0].text
            if re.search(r"(?i)\b(document|prd|specification)\b", title):
                self._meanings[title] = ""

    def of(self, block: Block) -> str:
        """Return what the nearest telling heading says that the block is."""
        found = [name for heading in reversed(block.headings) if (name := self._meanings.get(heading))]
        return "aside" if "aside" in found or _is_aside(block) else next(iter(found), "")

    def objective(self, blocks: Sequence[Block]) -> list[Block]:
        """Return the paragraph that says what the work is for, if there is one. Today's problem does not."""
        prose = [block for block in blocks if block.kind == "paragraph" and self.of(block) in ("", "background")]
        for block in prose:
            is_overview = block.headings and re.search(OVERVIEW, block.headings[-1].lower())
            if (is_overview or (block is prose[0] and not self.of(block))) and not TODAY.match(plain(block.text)):
                return [block]
        return []


def _is_aside(block: Block) -> bool:
    """In any language, a row with a date and a version in its first cells is an entry of a change log."""
    cells = [plain(cell) for cell in block.cells.values()]
    is_logged = all(any(re.fullmatch(form, cell) for cell in cells[:3]) for form in (DATE, VERSION))
    text = plain(block.text)
    return block.kind == "raw" or is_logged or bool(ADVICE.match(text) and "NEEDS CLARIFICATION" not in text)
