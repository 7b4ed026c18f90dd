"""Files of queries."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from axiomsearch.engine.documents import ID_KEYS, Document, id_text
from axiomsearch.engine.errors import InputError
from axiomsearch.engine.sources import decode, format_suffix, line_chunks, place, read_jsonl

_ID_KEYS = ("qid", "query_id", "query-id", "topic_id", *ID_KEYS)
_TEXT_KEYS = ("text", "query", "question", "contents", "title")

Row = tuple[int, str, str]  # line, id, query


def read_topics(path: str | os.PathLike[str]) -> dict[str, str]:
    """Each topic's id and query, in the order of a JSON Lines or tab-separated file."""
    path = Path(path)
    read = _json_rows if format_suffix(path) in (".jsonl", ".ndjson", ".json") else _tsv_rows
    topics: dict[str, str] = {}
    for line, id, query in read(path):
        if not id:
            raise InputError(f"{place(path, line)}: the topic has no id")
        if topics.setdefault(id, query) != query:
            raise InputError(f"{place(path, line)}: the id {id!r:.60} is already that of another query")
    if not topics:
        raise InputError(f"{path}: holds no topics")
    return topics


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


def _tsv_rows(path: Path) -> Iterator[Row]:
    for chunk in line_chunks(path):
        for line, data in zip(chunk.numbers, chunk.lines, strict=True):
            text = decode(data, path, line).rstrip("\r")
            if not text.strip():
                continue
            if "\r" in text:
                raise InputError(f"{place(path, line)}: a bare carriage return; end lines with LF or CRLF")
            id, tab, query = text.partition("\t")
            if not tab:
                raise InputError(f"{place(path, line)}: expected an id, a tab and the query")
            id, query = _unquoted(id), _unquoted(query)
            is_header = id.lower() in _ID_KEYS and query.lower() in _TEXT_KEYS
            if not is_header:
                yield line, id, query


def _unquoted(cell: str) -> str:
    """Spreadsheets put quotes around some cells."""
    cell = cell.strip()
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in cell[1:-1].replace('""', "")
    return cell[1:-1].replace('""', '"') if is_quoted else cell
