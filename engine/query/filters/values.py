"""The numbers, dates and times of day that a text can stand for."""

import datetime as dt
import re
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

_LONGEST = 100
_DAY = 86_400_000_000
_MICROSECOND = dt.timedelta(microseconds=1)
_EPOCH = dt.datetime(1970, 1, 1)


class Interval(NamedTuple):
    """What a value covers, ends included. Dates count microseconds on their own clock."""

    low: int | float
    high: int | float
    zone: int | None = None  # microseconds ahead of UTC


# Styles of writing. Values of one style show how others of that style are meant.
DECIMAL = "decimal"
SLASHED = "slashed"
DOTTED = "dotted"
PERIOD = "period"
# The two conventions of a style, as places in a `Reading`.
POINT = MONTH_FIRST = 0
COMMA = DAY_FIRST = 1


class Reading(NamedTuple):
    """A value under each of two conventions. Under neither, it is impossible, like 30 February."""

    first: Interval | None
    second: Interval | None
    style: str = ""

    def under(self, convention: int) -> Interval | None:
        return (self.second or self.first) if convention else (self.first or self.second)

    @property
    def is_doubtful(self) -> bool:
        return bool(self.first and self.second and self.first != self.second)


def exactly(number: int | float) -> Reading:
    interval = Interval(number, number)
    return Reading(interval, interval)


def _digits(decimal: str, separator: str) -> re.Pattern[str]:
    groups = rf"(?P<mark>[{separator} '’\xa0\u2009\u202f])(?:\d{{3}}(?P=mark))*|,(?:\d\d,)+"
    whole = rf"\d*|[1-9]\d{{0,2}}(?:{groups})\d{{3}}"
    return re.compile(rf"(?P<whole>{whole})(?P<rest>(?:[{decimal}]\d+)?(?:[eE][+-]?\d+)?)")


_UNIT = r"(?:[$€£¥₹₩₽%]\s?)?"
_NUMBER = re.compile(rf"(\(|[-+−]?){_UNIT}([-+−]?)([.,]?\d(?:[\d.,'’\seE+-]*\d)?)\s?{_UNIT}(\)?)")
_CONVENTIONS = _digits(".", ","), _digits(",", ".")


def read_number(text: str) -> Reading | None:
    """Such as 1200, -1,234.5, 1.234,5, 1 200, $5, 45% or an accountant's (12)."""
    if len(text) > _LONGEST:
        return None
    if text.isdecimal():
        return exactly(int(text))
    match = _NUMBER.fullmatch(text.strip())
    if not match or (match[1] == "(") != bool(match[4]) or (match[1] and match[2]):
        return None
    sign = -1 if (match[1] or match[2]) in ("-", "−", "(") else 1
    intervals = list[Interval | None]()
    for convention in _CONVENTIONS:
        if parts := convention.fullmatch(match[3]):
            whole = "".join(filter(str.isdecimal, parts["whole"]))
            rest = parts["rest"].replace(",", ".")
            number = sign * (float(whole + rest) if rest else int(whole))
        intervals.append(Interval(number, number) if parts else None)
    return Reading(intervals[0], intervals[1], DECIMAL) if any(intervals) else None


_TIME = re.compile(r"(\d\d?):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?\s?(?:([ap])\.?m\.?)?", re.IGNORECASE)


def read_time(text: str) -> Reading | None:
    """A time of day without a date, in seconds."""
    if len(text) > _LONGEST or not (match := _TIME.fullmatch(text.strip())):
        return None
    hour = int(match[1]) % 12 + 12 * (match[4] in "pP") if match[4] else int(match[1])
    return exactly(3600 * hour + 60 * int(match[2]) + float(match[3] or 0))


_ISO = re.compile(r"\d{4}-\d\d-\d\d|\d{8}T\d|\d{4}-W\d\d-\d")
_ZONED_DAY = re.compile(r"(\d{4}-\d\d-\d\d)(Z|[+-]\d\d:\d\d)")
_CLOCK = r"(?:(?:,?\s+|T)(?P<clock>.*\d.*))?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})(?:([-/.:])|年) ?(\d\d?)(?:\2|月) ?(\d\d?)[日.]?{_CLOCK}")
_YEAR_LAST = re.compile(rf"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{{4}}|\d\d){_CLOCK}")
_MONTH = re.compile(r"(?P<year>[12]\d{3})[-/](?P<month>0?[1-9]|1[0-2])")
_MONTH_REVERSED = re.compile(r"(?P<month>0?[1-9]|1[0-2])[-/](?P<year>[12]\d{3})")
_MONTH_NAME = re.compile(r"(?<![a-z])(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)", re.IGNORECASE)
_NAMED_MONTH = re.compile(r"[A-Za-z]+[-.,/ ]+\d{4}|\d{4}[-/ ][A-Za-z]+")
_HAS_CLOCK = re.compile(r"\d:\d\d|\d\s?[ap]\.?m\b", re.IGNORECASE)
_DIGIT = re.compile(r"\d")
# What the parser would refuse or misread: a comment, the GMT of GMT+0100, and a web log's colon.
_NOISE = re.compile(r"\(.*\)$|\[.*\]$|(?:GMT|UTC)(?=[+-]\d)|(?<=/\d{4}):")
_ZONE_HOURS = {
    "EST": -5,
    "EDT": -4,
    "CST": -6,
    "CDT": -5,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
    "UT": 0,
    "WET": 0,
    "WEST": 1,
    "BST": 1,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "MSK": 3,
    "JST": 9,
    "KST": 9,
    "HKT": 8,
    "SGT": 8,
    "AEST": 10,
    "AEDT": 11,
    "NZST": 12,
    "NZDT": 13,
    "HST": -10,
}


def read_date(text: str) -> Reading | None:
    """A moment, a day or a month. Bare numbers are left to `number_as_date`."""
    if len(text) > _LONGEST or not _DIGIT.search(text):
        return None
    text = text.strip()
    try:
        return _read_date(text)
    except (ValueError, OverflowError):
        return None


def _read_date(text: str) -> Reading | None:
    interval: Interval | None
    if match := _ZONED_DAY.fullmatch(text):
        interval = _span(dt.datetime.fromisoformat(f"{match[1]}T00:00{match[2]}"), has_clock=False)
    elif _ISO.match(text) and (moment := _iso(text)):
        interval = _span(moment, has_clock=len(text) > 10)
    elif match := _YEAR_FIRST.fullmatch(text):
        interval = _on_day(int(match[1]), int(match[3]), int(match[4]), match["clock"])
    elif match := _YEAR_LAST.fullmatch(text):
        one = int(match[1])
        other = int(match[3])
        year = _full_year(int(match[4]))
        if match[2] == "." and len(match[4]) == 2 and len(match[1] + match[3]) < 4:
            return None  # a version, such as 1.2.10
        if (
            match[2] == "-"
            and len(match[1]) == len(match[4]) == 2
            and _on_day(2000 + one, other, year % 100, None)
        ):
            return None  # the year of 24-01-15 may as well come first
        intervals = _on_day(year, one, other, match["clock"]), _on_day(year, other, one, match["clock"])
        return Reading(*intervals, DOTTED if match[2] == "." else SLASHED)
    elif match := _MONTH.fullmatch(text) or _MONTH_REVERSED.fullmatch(text):
        return _months(int(match["year"]), int(match["month"]), 1)
    elif _MONTH_NAME.search(text) and (named := _parser()(text)).year > 1:
        if _NAMED_MONTH.fullmatch(text):
            return _months(named.year, named.month, 1)
        interval = _span(named, has_clock=bool(_HAS_CLOCK.search(text)))
    else:
        return None
    return Reading(interval, interval)


def _iso(text: str) -> dt.datetime | None:
    try:
        return dt.datetime.fromisoformat(text) if text[10:11] not in ("-", "_", "/", ".") else None
    except ValueError:
        return None


def _on_day(year: int, month: int, day: int, clock: str | None) -> Interval | None:
    date = f"{year:04}-{month:02}-{day:02}"
    if not (moment := _iso(date)):
        return None
    if clock and not _HAS_CLOCK.search(clock):
        raise ValueError(clock)
    if clock:
        moment = _iso(f"{date} {clock}") or _parser()(f"{date} {clock}")
    return _span(moment, has_clock=bool(clock))


def _full_year(year: int) -> int:
    """Two digits mean 1969 to 2068, as in POSIX. The parser's own rule moves with today's date."""
    return year if year > 99 else year + (1900 if year > 68 else 2000)


def _zone(name: str | None, seconds: int | None) -> int | None:
    if name is None or seconds is not None:
        return seconds
    if name not in _ZONE_HOURS:
        raise ValueError(name)
    return 3600 * _ZONE_HOURS[name]


@cache
def _parser() -> Callable[[str], dt.datetime]:
    """What a text leaves out is taken from the first moment of the year 1."""
    from dateutil import parser  # type: ignore[import-untyped,unused-ignore]

    words: Any = parser.parserinfo()
    words.convertyear = lambda year, century_specified=False: _full_year(year)
    parse = parser.parser(words).parse
    return lambda text: parse(_NOISE.sub(" ", text), dt.datetime.min, tzinfos=_zone)


def _span(moment: dt.datetime, has_clock: bool) -> Interval:
    low = (moment.replace(tzinfo=None) - _EPOCH) // _MICROSECOND
    zone = moment.utcoffset()
    return Interval(low, low if has_clock else low + _DAY - 1, None if zone is None else zone // _MICROSECOND)


def _months(year: int, month: int, count: int) -> Reading:
    years, last = divmod(month - 1 + count, 12)
    start, end = dt.datetime(year, month, 1), dt.datetime(year + years, last + 1, 1)
    interval = Interval(_span(start, True).low, _span(end, True).low - 1)
    return Reading(interval, interval, PERIOD)


def seconds_as_date(seconds: float) -> Reading | None:
    """Seconds since 1970, on this computer's clock."""
    try:
        interval = _span(dt.datetime.fromtimestamp(seconds, dt.UTC).astimezone(), has_clock=True)
    except (ValueError, OverflowError, OSError):
        return None
    return Reading(interval, interval)


def number_as_date(number: float) -> Reading | None:
    """Told by its size: a year, 20240131, or seconds or milliseconds since 1970."""
    if 1000 <= number < 3000 and number % 1 == 0:
        return _months(int(number), 1, 12)
    if 1e7 <= number < 3e7 and number % 1 == 0 and (moment := _iso(str(int(number)))):
        interval = _span(moment, has_clock=False)
        return Reading(interval, interval)
    if 1e8 <= number < 1e10:
        return seconds_as_date(number)
    return seconds_as_date(number / 1000) if 1e11 <= number < 1e13 else None
