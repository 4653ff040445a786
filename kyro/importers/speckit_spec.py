"""Read the stories, requirements and questions of Spec Kit's `spec.md`, in any language."""

import re
from collections import defaultdict
from typing import NamedTuple

from kyro.domain.plan.questions import markers_in
from kyro.importers import markdown, steps
from kyro.importers.backlog import Backlog, Example, Need
from kyro.importers.markdown import COLON, DASH, Block, plain
from kyro.importers.nesting import Part, parts, with_list
from kyro.importers.source import Source
from kyro.importers.wording import NON_GOALS, category_named, priority_implied, priority_named, with_markers

STORY = re.compile(
    rf"(?P<label>\D{{1,40}}?)[ -]?(?P<number>\d{{1,3}})(?![\d.]\d)(?:\s|{COLON}|{DASH}|\.)*(?P<title>.*)"
)
RANK = re.compile(r"[(\uff08](?:[^()\uff08\uff09]{0,20}?(P\d)|Priority: ?(\w+))[^()\uff08\uff09]{0,40}[)\uff09]", re.I)
NUMBERED = re.compile(rf"((?:N?FR|SC)-(?:[A-Z]{{1,8}}-)?\d+(?:\.\d+)*[a-z]?)(?![a-z\d])(?:{COLON}|\.)?\s*(.+)", re.I)
LABELLED = re.compile(rf"\*\*([^*]{{1,40}}?)(?:{COLON}\*\*|\*\*{COLON})(.*)", re.DOTALL)
OLD_STORY = r"^(Primary User Story|Acceptance Scenarios)"
ADVICE = r"\u26a1|Quick Guidelines|For AI Generation|Execution Flow|Acceptance Checklist"


class Stories(NamedTuple):
    """What the tasks need to know of the spec's stories."""

    # Finds "US1", "User Story 1", and the same in the spec's own words.
    mention: re.Pattern[str]
    # The requirements that the spec gives to each story.
    requirements: dict[str, list[str]]

    def named_in(self, text: str) -> list[str]:
        return [f"US{int(number)}" for number in self.mention.findall(text)]


def read_spec(spec: Source, backlog: Backlog) -> Stories:
    labels = {"us", "user story"}
    story_at: dict[int, str] = {}
    for part in parts(spec.blocks, lambda block: block.kind == "heading" and _story_heading(block.text)):
        if (match := _story_heading(part.head.text)) and _is_story(match, part):
            name = f"US{int(match['number'])}"
            labels.add(match["label"].strip().lower())
            story_at |= {block.line: name for block in part.body}
            spec.use(part.head)
            backlog.needs.append(_story(spec, name, match["title"], part.body, part.head.text))
    if not backlog.needs and (body := [block for block in spec.blocks if block.is_under(OLD_STORY)]):
        backlog.needs.append(_story(spec, "US1", "", body, "User Story 1"))
    words = "|".join(map(re.escape, sorted(labels)))
    stories = Stories(re.compile(rf"(?<![a-z])(?:{words})[ -]?(\d{{1,3}})(?!\d)", re.I), defaultdict(list))
    for head, body, _ in parts(spec.unused(), _numbered):
        if match := _numbered(head):
            spec.use(head, *body)
            name, statement = match[1].upper(), with_list(match[2], body)
            if name.startswith("SC"):
                backlog.success_criteria.append(f"{name}: {statement}")
                continue
            backlog.needs.append(Need(name, statement, priority_implied(statement) or "must", category_named(name)))
            for story in [story_at[head.line]] if head.line in story_at else stories.named_in(statement):
                stories.requirements[story].append(name)
    backlog.non_goals = spec.take(spec.under(NON_GOALS, "item"))
    backlog.objective = _input(spec)
    backlog.questions += _questions(spec)
    return stories


def _numbered(block: Block) -> re.Match[str] | None:
    return NUMBERED.fullmatch(plain(markdown.unboxed(block)).replace(" | ", " ", 1))


def _story_heading(text: str) -> re.Match[str] | None:
    return None if NUMBERED.match(text) else STORY.fullmatch(text)


def _is_story(match: re.Match[str], part: Part) -> bool:
    """A numbered heading is a story if it says so, has a priority, or has scenarios under it."""
    if re.fullmatch(r"(?i)\W*(user story|us)\W*", match["label"]):
        return True
    scenarios = (block for block in part.body if block.number and len(steps.BOLD_WORD.findall(block.text)) >= 3)
    return part.parent is None and part.head.depth > 1 and bool(RANK.search(match["title"]) or any(scenarios))


def _story(spec: Source, name: str, heading: str, body: list[Block], fallback: str) -> Need:
    rank = RANK.search(heading)
    title = heading[: rank.start()] if rank else heading
    numbered = {block.line for part in parts(body, _numbered) for block in (part.head, *part.body)}
    body = [block for block in body if block.line not in numbered]
    paragraphs = [block for block in body if block.kind == "paragraph" and not block.depth]
    told = [block for block in paragraphs if not LABELLED.match(block.text)][:1]
    labelled = [(block, match) for block in paragraphs if (match := LABELLED.match(block.text)) and match[2].strip()]
    # The template gives the reason for the priority, then the story's test.
    reasons = [pair for pair in labelled if pair[1][1].lower() == "why this priority"] or labelled[:-1][:1]
    spec.use(*(block for block, _ in reasons))
    statement = ": ".join(filter(None, [title.strip(), *spec.take(told)])) or fallback
    priority = priority_named(rank[1] or rank[2]) if rank else ""
    rationale = " ".join(plain(match[2]) for _, match in reasons)
    return Need(name, statement, priority, "functional", rationale, _scenarios(spec, body))


def _scenarios(spec: Source, body: list[Block]) -> list[Example]:
    found = []
    for head, inner, _ in parts(body, lambda block: block.kind == "item" and block.depth == 1):
        text = " ".join(block.text for block in (head, *inner))
        if example := steps.example(text) or (head.number and steps.outcome(plain(text))):
            spec.use(head, *inner)
            found.append(example)
    return found


def _input(spec: Source) -> str:
    """Return what the user asked for. In any language, it is the quotation in the lines below the title."""
    for block in spec.unused():
        text = plain(block.text)
        match = re.search(r"(?i)\bInput: (?:User description: )?(.+)", text)
        if not match and len(block.headings) == 1 and LABELLED.match(block.text):
            match = re.search(rf'{COLON}\s*["\u201c\u00ab\u300c](.+)', text)
        if match and block.kind != "raw":
            spec.use(block)
            return match[1].strip('"\u201d\u00bb\u300d')
    return ""


def _questions(spec: Source) -> list[str]:
    """The template shows the marker in its advice to the writer and in its checklist. Those ask nothing."""
    asking = (b for b in spec.unused() if b.kind != "raw" and not markdown.checkbox(b) and not b.is_under(ADVICE))
    found = (text for block in asking for text in markers_in(with_markers(plain(block.text))))
    return [text for text in found if text.lower() != "specific question"]
