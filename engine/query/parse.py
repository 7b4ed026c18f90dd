"""What a user asks, to queries. Each text is parsed and analysed here, once.

Making a `Query` takes longer than a short search does. So plain texts stay as their tokens, which a search
reads directly, and become queries when they are asked for.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from ..analysis import Analysis, Scanned
from ..errors import UsageError
from ..index.snapshot import Snapshot
from ..jit.arrays import Bool
from .compile import compile_queries, required_words
from .query import Query, QueryLike, check_text, query_tokens
from .spelling import forgiving
from .syntax import all_required


class Queries(Protocol):
    def __len__(self) -> int: ...
    def __getitem__(self, number: int, /) -> Query: ...


class OneText:
    __slots__ = "scanned", "text"

    def __init__(self, text: str, scanned: Scanned) -> None:
        self.text = text
        self.scanned = scanned

    def __len__(self) -> int:
        return 1

    def __getitem__(self, number: int) -> Query:
        return Query(self.text, query_tokens(self.scanned))


class ManyTexts:
    """With `is_phrase`, every word of each text is required, and those of some as a phrase."""

    def __init__(self, texts: Sequence[str], analysis: Analysis, is_phrase: Bool | None = None) -> None:
        self.texts = texts
        self.analysis = analysis
        self.is_phrase = is_phrase

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, number: int) -> Query:
        tokens = query_tokens(self.analysis.scanned(number))
        if self.is_phrase is None:
            return Query(self.texts[number], tokens)
        return required_words(self.texts[number], tokens, bool(self.is_phrase[number]))


Group = tuple[Sequence[int], Queries]  # some of a call's queries, after their numbers in it


def parse_query(query: QueryLike, snapshot: Snapshot, syntax: bool, fuzzy: bool = False) -> Query:
    return parse_queries([query], snapshot, syntax, fuzzy)[0][1][0]


def parse_queries(given: Sequence[Any], snapshot: Snapshot, syntax: bool, fuzzy: bool = False) -> list[Group]:
    analyzer = snapshot.analyzer
    if fuzzy:
        return (
            [(range(len(given)), [_forgiving(query, snapshot, syntax) for query in given])] if given else []
        )
    if len(given) == 1 and not syntax and isinstance(text := given[0], str):
        check_text(text)
        return [((0,), OneText(text, analyzer.scan_one(text)))]
    texts = {number: query for number, query in enumerate(given) if isinstance(query, str)}
    others = {number: query for number, query in enumerate(given) if number not in texts}
    if syntax and any(isinstance(query, Mapping) for query in others.values()):
        raise UsageError("syntax=True reads text; write weights in it as solar^2")
    groups: list[Group] = [(list(others), [Query.of(query, analyzer) for query in others.values()])]
    for text in texts.values():
        check_text(text)
    if texts:
        groups += _with_syntax(texts, snapshot) if syntax else [_plain(texts, snapshot)]
    return [group for group in groups if group[0]]


def _forgiving(query: QueryLike, snapshot: Snapshot, syntax: bool) -> Query:
    if syntax and isinstance(query, str):
        check_text(query)
        return compile_queries([query], snapshot, fuzzy=True)[0]
    parsed = parse_query(query, snapshot, syntax)
    return parsed if isinstance(query, Query) else forgiving(parsed, snapshot)


def _plain(texts: dict[int, str], snapshot: Snapshot) -> Group:
    own = list(texts.values())
    return list(texts), ManyTexts(own, snapshot.analyzer.analyze(own))


def _with_syntax(texts: dict[int, str], snapshot: Snapshot) -> list[Group]:
    simple = {number: found for number, text in texts.items() if (found := all_required(text))}
    rest = [number for number in texts if number not in simple]
    groups: list[Group] = (
        [(rest, compile_queries([texts[number] for number in rest], snapshot))] if rest else []
    )
    if simple:
        words, is_phrase = zip(*simple.values(), strict=True)
        own = [texts[number] for number in simple]
        groups.append((list(simple), ManyTexts(own, snapshot.analyzer.analyze(words), np.array(is_phrase))))
    return groups
