"""Read the order of tasks from sentences such as "T008 blocks T009" and "depends on 1.2"."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from kyro.importers.backlog import Item
from kyro.importers.markdown import plain
from kyro.importers.source import Source

# Returns the ids of the tasks that some words refer to.
Finder = Callable[[str], list[str]]

WAITS = r"depends?(?: on)?|dependenc(?:y|ies)(?= ?:)|prerequisites?(?= ?:)|blocked by|requires|after"
LEADS = r"blocks?|before"
ARROW = r"\u2192|->"
RELATION = re.compile(rf"(?<![a-z])(?:({WAITS})|({LEADS}))(?![a-z])|({ARROW})", re.IGNORECASE)
SENTENCE_END = re.compile(r"[;\n\u3002\uff1b]|\. (?=[A-Z])")
CLAUSE_END = re.compile(r"(?i) - (?!T?\d)|\b(?:parallel|independent|integrat\w+ with|but|not|no)\b")
DENIAL = re.compile(r"(?i)(\bnot|\bno|n't|\bnever)\W+(\w+\W+)?$")
MAX_LINKS = 100_000


class Order:
    """Which tasks wait for which."""

    def __init__(self, notes: list[str]) -> None:
        self.waits: dict[str, dict[str, None]] = defaultdict(dict)
        self._notes = notes
        self._room = MAX_LINKS

    def add(self, later: Sequence[str], earlier: Sequence[str]) -> bool:
        """Make each of `later` wait for each of `earlier`, and return whether that says anything."""
        self._room -= len(later) * len(earlier) or max(len(later) + len(earlier) - 1, 0)
        if self._room < 0:
            self._notes.append(f"the order of the tasks needs more than {MAX_LINKS} links; the rest is not imported")
            return False
        own = set(later)
        earlier = [name for name in earlier if name not in own]
        for name in later:
            self.waits[name].update(dict.fromkeys(earlier))
        return bool(later and earlier)

    def read(self, text: str, find: Finder, about: Sequence[str] = ()) -> bool:
        """Take the order that the text states, and return whether it states any. `about` is its subject, if known."""
        pairs = (pair for sentence in SENTENCE_END.split(text) for pair in _pairs(sentence, find, about))
        states_order = False
        while self._room >= 0 and (pair := next(pairs, None)):
            states_order |= self.add(*pair)
        return states_order

    def applied(self, items: Sequence[Item]) -> list[Item]:
        return [item._replace(depends_on=list(self.waits[item.id])) for item in items]


def _pairs(sentence: str, find: Finder, about: Sequence[str]) -> Iterator[tuple[Sequence[str], Sequence[str]]]:
    """Yield the later and the earlier tasks of each relation in the sentence."""
    if not (relations := list(RELATION.finditer(sentence))):
        return
    subject = about or find(sentence[: relations[0].start()])
    ends = [*(relation.start() for relation in relations[1:]), len(sentence)]
    for relation, end in zip(relations, ends, strict=True):
        waits, leads, arrow = relation.groups()
        if DENIAL.search(sentence[max(relation.start() - 30, 0) : relation.start()]) or (about and arrow):
            continue
        clause = CLAUSE_END.split(sentence[relation.end() : end], maxsplit=1)[0]
        others = find(clause.partition(")")[0] if about else clause)
        yield (subject, others) if waits else (others, subject)
        if not about and (arrow or (leads or "").lower() == "before"):
            subject = others


def numbered_order(items: Sequence[Item], tasks: Source, notes: list[str]) -> Order:
    """Read the order of tasks with ids such as 1.2, from their own text and from the file's other lines."""
    known = {item.id for item in items}

    def find(words: str) -> list[str]:
        listed = re.match(r"(?i)(?:[\s:,&_*]|and\b|tasks?\b|\d+(?:\.\d+)*)*", words)
        text = listed[0] if listed else ""
        # "after 3 retries" and "requires 1.2 GB" name no task, though there may be tasks with those numbers.
        if words[len(text) : len(text) + 1].isalpha() and "task" not in text.lower():
            return []
        return [name for name in re.findall(r"\d+(?:\.\d+)*", text) if name in known]

    order = Order(notes)
    for item in items:
        if item.id:
            order.read(f"{item.title}\n{item.description}", find, [item.id])
    for block in tasks.unused():
        if block.kind in ("item", "paragraph") and order.read(plain(block.text), find):
            tasks.use_links(block)
    return order
