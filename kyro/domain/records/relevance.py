"""Choosing the few rules and decisions that bear on a piece of work."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

# Everyday words to ignore. They are rare in rules, so they would otherwise get a high score.
FILLER = frozenset(
    re.findall(
        r"\w+",
        """about add after all also always and any are before but can does done each every for from given has have
        into its may more must never new not now off once one only other our out over same should than that the their
        them then there they this too under use used uses was were what when where which while who will with without
        you your""",
    )
)
ENDING = r"(?<=...)(?:ations?|ings?|ers?|ies|ied|ed|es|[esy])$"
STEM_LETTERS = 6
TAG_WEIGHT = 2
FILE_WEIGHT = 2
# One shared word makes a candidate relevant only if at most one candidate in this many has that word.
RARE = 8


class Candidate(NamedTuple):
    """A text that may go into a brief. A pinned one is chosen before any other, whatever it says."""

    text: str
    tags: Sequence[str] = ()
    pinned: bool = False


class Topic(NamedTuple):
    text: str
    files: Sequence[str] = ()


@cache
def _stem(word: str) -> str:
    return re.sub(ENDING, "", word)[:STEM_LETTERS]


def words(text: str) -> set[str]:
    """Return the rough stems of a text's words, so that `parse`, `parser` and `parsing` match."""
    return set(map(_stem, set(re.findall(r"[^\W_]{3,}", text.lower())) - FILLER))


def choose(candidates: Sequence[Candidate], topic: Topic, budget: int) -> list[int]:
    """Return the indexes of the candidates to show in `budget` bytes: all if they fit, else the most relevant first."""
    sizes = [len(candidate.text.encode(errors="replace")) + 4 for candidate in candidates]
    if sum(sizes) <= budget:
        return list(range(len(candidates)))
    scores = _scores(candidates, topic)
    floor = math.log(1 + min(RARE, len(candidates) / 2))
    ranks = [
        (c.pinned, scores[place], place) for place, c in enumerate(candidates) if c.pinned or scores[place] >= floor
    ]
    chosen = []
    for _, _, place in sorted(ranks, reverse=True):
        if sizes[place] <= budget:
            budget -= sizes[place]
            chosen.append(place)
    return chosen


def _scores(candidates: Sequence[Candidate], topic: Topic) -> list[float]:
    """Score each candidate by the words that it shares with the topic. Rare words, tags and file names count more."""
    in_files = words(" ".join(topic.files))
    wanted = words(topic.text) | in_files
    tagged = [words(" ".join(candidate.tags)) & wanted for candidate in candidates]
    shared = [words(candidate.text) & wanted | tags for candidate, tags in zip(candidates, tagged, strict=True)]
    worth = {
        word: math.log(1 + len(candidates) / count) * (FILE_WEIGHT if word in in_files else 1)
        for word, count in Counter(word for found in shared for word in found).items()
    }
    return [
        sum(worth[word] * (TAG_WEIGHT if word in tags else 1) for word in found)
        for found, tags in zip(shared, tagged, strict=True)
    ]
