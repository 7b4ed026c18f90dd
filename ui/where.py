"""Filters as they are typed after `--where`."""

import os
import re
from collections.abc import Iterable
from typing import Any

from axiomsearch.engine.errors import UsageError

_FILTER = re.compile(r"([^=<>]+)(==|>=|<=|=|>|<)(.*)", re.DOTALL)
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?")
_BOUNDS = {">": "gt", ">=": "gte", "<": "lt", "<=": "lte"}
_BOOLEANS = {"true": True, "false": False}
_PATH_FIELD = "file.path"


def parse_filters(texts: Iterable[str]) -> dict[str, dict[str, Any]]:
    where: dict[str, dict[str, Any]] = {}
    for text in texts:
        match = _FILTER.fullmatch(text)
        if not match or match[1].endswith("!") or match[3].strip() in ("", ".."):
            forms = "year=2020, year=2019,2020, year=2000..2010, code=SKU* or file.path=notes/"
            raise UsageError(f"cannot read the filter {text!r:.60}; write it like {forms}")
        name = match[1].strip()
        tests, new = where.setdefault(name, {}), _tests(name, match[2], match[3].strip())
        if tests.keys() & new.keys():
            raise UsageError(f"{name!r:.60} has two filters of one kind; for either value, write {name}=a,b")
        tests |= new
    return where


def _tests(name: str, sign: str, value: str) -> dict[str, Any]:
    if sign in _BOUNDS:
        return _range({_BOUNDS[sign]: value})
    if sign == "==":
        return {"in": _readings(value)}
    if name == _PATH_FIELD:
        path = os.path.expanduser(value)
        return (
            {"prefix": os.path.realpath(path)[:-1]} if path[-1] == "*" else {"under": os.path.realpath(path)}
        )
    if value.endswith(("/", os.sep)):
        return {"under": value}
    if value.endswith("*"):
        return {"prefix": value[:-1]}
    if ".." in value:
        low, _, high = value.partition("..")
        return _range({bound: end.strip() for bound, end in (("gte", low), ("lte", high)) if end})
    choices = dict.fromkeys([value, *map(str.strip, value.split(","))])  # the comma may be the value's own
    return {"in": [reading for choice in choices for reading in _readings(choice)]}


def _range(ends: dict[str, str]) -> dict[str, Any]:
    are_numbers = all(map(_NUMBER.fullmatch, ends.values()))
    return {bound: _number(end) if are_numbers else end for bound, end in ends.items()}


def _number(text: str) -> float:
    return float(text) if "." in text else int(text)


def _readings(text: str) -> list[Any]:
    """A shell has no types, so `2020` and `true` stand for the text as well."""
    if _NUMBER.fullmatch(text):
        return [text, _number(text)]
    return [text, _BOOLEANS[text.lower()]] if text.lower() in _BOOLEANS else [text]
