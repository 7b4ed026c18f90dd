"""What to search for in place of a word that the index lacks.

A candidate is as likely as its word is common and the slip is easy to make. The likeliest takes the typed
word's place. The others count for much less, so that a rare misspelling in a document never outranks it.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..analysis import COMPOUND, PART, WORD
from ..index.snapshot import Snapshot
from ..scoring.bm25 import smoothed_idf
from .query import Correction, Query, QueryToken
from .vocabulary import Known, completions, known, near_words

MAX_EDITS = 2

_SHORTEST, _LONGEST = 3, 60  # letters of a word that is corrected
_ONE_EDIT_FROM, _TWO_EDITS_FROM = 4, 8  # with fewer letters, an edit makes almost any other word
_MOST_CORRECTED = 16  # words of a query
_MOST_COMPLETIONS = 2000
_MOST_KEPT = 5
_SHORT_TRUST = {4: 0.25, 5: 0.5}  # by length
_LEAST_SHARE = 0.1  # of the likeliest's chance
# Beside one dropped, doubled or swapped letter.
_FURTHER_EDIT, _OTHER_LETTER, _OTHER_START, _COMPLETION = 0.02, 0.3, 0.2, 0.2


class Spelling(NamedTuple):
    word: str
    term: str
    weight: float  # 1 for the likeliest


class Corrected(NamedTuple):
    tokens: list[QueryToken]
    others: dict[str, float]  # the terms of less likely spellings, with their weights
    corrections: list[Correction]


def _slip(typed: str, word: str, edits: int) -> float:
    chance = _FURTHER_EDIT ** max(edits - 1, 0)
    chance *= _OTHER_LETTER if not set(typed) <= set(word) else 1
    return chance * (_OTHER_START if typed[0] != word[0] and typed[:2] != word[1::-1] else 1)


def _ranked(snapshot: Snapshot, chances: dict[str, float]) -> list[Spelling]:
    """One for each term, the likeliest first."""
    best: dict[str, tuple[float, Known]] = {}
    for own in known(snapshot, sorted(chances, key=lambda word: (-chances[word], len(word), word))):
        best.setdefault(own.term, (chances[own.word] * own.df, own))
    ranked = sorted(best.values(), key=lambda entry: -entry[0])
    idf = smoothed_idf(np.array([own.df for _, own in ranked]), snapshot.totals.documents).tolist()
    return [
        Spelling(own.word, own.term, (chance / ranked[0][0]) ** 2 * min(idf[0] / own_idf, 1))
        for (chance, own), own_idf in zip(ranked, idf, strict=True)
    ]


def within(snapshot: Snapshot, typed: str, edits: int) -> list[Spelling]:
    """Every word at most so many edits away, and the word itself."""
    near = near_words(snapshot, typed, edits) | {typed: 0}
    return _ranked(snapshot, {word: _slip(typed, word, distance) for word, distance in near.items()})


def likely(snapshot: Snapshot, typed: str, can_complete: bool = True) -> list[Spelling]:
    """For a word that the index lacks: its few likely spellings and completions."""
    if not _SHORTEST <= len(typed) <= _LONGEST or any(map(str.isdigit, typed)):  # 2023 is no slip for 2024
        return []
    swaps = [typed[:at] + typed[at + 1] + typed[at] + typed[at + 2 :] for at in range(len(typed) - 1)]
    if "" in snapshot.analyzer.stem(swaps):  # a stop word was meant
        return []
    longer = sorted(completions(snapshot, typed), key=len)[:_MOST_COMPLETIONS] if can_complete else []
    chances = dict.fromkeys(longer, _COMPLETION)
    edits = (len(typed) >= _ONE_EDIT_FROM) + (len(typed) >= _TWO_EDITS_FROM)
    for word, distance in near_words(snapshot, typed, edits or 1).items():
        if edits or word in swaps:
            chances[word] = max(_slip(typed, word, distance), chances.get(word, 0))
    return [own for own in _ranked(snapshot, chances)[:_MOST_KEPT] if math.sqrt(own.weight) >= _LEAST_SHARE]


class Speller:
    """For the pieces of one query."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._spellings: dict[str, list[Spelling]] = {}

    def corrected(self, tokens: Sequence[QueryToken]) -> Corrected:
        df = self._snapshot.frequencies([token.term for token in tokens]).df.tolist()
        lacking = [bool(token.term) and not count for token, count in zip(tokens, df, strict=True)]
        found = Corrected(list(tokens), {}, [])
        for place, token in enumerate(tokens):
            if lacking[place] and (own := self._of(token, _has_unknown_part(tokens, lacking, place))):
                found.tokens[place] = token._replace(term=own[0].term, word=own[0].word)
                found.corrections.append(Correction(token.word, tuple(spelling.word for spelling in own)))
                for _, term, weight in own[1:]:
                    found.others[term] = found.others.get(term, 0) + weight
        return found

    def _of(self, token: QueryToken, has_unknown_part: bool) -> list[Spelling]:
        if not has_unknown_part and "_" not in token.word:  # a new combination, such as well-made or getUser
            return []
        if token.word not in self._spellings and len(self._spellings) < _MOST_CORRECTED:
            can_complete = has_unknown_part and token.role != PART
            self._spellings[token.word] = likely(self._snapshot, token.word, can_complete)
        return self._spellings.get(token.word, [])


def _has_unknown_part(tokens: Sequence[QueryToken], lacking: list[bool], place: int) -> bool:
    """A word without parts is its own part."""
    token = tokens[place]
    if token.role == COMPOUND:
        first = token.position - sum(not letter.isalnum() for letter in token.word)
        parts = [n for n in range(max(place - _LONGEST, 0), place) if tokens[n].position >= first]
        return any(lacking[n] for n in parts if tokens[n].role != COMPOUND)
    following = range(place + 1, min(place + _LONGEST, len(tokens)))
    parts = [n for n in following if tokens[n].position == token.position and tokens[n].role == PART]
    return token.role != WORD or not parts or any(lacking[n] for n in parts)


def _trust(typed: str, meant: str) -> float:
    """A short word may well be right, with no document that has it: lease is one edit from leave."""
    return 1 if meant.startswith(typed) or sorted(typed) == sorted(meant) else _SHORT_TRUST.get(len(typed), 1)


def forgiving(query: Query, snapshot: Snapshot) -> Query:
    """A query without conditions, with its unknown words corrected."""
    tokens, others, corrections = Speller(snapshot).corrected(query.tokens)
    if not corrections:
        return query
    weights = query.term_weights()
    for typed, meant in zip(query.tokens, tokens, strict=True):
        if typed.term != meant.term and typed.term in weights:
            weights[meant.term] = weights.get(meant.term, 0) + weights.pop(typed.term) * _trust(
                typed.word, meant.word
            )
    for term, weight in others.items():
        weights[term] = weights.get(term, 0) + weight
    return Query(query.text, tokens, weights, corrections=tuple(dict.fromkeys(corrections)))
