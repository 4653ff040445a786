"""Prepare the words of records and queries for the text index, and pick excerpts to show."""

import re
import unicodedata

from kyro.domain.records.relevance import FILLER, words
from kyro.domain.text import shorten, unique

MAX_TERMS = 64
EXCERPT_CHARACTERS = 300
SMALL_WORDS = FILLER | {"a", "an", "as", "at", "be", "by", "do", "how", "i", "in", "is", "it", "of", "on", "or", "to"}
PUNCTUATION = r"[\x00-/:-@\[-`{-\x7f]+"
CAMEL_HUMP = r"(?<=[a-z])(?=[A-Z])"
# Chinese and Japanese are written without spaces, so each character counts as a word.
UNSPACED = "[\u3040-\u30ff\u3400-\u9fff]"


def _plain(text: str) -> str:
    if text.isascii():
        return text
    return re.sub(UNSPACED, r" \g<0> ", unicodedata.normalize("NFKC", text.encode(errors="replace").decode()))


def searchable(text: str) -> str:
    """Return the text followed by the parts of its camelCase names, so that either spelling finds them."""
    plain = _plain(text)
    names = [word for word in re.findall(r"\w+", plain) if not word.islower() and re.search(CAMEL_HUMP, word)]
    return " ".join([plain, *(re.sub(CAMEL_HUMP, " ", name) for name in names)])


def match_expression(text: str) -> str:
    """Build an FTS5 query for any of the words, each quoted. `ADR-0002` or `a/b.py` also counts as a phrase."""
    phrases = [re.sub(PUNCTUATION, " ", chunk).strip().lower() for chunk in searchable(text).split()]
    terms = unique(term for phrase in phrases for term in (phrase, *phrase.split()) if term)
    telling = [term for term in terms if term not in SMALL_WORDS] or terms
    return " OR ".join(f'"{term}"' for term in telling[:MAX_TERMS])


def excerpt(text: str, query: str) -> str:
    """Shorten a long text to an excerpt, starting at the sentence that shares most words with the query."""
    if len(text) <= EXCERPT_CHARACTERS:
        return text
    wanted, sentences = words(query), re.split(r"(?<=[.!?]) |\n", text)
    best = max(range(len(sentences)), key=lambda place: len(words(sentences[place]) & wanted))
    return shorten(("... " if best else "") + " ".join(sentences[best:]), EXCERPT_CHARACTERS)
