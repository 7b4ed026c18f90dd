"""Topics, judgments and runs as callers hold them, made into dictionaries of our own with ids that meet."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from numbers import Real
from typing import Any, TypeVar

import numpy as np

from axiomsearch.engine import Hits
from axiomsearch.engine.documents import id_text
from axiomsearch.engine.errors import InputError, UsageError

from .columns import DOCUMENT_HEADINGS, GRADE_HEADINGS, TOPIC_HEADINGS, named_columns

T = TypeVar("T")

_NUMBERED = re.compile(r"(?:MB)?0*([0-9]+)(?:\.0)?")


class Ordered(dict[str, float]):
    """Ids and scores of our own making. As in `Hits`, equal scores keep their order."""


def topic_number(id: str) -> str:
    """TREC's topics have `051` or `MB051` where their judgments have `51`, and a spreadsheet `51.0`."""
    match = _NUMBERED.fullmatch(id)
    return match[1] if match else id


def aligned(by_topic: Mapping[str, T], topics: Collection[str]) -> dict[str, T]:
    """The same under the ids of `topics`, where an id differs from just one of them in its spelling alone."""
    strays = [id for id in by_topic if id not in topics]
    if not strays:
        return dict(by_topic)
    ours, theirs = Counter(map(topic_number, topics)), Counter(map(topic_number, by_topic))
    spellings = {n: id for id in topics if ours[n := topic_number(id)] == theirs[n] == 1}
    return {spellings.get(topic_number(id), id): value for id, value in by_topic.items()}


def by_id(pairs: Any, what: str) -> dict[str, Any]:
    """A copy of a mapping, or of its items, in which the id 7 is "7"."""
    found: dict[str, Any] = {}
    if isinstance(pairs, str | Hits) or not isinstance(pairs, Iterable):
        raise UsageError(f"expected {what}, not {pairs!r:.60}")
    for pair in pairs.items() if hasattr(pairs, "items") else pairs:
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise UsageError(f"expected {what}, but found {pair!r:.60}")
        id = pair[0] if type(pair[0]) is str else id_text(pair[0])
        if id in found:
            raise InputError(f"expected {what}, but the id {id!r:.60} is there twice")
        found[id] = pair[1]
    return found


def as_topics(topics: Any) -> dict[str, str]:
    if _is_frame(topics):
        topics = dict.fromkeys(_rows(topics, TOPIC_HEADINGS, ("query", "text"))).keys()
    return by_id(topics, "each topic's id and query")


def as_qrels(qrels: Any) -> dict[str, dict[str, Any]]:
    topics = _nested(qrels, GRADE_HEADINGS) if _is_frame(qrels) else by_id(qrels, "each topic's judgments")
    return {topic: by_id(judged, "each judged document's grade") for topic, judged in topics.items()}


def whole_grades(qrels: Any) -> dict[str, dict[str, int]]:
    """`as_qrels`, for the measures, which know only whole grades."""
    found = as_qrels(qrels)
    for topic, judged in found.items():
        for id, grade in judged.items():
            if type(grade) is not int:
                if not isinstance(grade, Real | np.bool_) or not float(grade).is_integer():
                    raise InputError(
                        f"topic {topic!r:.40}: a grade must be a whole number, not {grade!r:.40}"
                    )
                judged[id] = int(float(grade))
    return found


def as_run(run: Any) -> dict[str, Any]:
    """Each topic's hits, its ids and their scores, or a list of its ids."""
    rankings = _nested(run, ("score",)) if _is_frame(run) else by_id(run, "each topic's ranking")
    return {topic: _ranking(ranking) for topic, ranking in rankings.items()}


def _ranking(ranking: Any) -> Any:
    if isinstance(ranking, Hits):
        return ranking
    if isinstance(ranking, Ordered):
        return Ordered(ranking)
    if hasattr(ranking, "items"):
        return by_id(ranking, "each document's score")
    if isinstance(ranking, Iterable) and not isinstance(ranking, str | set | frozenset):
        ids = [id if type(id) is str else id_text(id) for id in ranking]
        if len(set(ids)) == len(ids):
            return ids
    raise UsageError(f"a ranking is a list of distinct ids, not {ranking!r:.60}")


def _is_frame(value: Any) -> bool:
    """Without importing pandas."""
    return hasattr(value, "columns")


def _rows(frame: Any, *headings: tuple[str, ...]) -> Iterable[tuple[Any, ...]]:
    names = list(frame.columns)
    if not (columns := named_columns(list(map(str, names)), headings)):
        wanted = ", ".join(known[0] for known in headings)
        raise UsageError(f"the frame needs columns such as {wanted}, but has {names!r:.100}")
    return zip(*(frame[names[column]].to_list() for column in columns), strict=True)


def _nested(frame: Any, values: tuple[str, ...]) -> dict[str, dict[str, Any]]:
    topics: dict[str, dict[str, Any]] = {}
    for topic, id, value in _rows(frame, TOPIC_HEADINGS, DOCUMENT_HEADINGS, values):
        if topics.setdefault(id_text(topic), {}).setdefault(id_text(id), value) not in (value,):
            raise InputError(f"the frame has two values for the topic {topic!r:.40} and {id!r:.60}")
    return topics
