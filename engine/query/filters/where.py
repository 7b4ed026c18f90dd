"""Filters on stored fields, as roaring bitmaps, and counts by value."""

import datetime
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from decimal import Decimal
from numbers import Real
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np
from pyroaring import BitMap

from ...errors import UsageError
from ...index.columns import TYPES, column_of
from ...index.snapshot import Snapshot
from ...jit.arrays import Bool, offsets
from . import Where
from .comparisons import (
    AS_TEXT,
    BOUNDS,
    CONVENTIONS,
    NUMBERS,
    SKIP_OTHERS,
    TIMES,
    Bound,
    Field,
    Kind,
    Outcome,
)
from .values import COMMA, DECIMAL, Reading, exactly, number_as_date, read_date, read_number

OPERATORS = ("eq", "in", *BOUNDS, "prefix", "under", "read")
READ_WORDS = (*CONVENTIONS, SKIP_OTHERS, AS_TEXT)
_LAST_CHARACTER = "\U0010ffff"
_CODE = re.compile(r"0\d|\+|[^,]*\d[eE]")  # 007, +4930 and 12e3 name things more often than they count them


class Test(NamedTuple):
    field: str
    operator: str
    value: Any
    read: tuple[str, ...]


class Untyped(str):
    """Text from a shell, which has no types. It also stands for the number or boolean that it spells.

    After `in`, it is a list with commas, unless they are its own.
    """

    def __repr__(self) -> str:
        return f"Untyped({super().__repr__()})"


def _plain(value: Any) -> Any:
    if type(value) in (str, int, bool, Untyped):
        return value
    if isinstance(value, np.datetime64 | datetime.date | datetime.time) and value == value:
        return str(value)
    if isinstance(value, str):
        return "".join(value)  # an enumeration's `str` is its name
    if isinstance(value, PurePath):
        return str(value)
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, Real | Decimal) and not isinstance(value, np.timedelta64) and value == value:
        number: Any = value
        return int(number) if abs(number) < 2**64 and number % 1 == 0 else float(number)
    raise UsageError(f"a filter compares strings, numbers, dates or booleans, not {value!r:.40}")


def _is_many(value: Any) -> bool:
    return isinstance(value, Collection) and not isinstance(value, str | bytes | Mapping)


def _read_words(given: Any) -> tuple[str, ...]:
    words = tuple(given) if _is_many(given) else (given,)
    if not all(isinstance(word, str) and word in READ_WORDS for word in words):
        raise UsageError(f"'read' takes {', '.join(READ_WORDS)}, not {given!r:.60}")
    styles = [CONVENTIONS[word][0] for word in set(words) if word in CONVENTIONS]
    if len(set(styles)) < len(styles) or (AS_TEXT in words and len(set(words)) > 1):
        raise UsageError(f"a field cannot be read as {' and '.join(words)} at once")
    return words


def _tests(name: str, wanted: Any) -> Iterator[Test]:
    if isinstance(wanted, range) and wanted.step == 1:
        wanted = {"gte": wanted.start, "lt": wanted.stop}
    elif not isinstance(wanted, Mapping):
        wanted = {"in" if _is_many(wanted) else "eq": wanted}
    if not wanted or not set(wanted) <= set(OPERATORS):
        known = ", ".join(OPERATORS)
        raise UsageError(
            f"a filter takes {known}, not {wanted!r:.60}; a nested field is named as outer.inner"
        )
    read = _read_words(wanted["read"]) if "read" in wanted else ()
    if "read" in wanted and set(wanted) <= {"read", "prefix", "under"}:
        raise UsageError(f"the filter says how to read {name!r:.60}, but compares it with no value")
    # Both ends of a range hold for one value, even where a document has several.
    if bounds := {operator: _plain(value) for operator, value in wanted.items() if operator in BOUNDS}:
        yield Test(name, "range", bounds, read)
    for operator, value in wanted.items():
        if operator == "eq":
            yield Test(name, "in", [_plain(value)], read)
        elif operator == "in" and isinstance(value, Untyped):
            yield Test(name, "in", value, read)
        elif operator == "in":
            if not _is_many(value):
                raise UsageError(f"'in' takes a list of values, not {value!r:.40}")
            yield Test(name, "in", [_plain(item) for item in value], read)
        elif operator in ("prefix", "under"):
            if not isinstance(text := _plain(value), str):
                raise UsageError(f"{operator!r} takes a string, not {value!r:.40}")
            yield Test(name, operator, text, read)


def parse_where(where: Where) -> list[Test]:
    """Tests that must all hold, made of plain values, so that their `repr` tells them apart."""
    if not isinstance(where, Mapping) or not all(isinstance(name, str) for name in where):
        raise UsageError(f"where= maps field names to values, such as {{'year': 2020}}, not {where!r:.60}")
    return [test for name, wanted in where.items() for test in _tests(name, wanted)]


def _only(value: Any) -> dict[str, Any]:
    return {"gte": value, "lte": value}


def _starting(text: str) -> dict[str, str]:
    return {"gte": text, "lte": text + _LAST_CHARACTER}


def _bound(kind: Kind, value: Any) -> Bound | None:
    """The value as one of this kind, if it can be one."""
    reading: Reading | None
    if kind in (NUMBERS, TIMES):
        reading = kind.read_text(value) if isinstance(value, str) else (kind.read_number or exactly)(value)
    elif isinstance(value, str) and not (len(value) < 30 and value.isdecimal()):
        reading = read_date(value)
    else:
        reading = number_as_date(int(value) if isinstance(value, str) else value)
    return Bound(str(value), reading) if reading and (reading.first or reading.second) else None


def _takes_years(field: Field, given: Collection[Any]) -> bool:
    """Whether numbers such as 2024 stand for dates, because the field holds dates that are no numbers."""
    if not all(_bound(field.dates, value) for value in given):
        return False
    if field.dates.read_number is not number_as_date:
        return all(isinstance(value, str) and len(value) <= 8 for value in given)
    others = field.unreadable(NUMBERS) or not field.readable(NUMBERS)
    return bool(others and field.readable(field.dates) - field.readable(NUMBERS))


def _in_range(field: Field, given: dict[str, Any]) -> Outcome:
    are_texts = all(isinstance(value, str) for value in given.values())
    if AS_TEXT in field.read:
        return Outcome(field.compare_text([{name: str(value) for name, value in given.items()}]))
    for kind in NUMBERS, field.dates, TIMES:
        bounds = {name: bound for name, value in given.items() if (bound := _bound(kind, value))}
        if len(bounds) == len(given) and not (kind is NUMBERS and _takes_years(field, given.values())):
            if kind is NUMBERS and are_texts and not field.readable(kind) and field.with_text(r"\d"):
                raise UsageError(
                    f"the field {field.name!r} holds no numbers; to compare text, {field.advice(AS_TEXT)}"
                )
            return field.compare(kind, [bounds])
    if not are_texts:
        raise UsageError(f"the ends of a range must be of one kind: {given!r:.80}")
    texts = field.with_text(r"\d" if re.search(r"\d", "".join(given.values())) else r"\S")
    for kind in NUMBERS, field.dates, TIMES:
        if len(readable := field.readable(kind)) > len(texts - readable):
            value = next(value for value in given.values() if not _bound(kind, value))
            raise UsageError(
                f"cannot read {str(value)!r:.60} as a {kind.noun}, which the field {field.name!r} holds; "
                f"write it like {kind.example}, or {field.advice(AS_TEXT)}"
            )
    if amount := next((value for value in given.values() if re.match(r"\W?\d", value)), None):
        raise UsageError(  # as text, 10 kg would be less than 9 kg
            f"cannot read {str(amount)!r:.60} as a number or date; to compare text, {field.advice(AS_TEXT)}"
        )
    return Outcome(field.compare_text([given]))


def _choices(field: Field, text: Untyped) -> list[Any]:
    """Commas part values, but not in January 15, 2023, nor in 1,200 where the field writes numbers so."""
    pieces = [Untyped(piece.strip()) for piece in text.split(",")]
    if len(pieces) == 1 or (read_date(text) and not all(map(read_date, pieces))):
        return [text]
    if reading := read_number(text):
        shown = field.conventions(NUMBERS, DECIMAL)
        has_thousands = reading.first and (set(field.read) & set(CONVENTIONS) or field.with_text(r"\d,\d"))
        if has_thousands or (reading.second and COMMA in shown):
            return [text]
    return [str(text), *pieces]


def _equal(field: Field, given: list[Any]) -> Outcome:
    if AS_TEXT in field.read:
        return Outcome(field.compare_text([_only(str(value)) for value in given]))
    texts = [value for value in given if isinstance(value, str)]
    numbers = [value for value in given if not isinstance(value, str)]
    for text in texts:
        if isinstance(text, Untyped) and text.lower() in ("true", "false"):
            numbers.append(text.lower() == "true")
        elif isinstance(text, Untyped) and read_number(text) and not _CODE.match(text):
            numbers.append(text)
    dates = [text for text in texts if read_date(text)]
    years = [number for number in numbers if _bound(field.dates, number)]
    dates += years if years and _takes_years(field, years) else []
    truths = [str(number) for number in numbers if isinstance(number, bool)]
    texts += [spelling for truth in truths for spelling in (truth, truth.lower(), truth.upper())]
    passing = field.compare_text([_only(text) for text in texts])
    doubts = []
    for kind, wanted in (NUMBERS, numbers), (field.dates, dates):
        if ranges := [_only(bound) for value in wanted if (bound := _bound(kind, value))]:
            outcome = field.compare(kind, ranges, is_equality=True)
            passing |= outcome.passing
            doubts += list(outcome.doubts)
    return Outcome(passing, [doubt._replace(docs=doubt.docs - passing) for doubt in doubts])


def _outcome(snapshot: Snapshot, test: Test) -> Outcome:
    field = Field(snapshot, test.field, test.read)
    value = test.value
    if test.operator == "range":
        return _in_range(field, value)
    if test.operator == "in":
        return _equal(field, _choices(field, value) if isinstance(value, Untyped) else value)
    if test.operator == "prefix":
        return Outcome(field.compare_text([_starting(value)]))
    folder = value.rstrip("/\\")
    return Outcome(field.compare_text([_only(folder), _starting(f"{folder}/"), _starting(f"{folder}\\")]))


def filtered(snapshot: Snapshot, tests: list[Test]) -> BitMap:
    """The documents that pass every test. A doubt is an error unless another test rules its document out."""
    outcomes = [_outcome(snapshot, test) for test in tests]
    possible = BitMap(range(snapshot.bases[-1]))
    for passing, doubts in outcomes:
        possible &= BitMap.union(passing, *(doubt.docs for doubt in doubts), BitMap())
    for doubt in (doubt for outcome in outcomes for doubt in outcome.doubts):
        if undecided := doubt.docs & possible:
            raise UsageError(doubt.message(undecided.min()))
    return possible


def value_counts(snapshot: Snapshot, name: str, chosen: Bool) -> dict[Any, int]:
    """How many of the chosen documents hold each value, the commonest first."""
    if not isinstance(name, str):
        raise UsageError(f"a field is named by a string, not {name!r:.40}")
    counts: Counter[Any] = Counter()
    for kind in TYPES:  # True, 1 and 1.0 are one key, which the segments' order must not choose
        for base, part in zip(snapshot.bases, snapshot.parts, strict=False):
            values = column_of(part.segment, name).by_type[kind]
            own = np.diff(offsets(chosen[base + values.docs])[values.starts])
            held = np.flatnonzero(own)
            counts.update(
                dict(zip(map(values.keys.__getitem__, held.tolist()), own[held].tolist(), strict=True))
            )
    return dict(sorted(counts.items(), key=lambda item: (-item[1], str(item[0]))))
