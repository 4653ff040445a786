"""Split a plain document into statements, and find each one's id and subject."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kyro.domain.text import shorten
from kyro.importers.markdown import COLON, Block, plain, unboxed
from kyro.importers.nesting import parts
from kyro.importers.sections import meaning
from kyro.importers.wording import MODALS, priority_implied, priority_named

ID = re.compile(
    r"\[?((?:[A-Z]{1,6}[-_]){0,2}[A-Z]{1,6}[-_]?\d+(?:\.\d+)*)(?:\]:?|[:.)\uff1a]| [-\u2013\u2014]| (?=[(\[]))\s*(.+)"
)
KNOWN_ID = re.compile(r"((?:N?FR|REQ|CON|R)[-_]?\d+(?:\.\d+)*)(?:[:.]?\s+|\uff1a\s*)(?:[-|] )?(.+)", re.IGNORECASE)
LABEL = re.compile(r"[(\[](?:priority: ?)?([\w -]{2,20})[)\]]:?|\bpriority: ?([\w-]+(?: have)?)\.?", re.IGNORECASE)
STORY = re.compile(
    rf"(?i)(?:[^:]{{1,40}}{COLON} ?)?as (an?|the) .{{1,200}}\b(I|we)( want| need| can| would like|'d like)\b"
)
NAME = re.compile(
    rf"(?i)^(?:user story|story|requirement|use case|feature)(?: ?#?\d+(?:\.\d+)*)?"
    rf"(?: ?{COLON} ?|[.)] | [-\u2013\u2014] | (?=as (?:an?|the) |[(\[][\w :-]{{2,30}}[)\]]:))(?=.)"
)
VERB_FIRST = re.compile(rf"(?i)({'|'.join(MODALS.values())})\b(?! \d)")
SUBJECT_CHARACTERS = 200


class Place(NamedTuple):
    """Where an item stands in its list."""

    parent: Block | None = None
    # The words of the items around it.
    subject: str = ""
    # It names what the requirements below it are about, and is none itself.
    is_subject: bool = False
    is_below_subject: bool = False


def statement_blocks(found: list[Block]) -> Iterator[Block]:
    """One block a statement: a paragraph splits into its lines or sentences, and an id's heading takes its text."""
    heading: Block | None = None
    for block in found:
        if heading and block.kind == "paragraph":
            yield heading._replace(text=f"{heading.text}: {block.text}", end=block.end)
        elif heading:
            yield heading
        if block.kind == "paragraph" and not heading:
            yield from _statements(block)
        has_id = block.kind == "heading" and identified(block.text)[0]
        if block.kind != "paragraph" and not has_id:
            yield block
        heading = block._replace(kind="item") if has_id else None
    if heading:
        yield heading


def _statements(paragraph: Block) -> Iterator[Block]:
    parts: list[tuple[int, list[str]]] = []
    for number, line in enumerate(map(plain, paragraph.text.split("\n")), paragraph.line):
        if (
            not parts
            or identified(line)[0]
            or (line[:1].isupper() and priority_implied(line) and priority_implied(parts[-1][1][-1]))
        ):
            parts.append((number, []))
        parts[-1][1].append(line)
    for number, lines in parts:
        text = " ".join(lines)
        is_whole = identified(text)[0] or not priority_implied(text)
        sentences = [text] if is_whole else re.split(r"(?<=[.!?]) (?=[A-Z])", text)
        yield from (
            paragraph._replace(text=sentence, line=number, end=number + len(lines) - 1) for sentence in sentences
        )


def identified(text: str) -> tuple[str, str]:
    match = KNOWN_ID.fullmatch(text) or ID.fullmatch(text)
    return (match[1].upper(), match[2]) if match else ("", text)


def places(blocks: Sequence[Block]) -> dict[int, Place]:
    """Return the place of each list item, by its line."""
    nested = parts(blocks, lambda block: block.kind == "item")
    items = [part.head for part in nested]
    parents = {
        part.head.line: part.parent.head
        for part in nested
        if part.parent and part.parent.head.headings == part.head.headings
    }
    texts = {item.line: plain(unboxed(item)) for item in items}
    holds_only_needs: dict[int, bool] = {}
    subjects = set()
    for item in reversed(items):
        is_need = _states_need(texts[item.line])
        if holds_only_needs.get(item.line) and not is_need and not LABEL.search(texts[item.line]):
            subjects.add(item.line)
        if parent := parents.get(item.line):
            holds_only_needs[parent.line] = holds_only_needs.get(parent.line, True) and (
                is_need or item.line in subjects
            )
    words = {line: _as_subject(text) for line, text in texts.items()}
    found: dict[int, Place] = {}
    for item in items:
        found[item.line] = Place(is_subject=item.line in subjects)
        if parent := parents.get(item.line):
            outer = found[parent.line]
            subject = ": ".join(filter(None, [outer.subject * outer.is_below_subject, words[parent.line]]))
            found[item.line] = Place(parent, subject, item.line in subjects, not _is_worded(words[parent.line]))
    return found


def with_subject(statement: str, place: Place) -> str:
    """Below "Login", "must lock" becomes "Login must lock". Below a whole requirement, a whole one stays as it is."""
    lacks_subject = VERB_FIRST.match(statement)
    if not place.subject or not (lacks_subject or place.is_below_subject):
        return statement
    return f"{place.subject}{' ' if lacks_subject and place.is_below_subject else ': '}{statement}"


def _is_worded(text: str) -> bool:
    return bool(priority_implied(text) or STORY.match(text))


def _states_need(text: str) -> bool:
    return bool(identified(text)[0]) or (_is_worded(text) and not text.lower().startswith("priority:"))


def _as_subject(text: str) -> str:
    """An item such as "Must have" sorts the list, and says nothing of what its requirements are about."""
    words = shorten(LABEL.sub("", NAME.sub("", identified(text)[1])), SUBJECT_CHARACTERS).rstrip(" .:\uff1a")
    return "" if priority_named(words) or meaning(words) == "examples" else words
