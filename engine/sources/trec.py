"""TREC's SGML: records such as `<DOC>` and `<top>`, whose fields need not be closed."""

import html
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from ..errors import InputError
from .records import Line, Record
from .streams import place

_TAG = re.compile(r"<(/?)([A-Za-z][\w.-]*+)((?:\s++[\w:.-]++\s*+=[^<>]*+)?)\s*+/?>")
_ATTRIBUTE = re.compile(r"""\s([\w:.-]++)\s*+=\s*+["']?([^"'\s]*)""")
_ENTITY = re.compile(r"&#?\w{1,32};")


def trec_records(lines: Iterable[Line], path: Path, tags: Collection[str] = ("doc",)) -> Iterator[Record]:
    """The records that one of `tags` encloses. What stands between them is passed over.

    A field is named by its tag in lower case, and runs to the next tag. Text in no field has the name "".
    The attributes of the record's own tag are fields too.
    """
    record, name, opener = None, "", ""
    for number, line in lines:
        done = 0
        for match in _TAG.finditer(line):
            if record:
                record.add(name, _unescaped(line[done : match.start()]))
            done, closes, tag = match.end(), bool(match[1]), match[2].lower()
            name = "" if closes or tag in tags else tag
            if tag not in tags:
                continue
            if closes and record:
                yield record
                record = None
            elif closes:
                raise InputError(f"{place(path, number)}: </{match[2]}> closes no <{match[2]}>")
            elif record:
                raise _unclosed(record, opener)
            else:
                record, opener = Record(path, number), match[2]
                for key, value in _ATTRIBUTE.findall(match[3]):
                    record.add(key.lower(), value)
        if record:
            record.add(name, _unescaped(line[done:]))
    if record:
        raise _unclosed(record, opener)


def _unescaped(text: str) -> str:
    """Only entities that end in a semicolon: `R&D&notes` is plain text."""
    return _ENTITY.sub(lambda match: html.unescape(match[0]), text)


def _unclosed(record: Record, tag: str) -> InputError:
    return InputError(f"{place(record.path, record.line)}: this <{tag}> has no </{tag}>")
