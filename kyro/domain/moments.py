"""Parse times as people type them. A time without a zone is UTC, as in the trace."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from kyro.domain.errors import invalid

SPELLINGS = 'write it as 2026-01-31, "2026-01-31 14:30+01:00", "31 Jan 2026", yesterday, 2h or "3 days ago"'
UNITS = {
    "seconds": "s|secs?|seconds?",
    "minutes": "m|mins?|minutes?",
    "hours": "h|hrs?|hours?",
    "days": "d|days?",
    "weeks": "w|weeks?",
}
DAYS_AGO = {"": 0, "today": 0, "yesterday": 1}
DATE_FORMATS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
CLOCK = (
    r"(?:^|[ t])(?P<hour>\d\d?)(?=:| ?[ap]m)(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?P<fraction>[.,]\d+)?)?)?"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|gmt)?(?P<offset>[+-]\d\d(?::?\d\d)?)?$"
)
INSTANT = timedelta(microseconds=1)


class Span(NamedTuple):
    """The period that a typed time covers: a date is a whole day, and 14:30 a whole minute."""

    first: datetime
    last: datetime


def parse_span(text: str, now: datetime) -> Span:
    words = " ".join(text.lower().split())
    if re.fullmatch(r"\d+ ?M( ago)?", text.strip()):
        raise invalid(f'"{text}" could be minutes or months', "write it as 30min or 30d")
    try:
        if (age := _age(words)) is not None:
            return Span(now - age, now - age)
        clock = re.search(CLOCK, words)
        day = _day(words[: clock.start()] if clock else words, now.date())
        start, length = _time_of_day(clock) if clock else (time(tzinfo=UTC), timedelta(days=1))
        first = datetime.combine(day, start).astimezone(UTC)
        return Span(first, first + (length - INSTANT))
    except (ValueError, OverflowError):
        raise invalid(f'"{text}" does not name one day or time', SPELLINGS) from None


def recorded_time(stamp: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(stamp)
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _age(words: str) -> timedelta | None:
    for unit, spellings in UNITS.items():
        if match := re.fullmatch(rf"(\d+(?:\.\d+)?) ?(?:{spellings})(?: ago)?", words):
            return timedelta(**{unit: float(match[1])})
    return timedelta() if words == "now" else None


def _day(words: str, today: date) -> date:
    if words in DAYS_AGO:
        return today - timedelta(days=DAYS_AGO[words])
    if re.fullmatch(r"\d{8}", words):
        return date.fromisoformat(words)
    parts = " ".join(re.sub(r"[-/.,]|(?<=\d)(?:st|nd|rd|th)\b", " ", words).split())
    readings = set()
    for layout in DATE_FORMATS:
        with suppress(ValueError):
            readings.add(datetime.strptime(parts, layout).date())
    if len(readings) > 1:
        early, late = sorted(readings)
        raise invalid(f'"{words}" could be {early} or {late}', f"put the year first, as in {early}")
    if not readings:
        raise ValueError(words)
    return readings.pop()


def _time_of_day(clock: re.Match[str]) -> tuple[time, timedelta]:
    hour = int(clock["hour"])
    if clock["half"]:
        hour = datetime.strptime(f"{hour}{clock['half']}", "%I%p").hour
    minute, second = clock["minute"] or "00", clock["second"] or "00"
    start = time.fromisoformat(f"{hour:02}:{minute}:{second}{clock['fraction'] or ''}{clock['offset'] or 'Z'}")
    if clock["fraction"]:
        return start, INSTANT
    return start, timedelta(seconds=1 if clock["second"] else 60)
