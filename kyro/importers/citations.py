"""Read the requirements that a Kiro task cites, and tell a task's own words from the numbers that it cites."""

import re

from kyro.domain.text import unique
from kyro.importers.markdown import COLON, DASH

NUMBER = r"(?:NFR[ -]?)?\d{1,4}(?:\.\d{1,4}){0,2}"
RANGE = re.compile(rf"({NUMBER})(?: ?(?:{DASH}|~) ?R?({NUMBER}))?", re.IGNORECASE)
CITED = rf"(?:R(?:EQ)?[ -]?)?{NUMBER}(?: ?\([^()\n]{{0,80}}\))?"
LIST = rf"{CITED}(?:(?:[ ,;~\u3001\uff0c]|{DASH}|and){{1,6}}{CITED})*"
LINK = re.compile(
    rf"[_*]{{0,2}}(?:Validates:[* ]*Requirements?|Requirements?\**{COLON})[*: ]*({LIST})[_*]{{0,2}}", re.I
)
# In another language, a link is an emphasised label followed by nothing but numbers.
OTHER_LINK = re.compile(rf"[_*]{{1,2}}([^\d:\uff1a_*\n]{{1,20}}){COLON} ?(?:[^\W\d_]{{1,12}} ?)?({LIST})[_*]{{1,2}}")
NO_LINK = re.compile(r"(?i)depend|block|after|design|propert|estimat|effort|\u4f9d|\u8bbe\u8ba1|\u5c5e\u6027")
WORDED_LINK = re.compile(rf"(?im)(?:^|[_*])(?:Validates:[* ]*Requirements?|Requirements?\**{COLON})[*: ]*([^_*\n]+)")
EVERYTHING = re.compile(r"(?i)all( requirements)?\.?")
OTHER_NUMBERS = re.compile(
    r"(?i)(?<![a-z])(?:N?FR-|SC-|US|T(?=\d{3})|(?:tasks?|depends on:?) (?=\d))\d+(?:\.\d+)*(?:, ?\d+(?:\.\d+)*)*"
)


def without_numbers(text: str) -> str:
    """Return what stays the same in a task's text when the requirements and tasks that it cites are renumbered."""
    text = OTHER_LINK.sub(lambda link: "" if "." in link[2] else link[0], LINK.sub("", text))
    return OTHER_NUMBERS.sub("#", text)


def worded_links(text: str) -> list[str]:
    """Return what the links say that cite no number, such as "All"."""
    return [match[1].strip() for match in WORDED_LINK.finditer(text) if match[1].strip() and not LINK.match(match[0])]


def links(text: str, cited: dict[str, str]) -> list[str]:
    lists = LINK.findall(text) or [found for label, found in OTHER_LINK.findall(text) if not NO_LINK.search(label)]
    names = []
    for first, last in RANGE.findall(re.sub(r"\([^()]*\)", "", ", ".join(lists))):
        names += [re.sub(r"^NFR[ -]?", "NFR-", name.upper()) for name in _from_to(first, last)]
    return unique(cited.get(name, name) for name in names)


def _from_to(first: str, last: str) -> list[str]:
    """Write out a range such as 2.1-2.4."""
    (stem, dot, start), (last_stem, _, end) = first.rpartition("."), last.rpartition(".")
    if not (start.isdecimal() and end.isdecimal() and last_stem in (stem, "") and 0 < int(end) - int(start) < 100):
        return [first, last] if last else [first]
    return [f"{stem}{dot}{number}" for number in range(int(start), int(end) + 1)]
