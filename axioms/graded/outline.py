"""A graded axiom for files: people ask for one by its name, a heading or a name that it defines."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from axiomsearch.engine.analysis import COMPOUND, PART, WORD, Scanned
from axiomsearch.engine.documents import FILE_FIELDS, Document, field_text
from axiomsearch.engine.jit.arrays import I64, owners
from axiomsearch.engine.results.locations import file_of, outline
from axiomsearch.engine.results.stretches import line_at

from ..features.features import Features
from ..grades import GradedRule
from ..pairs import Values

_NAME, _FOLDERS, _HEADINGS, _DEFINITIONS = FILE_FIELDS
_MOST_WORDS = 16  # a longer query is no name
_OTHER_FORM = 0.8  # for the same terms in other words
_WITHIN = 0.5  # for a part of a name, times the square of its share
_INNER = 0.85  # a heading or a definition, beside the file's own name
_NESTED = 0.7  # a method, which often has the name of the function that it wraps
_ONE_WORD = 0.4  # many files have a heading such as "Examples"


class _Words(NamedTuple):
    letters: str  # the same for `TriMesh`, `tri_mesh` and `tri mesh`
    terms: list[str]  # of the smallest pieces; stop words stand for themselves

    @classmethod
    def of(cls, scanned: Scanned) -> "_Words":
        tokens = list(zip(*scanned, [*scanned.roles[1:], WORD], strict=False))
        pieces = [
            term or word
            for term, word, role, then in tokens
            if role != COMPOUND and (role, then) != (WORD, PART)
        ]
        return cls("".join(word for _, word, role, _ in tokens if role == WORD), pieces)

    def likeness(self, name: "_Words") -> float:
        if self.letters == name.letters:
            return 1
        if not set(self.terms) <= set(name.terms):
            return 0
        return (
            _OTHER_FORM
            if self.terms == name.terms
            else _WITHIN * min(len(self.terms) / len(name.terms), 1) ** 2
        )


class NAMED(GradedRule):
    """Prefer the file that the query names: by its own name, a heading or a name that it defines."""

    label = "name, heading or definition is the query"

    def value(self, features: Features) -> Values:
        grades = np.zeros(features.size)
        statistics, tokens = features.hits.statistics, features.hits.query.tokens
        words = [token for token in tokens if token.role == WORD]
        terms = {token.term for token in words if token.term}
        if _NAME not in statistics.fields or not terms or len(words) > _MOST_WORDS:
            return grades
        rows = _candidates(features, sorted(terms), len(words))
        roles = bytes(token.role for token in tokens)
        asked = _Words.of(Scanned([token.term for token in tokens], [token.word for token in tokens], roles))
        starts = [own.word[: max(len(own.term) - 2, 1)] for own in words]  # a stemmer may change the end
        for row, document in zip(rows.tolist(), statistics.documents(features.hits.docs[rows]), strict=True):
            for name, worth in _names(document, starts, len(asked.terms) == 1):
                grades[row] = max(
                    grades[row], worth * asked.likeness(_Words.of(statistics.analyzer.scan_one(name)))
                )
        return grades


def _candidates(features: Features, terms: list[str], width: int) -> I64:
    """Stored text is slow to read, so only of hits whose file fields hold the terms together."""
    fields = features.hits.statistics.fields
    counts, starts, positions = features.occurrences
    hits, columns = np.divmod(owners(starts), counts.shape[1])
    ends = features.field_sizes.ends
    first = min(number for number, name in enumerate(fields) if name in FILE_FIELDS)
    late = np.flatnonzero(positions >= ends[hits, first - 1] * bool(first))
    hits, columns, positions = hits[late], columns[late], positions[late]
    field = (positions[:, None] >= ends[hits]).sum(axis=1)
    in_path = np.array([name in (_NAME, _FOLDERS) for name in fields])[field]
    places = hits << 32 | np.where(in_path, 1 << 31, positions)  # the whole path is one place
    each = [np.sort(places[columns == features.terms.index(term)]) for term in terms]
    found = min(each, key=len)
    for others in each:
        found = found[others.searchsorted(found - width) < others.searchsorted(found + width, "right")]
    rows: I64 = np.unique(found >> 32)
    return rows


def _names(document: Document, starts: list[str], is_one_word: bool) -> Iterator[tuple[str, float]]:
    """What a file may be asked for by, and how much each counts."""
    name = field_text(document, _NAME)
    folder = field_text(document, _FOLDERS).rpartition("\n")[2]
    for own in dict.fromkeys([name, name.rpartition(".")[0] or name]):
        yield own, 1
        yield f"{folder} {own}", 1
    for own in dict.fromkeys(field_text(document, _HEADINGS).split("\n")):
        if _may_match(own, starts):
            yield own.lstrip("0123456789. ") or own, _ONE_WORD if is_one_word else _INNER
    for own in dict.fromkeys(field_text(document, _DEFINITIONS).split("\n")):
        if _may_match(own, starts):
            yield own, _NESTED if _is_nested(document, own) else _INNER


def _may_match(name: str, starts: list[str]) -> bool:
    lowered = name.lower()
    return not name.isascii() or all(start in lowered for start in starts)


def _is_nested(document: Document, name: str) -> bool:
    """Whether each definition of the name stands on an indented line."""
    text = field_text(document, "text")
    lines = [line_at(text, at)[0] for at, own in outline(file_of(document), "definition") if own == name]
    return bool(lines) and all(text.startswith((" ", "\t"), line) for line in lines)
