"""The many forms of a time."""

import re
from datetime import UTC, datetime

from consolidate.text.patterns import lazy
from consolidate.text.timestamps import timestamp

_USUAL = lazy(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z")
_NUMBER = lazy(r"\d{9,19}(?:\.\d+)?")
_YEAR_FIRST = lazy(
    r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)"
    r"(?:[T_ ,]+(\d\d?)[:-](\d\d)(?:[:-](\d\d)(?:[.,]\d+)?)?)? ?(?:Z|UTC|GMT)? ?([+-]\d\d(?::?\d\d)?)?",
    re.IGNORECASE,
)
_YEAR_LAST = lazy(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})(.*)")
_TWELVE_HOURS = lazy(r"(\d\d?)((?::\d\d){1,2})\s?([AP])M\b", re.IGNORECASE)
_MONTH_NAME = lazy(r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", re.IGNORECASE)
_OFFSET = lazy(r"\(?(?:UTC|GMT)(?:([+-])(\d\d?):?(\d\d)?)?\)?\Z")
_LAST_SECOND = 32_503_680_000  # The year 3000. Larger numbers count in smaller units.


def parse_time(value: object, *, local: bool = False) -> str | None:
    """Return the time as records hold it, or None if it is absent, unreadable or ambiguous.

    A time without a zone is UTC, or this machine's time with `local`.
    """
    try:
        if isinstance(value, str) and _USUAL.fullmatch(value):
            datetime.fromisoformat(value)
            return f"{value[:19]}Z"
        if isinstance(value, str) and not _NUMBER.fullmatch(value := value.strip()):
            moment = _parse_text(value)
            return timestamp((moment if moment.tzinfo or local else moment.replace(tzinfo=UTC)).timestamp())
        if isinstance(value, str | int | float) and not isinstance(value, bool) and float(value) >= 0:
            seconds = float(value)
            return timestamp(
                next((s for unit in (1, 1e3, 1e6) if (s := seconds / unit) < _LAST_SECOND), seconds / 1e9)
            )
    except (ValueError, OverflowError, OSError):
        pass
    return None


def _parse_text(text: str) -> datetime:
    text = _TWELVE_HOURS.sub(
        lambda time: f"{int(time[1]) % 12 + (12 if time[3] in 'Pp' else 0):02}{time[2]}", text
    )
    if match := _YEAR_LAST.fullmatch(text):
        day, month = int(match[1]), int(match[3])
        if match[2] != "." and day != month and max(day, month) <= 12:
            raise ValueError("day and month could be either way round")
        day, month = (month, day) if month > 12 else (day, month)
        text = f"{match[4]}-{month}-{day}{match[5]}"
    if match := _YEAR_FIRST.fullmatch(text):
        year, month, day, hour, minute, second = (int(part or 0) for part in match.groups()[:6])
        zone = match[7] or ("Z" if text[-1].isalpha() else "")
        return datetime.fromisoformat(
            f"{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}{zone}"
        )
    if _MONTH_NAME.search(text):
        from email.utils import parsedate_to_datetime

        text = _OFFSET.sub(lambda zone: f"{zone[1] or '+'}{zone[2] or '':0>2}{zone[3] or '00'}", text)
        return parsedate_to_datetime(text if ":" in text else f"{text} 00:00")
    return datetime.fromisoformat(text)
