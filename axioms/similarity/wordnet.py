"""Wu-Palmer similarity of first WordNet synsets, as NLTK computes it. See scripts/build_wordnet.py."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from axiomsearch.engine.jit import kernel, step
from axiomsearch.engine.jit.arrays import F64, I32, I64, U8, offsets

_TABLE = Path(__file__).with_name("wordnet.npz")
_UNKNOWN = -1

# WordNet's regular inflections as ending:replacement. Parts of speech and rules are tried in this order.
_ENDINGS = {
    "noun": "s: ses:s ves:f xes:x zes:z ches:ch shes:sh men:man ies:y",
    "verb": "s: ies:y es:e es: ed:e ed: ing:e ing:",
    "adj": "er: est: er:e est:e",
    "adv": "",
}


class _Lexicon(NamedTuple):
    """The words of one part of speech."""

    synsets: dict[str, int]  # the first of each lemma
    irregular: dict[str, list[str]]
    rules: list[list[str]]


class Hierarchy(NamedTuple):
    """Each synset's ancestors, with itself and an artificial root, in the order that NLTK prefers them."""

    starts: I64  # synset s: ancestors[starts[s] : starts[s + 1]]
    ancestors: I32
    distances: U8  # to each of them
    min_depths: U8
    max_depths: U8


@dataclass(frozen=True)
class WordNet:
    """English words by WordNet 3.0."""

    def between(self, words: Sequence[str], others: Sequence[str]) -> F64:
        there, back = self.directed(words, others)
        return (there + back) / 2

    def directed(self, words: Sequence[str], others: Sequence[str]) -> tuple[F64, F64]:
        """NLTK's score from each word to each other one, and the score back, which now and then differs."""
        tree = _hierarchy()
        there, back = np.zeros((2, len(words), len(others)))
        marks = np.zeros(len(tree.min_depths), np.uint8)
        _wu_palmer(tree, _synsets(words), _synsets(others), marks, there.ravel(), back.ravel())
        return there, back


@cache
def _hierarchy() -> Hierarchy:
    with np.load(_TABLE) as table:
        return Hierarchy(offsets(table["sizes"]), *(table[name] for name in Hierarchy._fields[1:]))


@cache
def _lexicons() -> list[_Lexicon]:
    lexicons = []
    with np.load(_TABLE) as table:
        for part, endings in _ENDINGS.items():
            lemmas = table[f"{part}_lemmas"].tobytes().decode().split("\n")
            synsets = dict(zip(lemmas, table[f"{part}_steps"].cumsum().tolist(), strict=True))
            rows = map(str.split, table[f"{part}_irregular"].tobytes().decode().split("\n"))
            rules = [rule.split(":") for rule in endings.split()]
            lexicons.append(_Lexicon(synsets, {row[0]: row[1:] for row in rows}, rules))
    return lexicons


def _synsets(words: Sequence[str]) -> I64:
    return np.fromiter(map(_first_synset, words), np.int64, len(words))


@lru_cache(maxsize=1 << 17)
def _first_synset(word: str) -> int:
    word = word.lower()
    for synsets, irregular, rules in _lexicons():
        if word in synsets:
            return synsets[word]
        regular = (word.removesuffix(old) + new for old, new in rules if word.endswith(old))
        for lemma in irregular.get(word, regular):
            if lemma in synsets:
                return synsets[lemma]
    return _UNKNOWN


@kernel(cost=lambda there: 3 * len(there))
def _wu_palmer(tree: Hierarchy, rows: I64, columns: I64, marks: U8, there: F64, back: F64) -> None:
    """`marks` holds one more than the distance to each ancestor of the column's synset, and else 0.

    Rows are few, so in the inner loop their ancestors stay in the processor's cache.
    """
    for column in range(len(columns)):
        synset = columns[column]
        if synset < 0:
            continue
        for at in range(tree.starts[synset], tree.starts[synset + 1]):
            marks[tree.ancestors[at]] = tree.distances[at] + 1
        for row in range(len(rows)):
            if rows[row] >= 0:
                cell = row * len(columns) + column
                back[cell], there[cell] = _both_ways(tree, marks, synset, rows[row])
        for at in range(tree.starts[synset], tree.starts[synset + 1]):
            marks[tree.ancestors[at]] = 0


@step
def _both_ways(tree: Hierarchy, marks: U8, marked: int, other: int) -> tuple[float, float]:
    """Among equally deep common ancestors, NLTK takes the synset that it starts from."""
    first = tree.starts[other]
    while marks[tree.ancestors[first]] == 0:  # ends at the root, if not before
        first += 1
    there = back = first
    for at in range(first + 1, tree.starts[other + 1]):
        ancestor = tree.ancestors[at]
        if tree.min_depths[ancestor] != tree.min_depths[tree.ancestors[first]]:
            break
        if ancestor == marked:
            there = at
        if ancestor == other and marks[ancestor] > 0:
            back = at
    return _score(tree, marks, there), _score(tree, marks, back)


@step
def _score(tree: Hierarchy, marks: U8, at: int) -> float:
    ancestor = tree.ancestors[at]
    depth = 2 * (tree.max_depths[ancestor] + 1)
    return float(depth / (depth + marks[ancestor] - 1 + tree.distances[at]))
