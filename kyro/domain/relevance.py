"""Choosing the few rules and decisions that bear on a piece of work."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def words(text: str) -> set[str]:
    """Rough stems, so that `parse`, `parser` and `parsing` meet."""
    return {word.removesuffix("s")[:4] for word in re.findall(r"[^\W_]{3,}", text.lower())}


def choose(items: Sequence[Item], text_of: Callable[[Item], str], topic: str, budget: int) -> list[Item]:
    """All the items if they fit in `budget` bytes. Otherwise the best that do: a shared word counts by its rarity."""
    texts = [text_of(item) for item in items]
    sizes = [len(text.encode(errors="replace")) + 8 for text in texts]
    if sum(sizes) <= budget:
        return list(items)
    wanted = words(topic)
    shared = [words(text) & wanted for text in texts]
    spread = Counter(word for found in shared for word in found)
    scores = [sum(math.log(len(items) / spread[word]) for word in found) for found in shared]
    chosen = []
    for index in sorted(range(len(items)), key=lambda index: (scores[index], index), reverse=True):
        if sizes[index] <= budget:
            budget -= sizes[index]
            chosen.append(items[index])
    return chosen
