"""Files of relevance judgments."""

import os
import re
from pathlib import Path

from axiomsearch.engine.errors import InputError, UsageError
from axiomsearch.engine.sources import place
from axiomsearch.engine.sources.formats.records import unpadded

from . import GRADES
from .columns import GRADE_HEADINGS, Row, read_table, whole
from .runs import unescape_id

Qrels = dict[str, dict[str, int]]  # topic, document, grade: the higher, the more relevant


_CRANFIELD_GRADES = {1: 4, 2: 3, 3: 2, 4: 1, 5: 0, -1: 0}
_LEVEL = re.compile(r"^L(?=[0-9]$)")  # NTCIR writes the grade 2 as L2
_EXPECTED = "'topic 0 document grade' or 'topic document grade'"

Judgment = tuple[int, str, str, int]  # line, topic, document, grade


def read_qrels(path: str | os.PathLike[str], grades: str | None = None) -> Qrels:
    """For each topic, the grade of each judged document, from a BEIR, TREC or SMART file.

    `grades` is "plain" (higher is better) or "cranfield" (codes from 1, the best, to 4, and -1).
    It must be given for a file that could be either.
    """
    if grades not in (None, *GRADES):
        raise UsageError(f"grades must be 'plain' or 'cranfield', not {grades!r:.40}")
    path = Path(path)
    header, found = read_table(path, GRADE_HEADINGS, (3, 4), _EXPECTED)
    rows = list(found)
    if not rows:
        raise InputError(f"{path}: holds no judgments")
    if grades == "cranfield" and _is_smart(rows):
        raise InputError(f"{path}: lists relevant documents without grades, so it has no Cranfield codes")
    judgments = _judgments(rows, path)
    if grades is None and not header and not _LEVEL.match(rows[0][1][-1]):
        _refuse_codes({grade for *_, grade in judgments}, len(rows[0][1]), path)
    return _by_topic(judgments, grades == "cranfield", path)


def _judgments(rows: list[Row], path: Path) -> list[Judgment]:
    if _is_smart(rows):
        return [(line, unpadded(cells[0]), unpadded(cells[1]), 1) for line, cells in rows]
    return [
        (
            line,
            unescape_id(cells[0]),
            unescape_id(cells[-2]),
            whole(_LEVEL.sub("", cells[-1]), "grade", path, line),
        )
        for line, cells in rows
    ]


def _is_smart(rows: list[Row]) -> bool:
    """CACM and CISI list the relevant documents as `topic document 0 0`."""
    return all(
        len(cells) == 4 and cells[1].strip("0") and not (cells[2] + cells[3]).strip("0.") for _, cells in rows
    )


def _refuse_codes(values: set[int], width: int, path: Path) -> None:
    """Read as grades, Cranfield's codes would turn the judgments upside down."""
    is_typical = bool(values & {-1, 4}) and len(values) > 1 if width == 3 else values >= {-1, 4}
    if is_typical and values <= _CRANFIELD_GRADES.keys():
        raise InputError(
            f"{path}: the values {', '.join(map(str, sorted(values)))} may be Cranfield's codes, where 1 is "
            "best; if so pass --grades cranfield, or else --grades plain (in Python, grades=)"
        )


def _by_topic(judgments: list[Judgment], are_codes: bool, path: Path) -> Qrels:
    qrels: Qrels = {}
    for line, topic, document, value in judgments:
        grade = _CRANFIELD_GRADES.get(value) if are_codes else value
        if grade is None:
            raise InputError(f"{place(path, line)}: Cranfield's codes are 1 to 5 and -1, not {value}")
        if qrels.setdefault(topic, {}).setdefault(document, grade) != grade:
            raise InputError(
                f"{place(path, line)}: topic {topic!r:.40} already has another grade for {document!r:.60}"
            )
    return qrels
