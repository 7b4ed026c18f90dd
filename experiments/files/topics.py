"""Files of queries."""

import csv
import html
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from axiomsearch.engine.documents import Document, id_text
from axiomsearch.engine.errors import InputError, UsageError
from axiomsearch.engine.sources import ReadOptions, format_suffix, place, read_file
from axiomsearch.engine.sources.formats.records import Line, Record, text_lines
from axiomsearch.engine.sources.formats.smart import RECORD_START, smart_records
from axiomsearch.engine.sources.formats.trec import trec_records

from . import NUMBERINGS
from .columns import LINES_ABOVE_HEADER, heading
from .given import topic_number

# Keys and headings, as `heading` spells them, the preferred one first.
_ID_KEYS = (
    *("qid", "queryid", "topicid", "questionid", "id", "docid", "docno", "pid"),
    *("number", "num", "no", "topicnumber", "querynumber", "topic", "query"),
)
_TEXT_KEYS = ("text", "query", "querytext", "question", "contents", "title", "content", "topic")
_LABEL = re.compile(r"^(?:Number|Topic) ?: ?")
_JSON_START = re.compile(r'\{\s*(?:"|$)|\[\s*(?:\{|$)')
_CDATA = re.compile(r"<!\[CDATA\[(.*?)\]\]>")
_NUMBER_FIRST = re.compile(r"\s*([0-9]+):(.*)")
_PRIORITY = re.compile(r"[1-4]:")
_ANSWERS = re.compile(r"""\[["'].*["']\]""")
_BY_POSITION = "; to number the topics 1, 2, 3, pass --numbering position (in Python, numbering=)"

Row = tuple[int, str, str]  # line, id, query
_Cells = list[tuple[int, list[str]]]


def read_topics(path: str | os.PathLike[str], numbering: str | None = None) -> dict[str, str]:
    """Each topic's id and query, in the order of a JSON, tabular, TREC, NTCIR or SMART file.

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
            raise InputError(f"{place(path, line)}: the topic has no id{_BY_POSITION}")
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
    if _JSON_START.match(first):
        return _json_rows(path)
    if first.startswith("<") and (first.endswith(">") or "\t" not in first):
        return _marked_up_rows(lines, path)
    if lines and all(_NUMBER_FIRST.fullmatch(text) for _, text in lines) and "\t" not in first:
        return _colon_rows(lines, path)
    return _table_rows(lines, path)


def _smart_rows(lines: list[Line], path: Path, numbering: str | None) -> Iterator[Row]:
    for position, record in enumerate(smart_records(lines, path), 1):
        id = record.text("I")
        query = " ".join(f"{record.text('T')} {record.text('W')}".split())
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


def _marked_up_rows(lines: list[Line], path: Path) -> Iterator[Row]:
    """TREC's `<top>` or `<topic>`, whose title is the query, `<DOC>` as for CACM, or NTCIR's `<query>`."""
    lines = [(line, _CDATA.sub(lambda match: html.escape(match[1]), text)) for line, text in lines]
    whole = "\n".join(text for _, text in lines).lower()
    tags = next((tags for tags in ("top|topic", "doc") if re.search(rf"<(?:{tags})[\s>]", whole)), "query")
    for record in trec_records(_closed(lines, tags), path, tags.split("|")):
        id = _field(record, "num", "number", "qid", "docno", "id")
        titles = (name for name, _ in record.pieces if name.endswith("-title"))  # CLEF's <EN-title>
        untagged = ("text", "") if tags != "top|topic" else ()
        query = _field(record, "title", "query", "content", *titles, *untagged)
        if not query:
            raise InputError(f"{place(path, record.line)}: the topic has no <title>, <query> or <content>")
        # TREC's judgments have 51 for its topics 051 and MB051. NTCIR's keep their zeros.
        yield record.line, id if tags == "query" else topic_number(id), query


def _closed(lines: list[Line], tags: str) -> Iterator[Line]:
    """With the closing tags that some tracks' files lack: a topic ends where the next one starts."""
    mark = re.compile(rf"<(/?)({tags})(?=[\s>])", re.IGNORECASE)
    opener = ""

    def closing(match: re.Match[str]) -> str:
        nonlocal opener
        missing = f"</{opener}>" if opener and not match[1] else ""
        opener = "" if match[1] else match[2]
        return missing + match[0]

    for line, text in lines:
        yield line, mark.sub(closing, text)
    if opener:
        yield lines[-1][0], f"</{opener}>"


def _field(record: Record, *names: str) -> str:
    text = next(filter(None, map(record.text, names)), "")
    return _LABEL.sub("", " ".join(text.split()))


def _json_rows(path: Path) -> Iterator[Row]:
    batches = read_file(path, ReadOptions(format="json"))
    records = [record for batch in batches for record in zip(batch.lines, batch.documents, strict=True)]
    if len(records) == 1 and _are_queries_by_id(records[0][1]):
        records = [(records[0][0], {"id": id, "text": query}) for id, query in records[0][1].items()]
    for line, topic in records:
        filled = [key for key, value in topic.items() if value is not None]
        id_place, text_place = _places(filled)
        try:
            if text_place is None:
                raise InputError(f"the topic has none of the keys {', '.join(_TEXT_KEYS)}")
            query: Any = topic[filled[text_place]]
            if not isinstance(query, str):
                raise InputError(f"a query must be a string, not {query!r:.60}")
            id = "" if id_place is None else id_text(topic[filled[id_place]])
        except InputError as error:
            raise InputError(f"{place(path, line)}: {error}") from error
        yield line, id, query


def _are_queries_by_id(record: Document) -> bool:
    return _places(list(record)) == (None, None) and all(isinstance(value, str) for value in record.values())


def _places(names: list[str]) -> tuple[int | None, int | None]:
    """Where the id and the query are among these keys or headings."""
    headings = list(map(heading, names))
    text = next((headings.index(key) for key in _TEXT_KEYS if key in headings), None)
    others = [at for at, name in enumerate(headings) if name in _ID_KEYS and at != text]
    return min(others, key=lambda at: (_ID_KEYS.index(headings[at]), names[at] != "_id"), default=None), text


def _colon_rows(lines: list[Line], path: Path) -> Iterator[Row]:
    """TREC's `id:query`, or `id:priority:query` in the Million Query track of 2009."""
    rows = [(line, *text.strip().partition(":")[::2]) for line, text in lines]
    has_priority = all(_PRIORITY.match(query) and len(id) == 5 for _, id, query in rows)
    for line, id, query in rows:
        yield _checked(line, id, query[2 * has_priority :].strip(), path)


def _table_rows(lines: list[Line], path: Path) -> Iterator[Row]:
    """A header tells the columns. Without one they are the id and the query."""
    for start, (_, text) in enumerate(lines[:LINES_ABOVE_HEADER]):
        for delimiter in "\t;,":
            id, query = _places(header := [_unquoted(cell) for cell in text.split(delimiter)])
            if query is not None and (id is not None or (start == 0 and _is_header(header))):
                if any(
                    len(list(filter(str.strip, above.split(delimiter)))) > 1 for _, above in lines[:start]
                ):
                    continue  # topics, not a title
                return _named_rows(_cells(lines[start:], delimiter, path), id, query, path)
    delimiter = "\t"
    if lines and format_suffix(path) == ".csv" and "\t" not in lines[0][1]:
        delimiter = next((mark for mark in lines[0][1] if mark in ",;"), ",")
    return _unnamed_rows(_cells(lines, delimiter, path), delimiter, path)


def _is_header(cells: list[str]) -> bool:
    """Of a table without ids, such as `question` and `answer`. `q1` and `title` is a topic."""
    return heading(cells[0]) in _TEXT_KEYS and not any(" " in cell for cell in cells)


def _cells(lines: list[Line], delimiter: str, path: Path) -> _Cells:
    """Between tabs a quote is part of the query, unless it encloses the whole cell."""
    if delimiter == "\t":
        rows = [(line, [_unquoted(cell) for cell in text.split("\t")]) for line, text in lines]
    else:
        reader = csv.reader(
            (f"{text}\n" for _, text in lines), delimiter=delimiter, strict=True, skipinitialspace=True
        )
        try:
            rows = [(lines[reader.line_num - 1][0], [cell.strip() for cell in cells]) for cells in reader]
        except csv.Error as error:
            raise InputError(f"{place(path, lines[reader.line_num - 1][0])}: not CSV ({error})") from None
    return [(line, cells) for line, cells in rows if any(cells)]


def _named_rows(rows: _Cells, id: int | None, query: int, path: Path) -> Iterator[Row]:
    header = rows[0][1]
    for line, cells in rows:
        if any(cells[len(header) :]) or len(cells) <= max(id or 0, query):
            raise InputError(f"{place(path, line)}: expected {len(header)} columns like the header")
        if cells != header:  # joined files repeat it
            yield _checked(line, "" if id is None else cells[id], cells[query], path)


def _unnamed_rows(rows: _Cells, delimiter: str, path: Path) -> Iterator[Row]:
    for line, cells in rows:
        if len(cells) < 2:
            mark = "a tab" if delimiter == "\t" else repr(delimiter)
            raise InputError(f"{place(path, line)}: expected an id, {mark} and the query")
    if all(_ANSWERS.fullmatch(cells[1]) for _, cells in rows):  # questions and their answers, as DPR has them
        yield from ((line, "", cells[0]) for line, cells in rows)
        return
    if doubt := _doubt([cells for _, cells in rows], delimiter):
        raise InputError(
            f"{place(path, rows[0][0])}: {doubt}; add a header that names the columns qid and query"
        )
    for line, (id, *rest) in rows:
        yield _checked(line, id, _unquoted("\t".join(rest)) if len(rest) > 1 else rest[0], path)


def _doubt(rows: list[list[str]], delimiter: str) -> str | None:
    """Why these rows may not be an id and then a query."""
    if (all if delimiter == "\t" else any)(any(cells[2:]) for cells in rows):
        return "there are more than two columns"
    words = [sum(len(cells[column].split()) for cells in rows) for column in (0, 1)]
    are_numbered = [all(any(map(str.isdecimal, cells[column])) for cells in rows) for column in (0, 1)]
    is_swapped = words[1] == len(rows) and are_numbered == [False, True] and (len(rows) > 1 or words[0] > 1)
    return "the first column reads like queries, not ids" if is_swapped or words[0] >= 3 * len(rows) else None


def _checked(line: int, id: str, query: str, path: Path) -> Row:
    if not query:
        raise InputError(f"{place(path, line)}: the topic {id!r:.60} has no query")
    return line, id, query


def _unquoted(cell: str) -> str:
    """Spreadsheets put quotes around some cells."""
    cell = cell.strip()
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in cell[1:-1].replace('""', "")
    return cell[1:-1].replace('""', '"') if is_quoted else cell
