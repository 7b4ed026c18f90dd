"""Compares a stored field's values as text, numbers, dates or times of day.

A segment sorts its values under every reading that they have. Which reading holds is decided for each
filter, from the live documents of all segments.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from pyroaring import BitMap

from ...index.columns import Column, SortedValues, column_of
from ...index.part import to_bitmap
from ...index.snapshot import Snapshot
from ...jit.arrays import I64, joined
from . import values
from .values import COMMA, DAY_FIRST, DECIMAL, DOTTED, MONTH_FIRST, PERIOD, POINT, SLASHED, Interval, Reading

BOUNDS = {"gt": bisect_right, "gte": bisect_left, "lt": bisect_left, "lte": bisect_right}

# What a filter's `read` may say.
AS_TEXT = "as-text"
SKIP_OTHERS = "skip-others"
CONVENTIONS = {
    "day-first": ((SLASHED, DOTTED), DAY_FIRST),
    "month-first": ((SLASHED, DOTTED), MONTH_FIRST),
    "decimal-point": ((DECIMAL,), POINT),
    "decimal-comma": ((DECIMAL,), COMMA),
}


class Kind(NamedTuple):
    noun: str
    example: str
    read_text: Callable[[str], Reading | None]
    read_number: Callable[[Any], Reading | None] | None  # None: numbers are compared as they are
    resembles: re.Pattern[str]  # an unreadable text that matches may be meant as one; "n/a" is not


def _text_as_date(read_number: Callable[[float], Reading | None], text: str) -> Reading | None:
    if len(text) < 30 and text.replace(".", "", 1).isdecimal():
        return read_number(float(text))
    return values.read_date(text)


def _dates(read_number: Callable[[float], Reading | None]) -> Kind:
    return Kind("date", "2024-01-31", partial(_text_as_date, read_number), read_number, re.compile(r"\d"))


NUMBERS = Kind("number", "1234.5", values.read_number, None, re.compile(r"^\W*(?:[A-Z]{1,3}[ $])?\d"))
TIMES = Kind("time of day", "14:30", values.read_time, lambda number: None, re.compile(r"\d"))
DATES = _dates(values.number_as_date)
FILE_DATES = _dates(values.seconds_as_date)


class Role(Enum):
    PLAIN = auto()
    WITNESS = auto()  # readable under one convention only, which it thereby shows
    DOUBTFUL = auto()  # listed once under each convention
    EDGE = auto()  # a year or a month, listed once by its start and once by its end
    UNREADABLE = auto()


class ValueGroup(NamedTuple):
    role: Role
    style: str = ""
    convention: int = 0
    in_utc: bool | None = None  # a date with a zone is listed twice: on its own clock, and in UTC


class Doubt(NamedTuple):
    docs: BitMap  # they may or may not pass
    message: Callable[[int], str]  # for one of them


class Outcome(NamedTuple):
    passing: BitMap
    doubts: Sequence[Doubt] = ()


class Bound(NamedTuple):
    given: Any
    reading: Reading


Range = Mapping[str, Bound]

_FOREIGN_DATE = r"^(?:\w+,? )?\d\d?\.? (?:de )?[^\W\d]+\.? (?:de )?\d{4}\b|\d:\d\d [A-Z]{3,4}\b"
_PLAIN, _UNREADABLE = ValueGroup(Role.PLAIN), ValueGroup(Role.UNREADABLE)


def _entries(reading: Reading) -> Iterator[tuple[ValueGroup, int | float]]:
    first, second, style = reading
    for convention, interval in enumerate(
        [first] if first == second and style != PERIOD else [first, second]
    ):
        if interval is None:
            continue
        if style == PERIOD:
            group = ValueGroup(Role.EDGE, style, convention)
            key = interval.high if convention else interval.low
        elif first == second:
            group = _PLAIN
            key = interval.low
        else:
            group = ValueGroup(Role.DOUBTFUL if first and second else Role.WITNESS, style, convention)
            key = interval.low
        if interval.zone is None:
            yield group, key
        else:
            yield group._replace(in_utc=False), key
            yield group._replace(in_utc=True), key - interval.zone


def _sorted_readings(column: Column, kind: Kind) -> list[tuple[ValueGroup, SortedValues]]:
    if kind not in column.derived:
        holders: dict[ValueGroup, dict[Any, list[int]]] = defaultdict(lambda: defaultdict(list))
        as_they_are = []
        for stored_as, stored in column.by_type.items():
            read = kind.read_text if stored_as is str else kind.read_number
            if read is None:
                as_they_are.append((_PLAIN, stored))
                continue
            for value, docs in stored.items():
                if reading := read(value):
                    for group, key in _entries(reading):
                        holders[group][key] += docs
                elif kind.resembles.search(str(value)):
                    holders[_UNREADABLE][str(value)] += docs
        column.derived[kind] = as_they_are + [(group, SortedValues.of(own)) for group, own in holders.items()]
    found: list[tuple[ValueGroup, SortedValues]] = column.derived[kind]
    return found


def _between(stored: SortedValues, bounds: Mapping[str, Any]) -> I64:
    places = {name: BOUNDS[name](stored.keys, value) for name, value in bounds.items()}
    first = max(places.get("gt", 0), places.get("gte", 0))
    end = min(places.get("lt", len(stored.keys)), places.get("lte", len(stored.keys)))
    return stored.docs[stored.starts[first] : stored.starts[end]]


def _within(group: ValueGroup, stored: SortedValues, intervals: Mapping[str, Interval]) -> I64:
    """Zones count where both the value and the range have one. Otherwise clocks are compared."""
    zone = next((interval.zone for interval in intervals.values() if interval.zone is not None), None)
    if group.in_utc == (zone is None):
        return stored.docs[:0]
    keys = {
        name: interval.high if name in ("gt", "lte") else interval.low for name, interval in intervals.items()
    }
    if group.in_utc and zone is not None:
        zones = {
            name: zone if interval.zone is None else interval.zone for name, interval in intervals.items()
        }
        keys = {name: key - zones[name] for name, key in keys.items()}
    return _between(stored, keys)


class Field:
    """One stored field of the live documents. `read` holds what the user says of its spelling."""

    def __init__(self, snapshot: Snapshot, name: str, read: Sequence[str] = ()) -> None:
        self.name = name
        self.read = read
        self.dates = FILE_DATES if name.lower().split(".")[-2:] == ["file", "modified"] else DATES
        self._live = snapshot.live
        self._columns = [
            (base, column_of(part.segment, name))
            for base, part in zip(snapshot.bases.tolist(), snapshot.parts, strict=False)
        ]

    def _holders(self, pieces: Iterable[I64]) -> BitMap:
        docs = joined(list(pieces), np.int64)
        return to_bitmap(docs if self._live is None else docs[self._live[docs]])

    def _groups(self, kind: Kind) -> list[tuple[int, ValueGroup, SortedValues]]:
        return [(base, *entry) for base, column in self._columns for entry in _sorted_readings(column, kind)]

    def _having(self, kind: Kind, wanted: Callable[[ValueGroup], bool]) -> BitMap:
        return self._holders(base + own.docs for base, group, own in self._groups(kind) if wanted(group))

    def readable(self, kind: Kind) -> BitMap:
        return self._having(kind, lambda group: group != _UNREADABLE)

    def unreadable(self, kind: Kind) -> BitMap:
        return self._having(kind, lambda group: group == _UNREADABLE)

    def with_text(self, pattern: str) -> BitMap:
        """The documents with a string in which the pattern is found."""
        search = re.compile(pattern).search
        texts = ((base, *item) for base, column in self._columns for item in column.by_type[str].items())
        return self._holders(
            [np.array([base + d for base, text, docs in texts if search(text) for d in docs])]
        )

    def compare_text(self, ranges: Sequence[Mapping[str, str]]) -> BitMap:
        """The documents with a string in one of the ranges."""
        return self._holders(
            base + _between(column.by_type[str], bounds)
            for base, column in self._columns
            for bounds in ranges
        )

    def compare(self, kind: Kind, ranges: Sequence[Range], is_equality: bool = False) -> Outcome:
        """The documents with a value in one of the ranges, however doubtful spellings are read."""
        groups = self._groups(kind)
        bounds = [bound for own in ranges for bound in own.values()]
        styles = {group.style for _, group, _ in groups if group.role is Role.DOUBTFUL}
        styles |= {bound.reading.style for bound in bounds if bound.reading.is_doubtful}
        shown = {style: self.conventions(kind, style) for style in styles}
        # A field that keeps to one unknown convention is asked in that one. One that mixes them is not.
        guesses = [(0, 0), (1, 1)] if any(len(own) != 1 for own in shown.values()) else [(0, 0)]
        guesses += [(0, 1), (1, 0)] if any(len(own) > 1 for own in shown.values()) else []
        is_plain = not self._having(kind, lambda group: group.role is Role.DOUBTFUL) if styles else True

        def passing(of_values: int, of_bounds: int, role: Role | None = None) -> BitMap:
            intervals = [_spans(own, shown, of_bounds, is_plain) for own in ranges]
            return self._holders(
                base + _within(group, stored, own)
                for base, group, stored in groups
                if _takes_part(group, shown, of_values, role)
                for own in intervals
            )

        answers = [passing(*guess) for guess in guesses]
        edges = [passing(edge, guess, Role.EDGE) for edge in (0, 1) for guess in {own for _, own in guesses}]
        sure = BitMap.intersection(*answers) | BitMap.intersection(*edges)
        doubts = [Doubt(BitMap.union(*answers) - sure, partial(self._ambiguous, kind, bounds))]
        if SKIP_OTHERS not in self.read:
            unreadable = self.unreadable(kind) - sure
            if is_equality:  # most text that is no date is simply another value
                unreadable &= (
                    self.with_text(_FOREIGN_DATE) if unreadable and kind is not NUMBERS else BitMap()
                )
            doubts.append(Doubt(unreadable, partial(self._not_readable, kind)))
        if SKIP_OTHERS not in self.read and not is_equality:
            doubts.append(Doubt(BitMap.union(*edges) - sure, partial(self._straddling, kind)))
        return Outcome(sure, doubts)

    def conventions(self, kind: Kind, style: str) -> set[int]:
        """Those that the user names, or else that live values of this style show."""
        named = (CONVENTIONS[word] for word in self.read if word in CONVENTIONS)
        found = {convention for styles, convention in named if style in styles} or {
            group.convention
            for base, group, stored in self._groups(kind)
            if group[:2] == (Role.WITNESS, style) and self._holders([base + stored.docs])
        }
        return found or ({DAY_FIRST} if style == DOTTED else set())

    def _readings_of(self, kind: Kind, doc: int) -> Iterator[tuple[Any, Reading | None]]:
        base, column = next(entry for entry in reversed(self._columns) if entry[0] <= doc)
        for stored_as, stored in column.by_type.items():
            read = kind.read_text if stored_as is str else kind.read_number or values.exactly
            yield from ((value, read(value)) for value in stored.held_by(doc - base))

    def advice(self, *words: str) -> str:
        first, *others = words
        alternatives = "".join(f", or {word}" for word in others)
        return f'add "read": "{first}" to the filter (--where {self.name}:{first}){alternatives}'

    def _ambiguous(self, kind: Kind, bounds: list[Bound], doc: int) -> str:
        held = [*self._readings_of(kind, doc), *bounds]
        value = next(value for value, reading in held if reading and reading.is_doubtful)
        words = ("decimal-point", "decimal-comma") if kind is NUMBERS else ("day-first", "month-first")
        return (
            f"the {kind.noun} {value!r} can be read in two ways, and the field {self.name!r} does not "
            f"show which is meant; {self.advice(*words)}"
        )

    def _straddling(self, kind: Kind, doc: int) -> str:
        held = list(self._readings_of(kind, doc))
        value = next(value for value, reading in held if reading and reading.style == PERIOD)
        return (
            f"{value!r} in the field {self.name!r} lies only partly in the range; "
            f"end the range at whole years or months, or {self.advice(SKIP_OTHERS)}"
        )

    def _not_readable(self, kind: Kind, doc: int) -> str:
        held = self._readings_of(kind, doc)
        value = next(value for value, reading in held if not reading and kind.resembles.search(str(value)))
        return (
            f"cannot read {value!r:.60} in the field {self.name!r} as a {kind.noun}; "
            f"store it like {kind.example}, or {self.advice(SKIP_OTHERS, AS_TEXT)}"
        )


def _settled(conventions: set[int], guess: int) -> int:
    return min(conventions) if len(conventions) == 1 else guess


def _takes_part(group: ValueGroup, shown: Mapping[str, set[int]], guess: int, role: Role | None) -> bool:
    """Whether the group's values count under this guess. `role` asks for the edges of periods instead."""
    if role is not None:
        return group.role is role and group.convention == guess
    if group.role is Role.DOUBTFUL:
        return group.convention == _settled(shown[group.style], guess)
    return group.role in (Role.PLAIN, Role.WITNESS)


def _spans(bounds: Range, shown: Mapping[str, set[int]], guess: int, is_plain: bool) -> dict[str, Interval]:
    """A doubtful end of a range is read like the other end, or else like the field."""
    intervals = {}
    readings = [bound.reading for bound in bounds.values()]
    for name, (given, reading) in bounds.items():
        convention = guess
        if reading.is_doubtful:
            own = {int(r.first is None) for r in readings if r.style == reading.style and None in r[:2]}
            usual = {POINT} if is_plain and reading.style == DECIMAL and "." in given else set()
            convention = _settled(own or shown[reading.style] or usual, guess)
        if interval := reading.under(convention):
            intervals[name] = interval
    return intervals
