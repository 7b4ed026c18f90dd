"""TREC run files: `topic Q0 document rank score tag` on each line."""

import os
import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import IO, Any

import numpy as np
import orjson
from numpy.typing import NDArray

from axiomsearch.engine import Hits
from axiomsearch.engine.errors import InputError, UsageError
from axiomsearch.engine.results.scores import strictly_decreasing
from axiomsearch.engine.sources import place

from .columns import TOPIC_HEADINGS, heading, number, read_table, whole
from .given import Ordered, as_run

# Percent-encoding would alter the ids that are URLs, which must keep matching their judgments.
_UNSAFE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\\(?=u[0-9a-f]{4})")
_ESCAPE = re.compile(r"\\u([0-9a-f]{4})")
_EMPTY = r"\u0000"  # no id holds a NUL

_EXPECTED = "'topic Q0 document rank score tag' or 'topic document rank'"


def escape_id(id: str) -> str:
    r"""An id as one column: a space becomes `\u0020`, and likewise other blanks and control characters."""
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", id) or _EMPTY


def unescape_id(column: str) -> str:
    if "\\" not in column:
        return column
    return "" if column == _EMPTY else _ESCAPE.sub(lambda match: chr(int(match[1], 16)), column)


def _escaped(ids: list[str]) -> list[str]:
    joined = "".join(ids)
    is_safe = joined.isprintable() and " " not in joined and "\\" not in joined and all(ids)
    return ids if is_safe else list(map(escape_id, ids))


def _score_columns(scores: NDArray[np.floating[Any]]) -> list[str]:
    """orjson writes the shortest digits that restore each float32, and does so quickly."""
    numbers = orjson.dumps(strictly_decreasing(scores, np.float32), option=orjson.OPT_SERIALIZE_NUMPY)
    return numbers[1:-1].decode().split(",")


@cache
def _rank_columns(bits: int) -> list[str]:
    return list(map(str, range(1, 1 << bits)))


def ranked(ranking: Hits | Mapping[str, float] | list[str]) -> tuple[list[str], NDArray[np.floating[Any]]]:
    """Ids and scores, best first. Our own rankings and lists keep their order.

    Other scores are ordered as trec_eval does: in single precision, and equal ones by falling id.
    """
    if isinstance(ranking, Hits):
        return ranking.ids, ranking.scores
    if isinstance(ranking, list):
        return ranking, np.full(len(ranking), np.nan)
    is_ours = isinstance(ranking, Ordered)
    ids = list(ranking) if is_ours else sorted(ranking, reverse=True)
    try:
        scores = np.array([ranking[id] for id in ids], np.float64).reshape(len(ids))
    except (TypeError, ValueError) as error:
        raise UsageError(f"a ranking's scores must be numbers: {error}") from None
    if not (np.abs(scores) < 1e38).all():
        raise UsageError("a ranking's scores must be finite numbers below 1e38")
    order = np.argsort(-scores if is_ours else -scores.astype(np.float32), kind="stable")
    return [ids[row] for row in order.tolist()], scores[order]


def write_run(
    file: IO[bytes], rankings: Iterable[tuple[str, Hits | Mapping[str, float]]], tag: str = "axiomsearch"
) -> None:
    """Write each topic's hits, or its ids and scores, as they arrive, in UTF-8."""
    is_whole = hasattr(rankings, "items")
    for topic, hits in as_run(rankings).items() if is_whole else _each(rankings):
        if not hits:
            continue
        ids, scores = ranked(hits)
        ranks = _rank_columns(len(hits).bit_length())
        before = f"{escape_id(topic)} Q0 "
        after = f" {escape_id(tag)}\n"
        middles = map(" ".join, zip(_escaped(ids), ranks, _score_columns(scores), strict=False))
        file.write(f"{before}{(after + before).join(middles)}{after}".encode())


def _each(rankings: Iterable[tuple[str, Any]]) -> Iterable[tuple[str, Any]]:
    return (pair for given in rankings for pair in as_run([given]).items())


class Run(dict[str, dict[str, float]]):
    """For each topic, the score of each document, best first."""

    has_scores = True  # if not, the file gave only ranks, and a score is minus the rank


def read_run(path: str | os.PathLike[str]) -> Run:
    """A TREC run, or one in MS MARCO's form: `topic document rank`.

    As for trec_eval, scores alone decide the order, and equal ones go by falling id.
    """
    path = Path(path)
    run = Run()
    header, rows = read_table(path, ("score", "rank"), (6, 3), _EXPECTED)
    for line, cells in rows:
        run.has_scores = header == "score" or len(cells) == 6
        topic, document, value = cells[::2] if len(cells) == 6 else cells
        if value.lower() in ("score", "rank") and heading(topic) in TOPIC_HEADINGS:
            continue  # a header whose other names we do not know
        if len(cells) == 6:
            whole(cells[3], "rank", path, line)
        score = number(value, "score", path, line) if run.has_scores else -whole(value, "rank", path, line)
        ranking = run.setdefault(unescape_id(topic), {})
        id = unescape_id(document)
        if id in ranking:
            raise InputError(f"{place(path, line)}: topic {topic!r:.40} already lists {id!r:.60}")
        ranking[id] = float(score)
    if not run:
        raise InputError(f"{path}: holds no results")
    for topic, ranking in run.items():
        if not run.has_scores and len(set(ranking.values())) < len(ranking):
            raise InputError(f"{path}: topic {topic!r:.40} repeats a rank; expected {_EXPECTED}")
        run[topic] = {id: ranking[id] for id in ranked(ranking)[0]}
    return run
