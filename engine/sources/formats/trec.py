"""TREC's SGML: records such as `<DOC>` and `<top>`, whose fields need not be closed."""

import html
import re
from collections.abc import Collection, Iterable, Iterator
from html.entities import html5
from itertools import islice
from pathlib import Path

from ...documents import Document
from ...errors import InputError
from ..options import DEFAULTS, ReadOptions
from .records import Line, Lines, Record, Reject, one_line
from .streams import RecordBatch, place

_FLAGS = (
    "nowrap|noshade|compact|checked|selected|disabled|readonly|multiple|noresize|ismap|border|async|defer"
)
# Other words without a value, as in `a <b and c> d`, make no tag.
_TAG = re.compile(
    rf"<(/?)([A-Za-z][\w.:-]*+)((?:(?:\s++[\w:.-]++)++\s*+=[^<>]*+|(?i:\s++(?:{_FLAGS}))*+))\s*+/?>"
)
_DECLARATION = re.compile(
    r"(?s)<!--(?:(?!<!--).)*?-->|<!\[CDATA\[((?:(?!<!\[).)*?)\]\]>|<[!?][-A-Za-z][^<>]*+>"
)
_STYLING = re.compile(r"(?i)</?(?:b|i|u|em|strong|font)(?:\s++\w++=[^<>]*+)?>")
_OPEN_TAG = re.compile(r"<[A-Za-z][\w:]*+(?:\s[^<>]*+)?$")
_UNUSUAL = re.compile(r"(?i)<(?:[!?]|/?(?:b|i|u|em|strong|font)\b|[^<>]*+$)")
_RECORD_END = re.compile(r"(?i)</doc>")
_MARKUP_LINES = 200  # that a tag or comment may span
_ATTRIBUTE = re.compile(r"""\s([\w:.-]++)\s*+=\s*+["']?([^"'\s]*)""")
_ENTITY = re.compile(r"&#?\w{1,32};")
# The Federal Register's own, and SGML's names of the Greek letters.
_GREEK = "a b g d e z ee th i k l m n x o p r sf s t u ph kh ps oh"
_SGML_ENTITIES = {
    "&hyph;": "-",
    "&blank;": " ",
    **{f"&{name}gr;": chr(code) for code, name in enumerate(_GREEK.split(), ord("α"))},
    **{f"&{name.upper()}gr;": chr(code).upper() for code, name in enumerate(_GREEK.split(), ord("α"))},
}
_TITLES = ("title", "headline", "head", "hl", "ti", "doctitle")
_NOT_TEXT = ("docno", "docid", "id", "docoldno", "dochdr", "fileid", "script", "style")
_WITHIN_FIELDS = ("p", "br", "a", "span", "sub", "sup")


def read_trec(path: Path, options: ReadOptions) -> Iterator[RecordBatch]:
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
        yield record.line, {"_id": id, "title": one_line(title), "text": one_line(text)}
    if record is None:
        reject(InputError(f"{place(path)}: holds no <DOC> record"))


def trec_records(
    lines: Iterable[Line], path: Path, tags: Collection[str] = ("doc",), reject: Reject = DEFAULTS.reject
) -> Iterator[Record]:
    """The records that one of `tags` encloses. What stands between them is passed over.

    A field is named by its tag in lower case, and runs to the next tag. Text in no field has the name "".
    The attributes of the record's own tag are fields too.
    """
    record = None
    name = ""
    opener = ""
    for number, line in _plain_lines(lines):
        done = 0
        for match in _TAG.finditer(line):
            if record:
                record.add(name, _unescaped(line[done : match.start()]))
            done = match.end()
            closes = bool(match[1])
            tag = match[2].lower()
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
                record = Record(path, number)
                opener = match[2]
                for key, value in _ATTRIBUTE.findall(match[3]):
                    record.add(key.lower(), value)
        if record:
            record.add(name, _unescaped(line[done:]))
    if record:
        reject(_unclosed(record, opener))


def _plain_lines(lines: Iterable[Line]) -> Iterator[Line]:
    """Without comments and styling. A tag that spans lines is brought onto its first."""
    lines = iter(lines)
    for number, line in lines:
        if "<" not in line or not _UNUSUAL.search(line):
            yield number, line
            continue
        held = [(number, line)]
        rest = []
        if end := _awaited(line):
            for later in islice(lines, _MARKUP_LINES):
                held.append(later)
                if _RECORD_END.search(later[1]) or (end in later[1] and not (end := _awaited(later[1]))):
                    break
            if end:  # it was text after all
                held, rest = held[:1], held[1:]
        for number, line in (held[0][0], "\n".join(text for _, text in held)), *rest:
            yield number, _STYLING.sub("", _DECLARATION.sub(lambda match: match[1] or " ", line))


def _awaited(line: str) -> str:
    """What would end the markup that is open at the end of the line."""
    for start, end in ("<!--", "-->"), ("<![CDATA[", "]]>"):
        if line.rfind(start) > line.rfind(end):
            return end
    return ">" if _OPEN_TAG.match(line, max(line.rfind("<"), 0)) else ""


def _unescaped(text: str) -> str:
    """Only entities that end in a semicolon: `R&D&notes` is plain text."""
    return _ENTITY.sub(lambda match: _character(match[0]), text) if "&" in text else text


def _character(entity: str) -> str:
    if entity[1] == "#":
        return html.unescape(entity)
    return _SGML_ENTITIES.get(entity) or html5.get(entity[1:], entity)


def _unclosed(record: Record, tag: str) -> InputError:
    return InputError(f"{place(record.path, record.line)}: this <{tag}> has no </{tag}>")
