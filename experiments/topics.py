"""Files of queries."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from axiomsearch.engine.documents import ID_KEYS, Document, id_text
from axiomsearch.engine.errors import InputError, UsageError
from axiomsearch.engine.sources import format_suffix, place, read_jsonl
from axiomsearch.engine.sources.records import Line, Record, text_lines, unpadded
from axiomsearch.engine.sources.smart import RECORD_START, smart_records
from axiomsearch.engine.sources.trec import trec_records

from .columns import TOPIC_HEADINGS, heading

NUMBERINGS = ("file", "position")

_ID_KEYS = ("qid", "query_id", "query-id", "topic_id", *ID_KEYS)
_TEXT_KEYS = ("text", "query", "question", "contents", "title")
_LABEL = re.compile(r"^(?:Number|Topic) ?: ?")

Row = tuple[int, str, str]  # line, id, query


def read_topics(path: str | os.PathLike[str], numbering: str | None = None) -> dict[str, str]:
    """Each topic's id and query, in the order of a JSON Lines, tab-separated, TREC or SMART file.

    `numbering` is "file" (the ids as written) or "position" (1, 2, 3, ...).
    It must be given for a SMART file in which the two differ.
    """
    if numbering not in (None, *NUMBERINGS):
        raise UsageError(f"numbering must be 'file' or 'position', not {numbering!r:.40}")
    path = Path(path)
    rows = _rows(path, numbering)
    if numbering == "position":
        rows = ((line, str(position), query) for position, (line, _, query) in enumerate(rows, 1))
    topics: dict[str, str] = {}
    for line, id, query in rows:
        if not id:
            raise InputError(f"{place(path, line)}: the topic has no id")
        if topics.setdefault(id, query) != query:
            raise InputError(f"{place(path, line)}: the id {id!r:.60} is already that of another query")
    if not topics:
        raise InputError(f"{path}: holds no topics")
    return topics


def _rows(path: Path, numbering: str | None) -> Iterator[Row]:
    """These files have no usual suffix, so their first line tells the form."""
    if format_suffix(path) in (".jsonl", ".ndjson", ".json"):
        return _json_rows(path)
    lines = list(text_lines(path))
    first = lines[0][1].strip() if lines else ""
    if RECORD_START.fullmatch(first):
        return _smart_rows(lines, path, numbering)
    is_marked_up = first.startswith("<") and (first.endswith(">") or "\t" not in first)
    return _trec_rows(lines, path) if is_marked_up else _tsv_rows(lines, path)


def _smart_rows(lines: list[Line], path: Path, numbering: str | None) -> Iterator[Row]:
    for position, record in enumerate(smart_records(lines, path), 1):
        id, query = record.text("I"), " ".join(f"{record.text('T')} {record.text('W')}".split())
        if id == "0" and not query:  # CACM's mark for the end of the file
            continue
        if numbering is None and id != str(position):
            raise InputError(
                f"{place(path, record.line)}: query {position} has the id {id:.40}, and judgments may use "
                "either; pass --numbering position, as Cranfield needs, or --numbering file "
                "(in Python, numbering=)"
            )
        if not query:
            raise InputError(f"{place(path, record.line)}: the topic has no text under .W")
        yield record.line, id, query


def _trec_rows(lines: list[Line], path: Path) -> Iterator[Row]:
    """The query is the title. Early tracks pad topic numbers here, but not in their judgments."""
    for record in trec_records(lines, path, ("top", "topic")):
        id, query = _field(record, "num", "number"), _field(record, "title", "query")
        if not query:
            raise InputError(f"{place(path, record.line)}: the topic has no <title> or <query>")
        yield record.line, unpadded(id), query


def _field(record: Record, *names: str) -> str:
    text = next(filter(None, map(record.text, names)), "")
    return _LABEL.sub("", " ".join(text.split()))


def _json_rows(path: Path) -> Iterator[Row]:
    for batch in read_jsonl(path):
        for line, topic in zip(batch.lines, batch.documents, strict=True):
            try:
                id, query = id_text(_first_of(_ID_KEYS, topic)), _first_of(_TEXT_KEYS, topic)
                if not isinstance(query, str):
                    raise InputError(f"a query must be a string, not {query!r:.60}")
            except InputError as error:
                raise InputError(f"{place(path, line)}: {error}") from error
            yield line, id, query


def _first_of(keys: tuple[str, ...], topic: Document) -> Any:
    values = {key.lower(): value for key, value in topic.items() if value is not None}
    for key in keys:
        if key in values:
            return values[key]
    raise InputError(f"the topic has none of the keys {', '.join(keys)}")


def _tsv_rows(lines: list[Line], path: Path) -> Iterator[Row]:
    for line, text in lines:
        id, tab, query = text.partition("\t")
        if not tab:
            raise InputError(f"{place(path, line)}: expected an id, a tab and the query")
        id, query = _unquoted(id), _unquoted(query)
        is_header = heading(id) in (*TOPIC_HEADINGS, *map(heading, ID_KEYS)) and query.lower() in _TEXT_KEYS
        if id and not query:
            raise InputError(f"{place(path, line)}: the topic {id!r:.60} has no query")
        if not is_header:
            yield line, id, query


def _unquoted(cell: str) -> str:
    """Spreadsheets put quotes around some cells."""
    cell = cell.strip()
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in cell[1:-1].replace('""', "")
    return cell[1:-1].replace('""', '"') if is_quoted else cell
