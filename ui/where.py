"""Filters as they are typed after `--where`."""

import os
import re
from collections.abc import Iterable
from typing import Any

from axiomsearch.engine.errors import UsageError
from axiomsearch.engine.query.filters.where import READ_WORDS, Untyped

_FILTER = re.compile(r"([^=<>]+)(==|>=|<=|=|>|<)(.*)", re.DOTALL)
_BOUNDS = {">": "gt", ">=": "gte", "<": "lt", "<=": "lte"}
_PATH_FIELD = "file.path"


def parse_filters(texts: Iterable[str]) -> dict[str, dict[str, Any]]:
    where: dict[str, dict[str, Any]] = {}
    for text in texts:
        match = _FILTER.fullmatch(text)
        name, _, word = text.rpartition(":")
        if not match and name and word in READ_WORDS:
            where.setdefault(name.strip(), {}).setdefault("read", []).append(word)
            continue
        if not match or match[1].endswith("!") or match[3].strip() in ("", ".."):
            forms = "year=2020, year=2019,2020, year=2000..2010, code=SKU* or file.path=notes/"
            raise UsageError(f"cannot read the filter {text!r:.60}; write it like {forms}")
        name = match[1].strip()
        tests = where.setdefault(name, {})
        new = _tests(name, match[2], match[3].strip())
        if tests.keys() & new.keys():
            raise UsageError(f"{name!r:.60} has two filters of one kind; for either value, write {name}=a,b")
        tests |= new
    return where


def _tests(name: str, sign: str, value: str) -> dict[str, Any]:
    if sign in _BOUNDS:
        return {_BOUNDS[sign]: value}
    if sign == "==":
        return {"eq": Untyped(value)}
    if name.lower() == _PATH_FIELD:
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
        return {bound: end.strip() for bound, end in (("gte", low), ("lte", high)) if end}
    return {"in": Untyped(value)}
