"""TREC's SGML: records such as `<DOC>` and `<top>`, whose fields need not be closed."""

import html
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from ..documents import Document
from ..errors import InputError
from .options import DEFAULTS, ReadOptions
from .records import Line, Lines, Record, Reject, one_line
from .streams import Batch, place

_TAG = re.compile(r"<(/?)([A-Za-z][\w.-]*+)((?:\s++[\w:.-]++\s*+=[^<>]*+)?)\s*+/?>")
_ATTRIBUTE = re.compile(r"""\s([\w:.-]++)\s*+=\s*+["']?([^"'\s]*)""")
_ENTITY = re.compile(r"&#?\w{1,32};")
_COMMENT = re.compile(r"<!--[^<>]*+>")
_TITLES = ("title", "headline", "head", "hl", "ti", "doctitle")
_NOT_TEXT = ("docno", "docid", "id", "docoldno", "dochdr", "fileid", "script", "style")
_WITHIN_FIELDS = ("p", "b", "i", "em")


def read_trec(path: Path, options: ReadOptions) -> Iterator[Batch]:
    lines = Lines(path, options)
    return lines.batches(_documents(trec_records(lines, path, reject=options.reject), path, options.reject))


def _documents(records: Iterable[Record], path: Path, reject: Reject) -> Iterator[tuple[int, Document]]:
    record = None
    for record in records:
        if not (id := record.text("docno") or record.text("id")):
            reject(InputError(f"{place(path, record.line)}: the document has no <DOCNO>"))
            continue
        title = " ".join(text for name, text in record.pieces if name in _TITLES)
        text = " ".join(text for name, text in record.pieces if name not in _TITLES + _NOT_TEXT)
        yield record.line, {"_id": id, "title": one_line(title), "text": one_line(_COMMENT.sub(" ", text))}
    if record is None:
        reject(InputError(f"{place(path)}: holds no <DOC> record"))


def trec_records(
    lines: Iterable[Line], path: Path, tags: Collection[str] = ("doc",), reject: Reject = DEFAULTS.reject
) -> Iterator[Record]:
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
            if tag in _WITHIN_FIELDS:
                continue
            name = "" if closes or tag in tags else tag
            if tag not in tags:
                continue
            if closes and record:
                yield record
                record = None
            elif closes:
                reject(InputError(f"{place(path, number)}: </{match[2]}> closes no <{match[2]}>"))
            else:
                if record:
                    reject(_unclosed(record, opener))
                record, opener = Record(path, number), match[2]
                for key, value in _ATTRIBUTE.findall(match[3]):
                    record.add(key.lower(), value)
        if record:
            record.add(name, _unescaped(line[done:]))
    if record:
        reject(_unclosed(record, opener))


def _unescaped(text: str) -> str:
    """Only entities that end in a semicolon: `R&D&notes` is plain text."""
    return _ENTITY.sub(lambda match: html.unescape(match[0]), text)


def _unclosed(record: Record, tag: str) -> InputError:
    return InputError(f"{place(record.path, record.line)}: this <{tag}> has no </{tag}>")
