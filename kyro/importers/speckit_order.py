"""Work out which Spec Kit tasks wait for which: from the tasks, from the lines about order, and from the phases."""

import re
from collections import defaultdict

from kyro.domain.text import unique
from kyro.importers.backlog import Item
from kyro.importers.markdown import COLON, DASH, plain
from kyro.importers.order import RELATION, Order
from kyro.importers.source import Source
from kyro.importers.speckit_spec import Stories

TASK_RANGE = re.compile(
    rf"(?<![a-z\d])T(\d{{1,4}})([a-z]?(?:\.\d+)*)(?![a-z\d])(?: ?(?:{DASH}|~|\.\.|through) ?T(\d{{1,4}})(?!\d))?", re.I
)
NUMBER = r"\d{1,3}(?:\.\d{1,3})?"
PHASE = re.compile(rf"\W{{0,5}}(\D{{1,20}}?) ?({NUMBER})(?:{COLON}|{DASH}|\s)*([^(\uff08&]*)")
BRACKETS = re.compile(r"[(\uff08]([^()\uff08\uff09]*)[)\uff09]")
LONGEST_RANGE = 500


def task_ids(text: str) -> list[str]:
    """Return the task ids in the text, with each range written out."""
    names = []
    for first, suffix, last in TASK_RANGE.findall(text):
        names.append(f"T{first}{suffix.upper()}")
        end = min(int(last or first), int(first) + LONGEST_RANGE)
        names += [f"T{number:0{len(first)}}" for number in range(int(first) + 1, end + 1)]
    return names


class _References:
    """Finds the tasks that words refer to: by id, or else by phase or story."""

    def __init__(self, phases: dict[str, list[str]], items: list[Item], stories: Stories) -> None:
        self._stories = stories
        self._of_story: dict[str, list[str]] = defaultdict(list)
        for item in items:
            for name in item.delivers:
                self._of_story[name].append(item.id)
        titles = [(match, ids) for title, ids in phases.items() if (match := PHASE.match(title))]
        self._of_number = {match[2]: ids for match, ids in titles}
        self._of_name = {match[3].strip().lower(): ids for match, ids in titles if match[3].strip()}
        labels = "|".join(re.escape(label) for label in {"phase", *(match[1].lower() for match, _ in titles)})
        self._mention = re.compile(rf"(?:{labels})s? ?({NUMBER})(?: ?{DASH} ?({NUMBER}))?", re.IGNORECASE)

    def find(self, words: str) -> list[str]:
        return task_ids(words) or self._phases(words) or self._story_tasks(words) or self._named_phase(words)

    def _phases(self, words: str) -> list[str]:
        numbers = []
        for first, last in self._mention.findall(words):
            is_range = first.isdecimal() and last.isdecimal()
            numbers += [str(n) for n in range(int(first), int(last) + 1)] if is_range else [first, last]
        return [name for number in unique(numbers) for name in self._of_number.get(number, [])]

    def _story_tasks(self, words: str) -> list[str]:
        return [name for story in unique(self._stories.named_in(words)) for name in self._of_story[story]]

    def _named_phase(self, words: str) -> list[str]:
        name = re.sub(r"(?i)\b(phase|completion)\b", "", words).strip(" :.,")
        return self._of_name.get(name.lower(), [])


def in_order(items: list[Item], tasks: Source, stories: Stories, notes: list[str]) -> list[Item]:
    phases: dict[str, list[str]] = defaultdict(list)
    for item in items:
        phases[item.group.title].append(item.id)
    references = _References(phases, items, stories)
    order = Order(notes)
    earlier: set[str] = set()
    for item in items:
        order.read(f"{item.title}\n{item.description}", task_ids, [item.id])
        order.add([item.id], [name for name in _cited_in_brackets(item.title) if name in earlier])
        earlier.add(item.id)
    for block in tasks.unused():
        text = "\n".join(map(plain, block.text.split("\n")))
        # Within a phase, a line such as "Depends on: Phase 2" is about that phase.
        about = next(filter(None, map(phases.get, block.headings)), []) if RELATION.match(text) else []
        if block.kind in ("item", "paragraph") and order.read(text, references.find, about):
            tasks.use_links(block)
    _add_phase_order(order, phases, stories)
    return order.applied(items)


def _cited_in_brackets(title: str) -> list[str]:
    """In another language, "(depends on T012)" is known by the id in brackets."""
    unread = (text for text in BRACKETS.findall(title) if not RELATION.search(text))
    return [name for text in unread if not re.search(r"(?i)\b(see|with|like|as)\b", text) for name in task_ids(text)]


def _add_phase_order(order: Order, phases: dict[str, list[str]], stories: Stories) -> None:
    """Numbered phases follow each other, but those of stories do not wait for each other. Stated order comes first."""
    numbered = {title: ids for title, ids in phases.items() if PHASE.match(title)}
    place = {name: position for position, ids in enumerate(numbered.values()) for name in ids}
    shared: list[str] = []
    since: list[str] = []
    last_awaited = -1
    for position, (title, ids) in enumerate(numbered.items()):
        is_story = bool(stories.named_in(BRACKETS.sub("", title)))
        if position > last_awaited:
            order.add(ids, shared if is_story else since or shared)
        last_awaited = max([last_awaited, *(place.get(other, -1) for name in ids for other in order.waits[name])])
        if is_story:
            since += ids
        else:
            shared, since = ids, []
