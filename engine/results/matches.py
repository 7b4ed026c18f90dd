"""Where a query's terms and phrases stand in the texts of some documents, in characters."""

from collections import Counter
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from ..analysis import WORD, Analysis
from ..analysis.analyzer import Scan
from ..jit.arrays import I64, joined, owners, ranges
from ..query.conditions import Phrase
from ..query.query import Query
from ..statistics import Statistics


class TextMatches(NamedTuple):
    """Text by text, and then by where they start."""

    cuts: I64  # those of text t are cuts[t] .. cuts[t + 1]
    starts: I64
    ends: I64
    terms: I64  # numbers from 0. A phrase has several, so that it counts for more than its words apart.


class _Found(NamedTuple):
    texts: I64
    firsts: I64  # tokens
    lasts: I64
    terms: I64


def find_matches(statistics: Statistics, docs: I64, texts: list[str], query: Query) -> TextMatches:
    """`texts` are each document's fields in turn."""
    terms = list(query.term_weights())
    phrases = [phrase for phrase in dict.fromkeys(query.phrases) if _is_one_stretch(phrase)]
    if phrases:
        analysis = statistics.analyzer.analyze(texts)
        scan = analysis.scan
        found = _with_phrases(
            _find_terms(statistics, docs, scan, terms), analysis, phrases, query, statistics
        )
    else:
        scan = statistics.analyzer.scan([text.encode(errors="replace") for text in texts])
        found = _find_terms(statistics, docs, scan, terms)
    starts, ends = scan.characters(found.texts, found.firsts)
    if phrases:
        ends = scan.characters(found.texts, found.lasts)[1]
    order = np.lexsort((starts, found.texts))
    cuts = found.texts[order].searchsorted(np.arange(len(texts) + 1))
    return TextMatches(cuts, starts[order], ends[order], found.terms[order])


def _is_one_stretch(phrase: Phrase) -> bool:
    return not phrase.slop and (len(phrase.terms) > 1 or bool(phrase.stop_words))


def _find_terms(statistics: Statistics, docs: I64, scan: Scan, terms: list[str]) -> _Found:
    """The index knows at which positions the terms stand, so the texts need no stemming."""
    found = statistics.occurrences(docs, terms)
    field_ends = statistics.field_sizes(docs).ends
    rows, columns = np.divmod(owners(found.starts), max(len(terms), 1))
    # Count positions on from one document to the next, so that one search finds every match's text.
    before = np.append(0, np.diff(field_ends, prepend=0).cumsum())
    places = before[rows * len(statistics.fields)] + found.positions
    texts = before.searchsorted(places, "right") - 1
    tokens, counts = scan.words_at(texts, places - before[texts])
    if len(shared := np.flatnonzero(counts > 1)):  # which of the tokens at this position is it?
        candidates = ranges(tokens[shared], counts[shared])
        matches = shared.repeat(counts[shared])
        forms = scan.spans.take(candidates).joined().decode().split("\0")[:-1]
        distinct = list(dict.fromkeys(forms))
        term_of = dict(
            zip(distinct, statistics.analyzer.stem(statistics.analyzer.normalize(distinct)), strict=True)
        )
        is_it = [
            term_of[form] == terms[own] for form, own in zip(forms, columns[matches].tolist(), strict=True)
        ]
        tokens[matches[is_it]] = candidates[is_it]
    return _Found(texts, tokens, tokens, columns)


def _with_phrases(
    loose: _Found, analysis: Analysis, phrases: list[Phrase], query: Query, statistics: Statistics
) -> _Found:
    """A document that holds a phrase shows it, and not its words elsewhere, unless they are asked for too."""
    terms = list(query.term_weights())
    fields = len(statistics.fields)
    alone = Counter(token.term for token in query.tokens if token.role == WORD)
    alone.subtract(term for phrase in phrases for term in phrase.terms)
    is_kept = np.ones(len(loose.texts), np.bool_)
    pieces = []
    numbers = count(len(terms))
    for phrase in phrases:
        texts, firsts, lasts = _find_phrase(analysis, phrase)
        if phrase.field in statistics.fields:
            inside = texts % fields == statistics.fields.index(phrase.field)
            texts, firsts, lasts = texts[inside], firsts[inside], lasts[inside]
        only_here = [terms.index(term) for term in phrase.terms if term in terms and alone[term] <= 0]
        is_kept &= ~(np.isin(loose.terms, only_here) & np.isin(loose.texts // fields, texts // fields))
        for number in islice(numbers, len(phrase.terms) + 1):
            pieces.append(_Found(texts, firsts, lasts, np.full(len(texts), number)))
    pieces.append(_Found(*(column[is_kept] for column in loose)))
    return _Found(*(joined(list(column), np.int64) for column in zip(*pieces, strict=True)))


def _find_phrase(analysis: Analysis, phrase: Phrase) -> tuple[I64, I64, I64]:
    """The text, the first token and the last of each place where it stands."""
    texts = owners(analysis.firsts)
    words = np.flatnonzero(analysis.scan.roles == WORD)
    places = np.cumsum(analysis.scan.roles == WORD) - 1  # for each token, its word's place in `words`
    wanted = [
        (np.array(analysis.terms, object) == term, at)
        for term, at in zip(phrase.terms, phrase.offsets, strict=True)
    ]
    wanted += [(np.array(analysis.words, object) == word, at) for word, at in phrase.stop_words]
    starts = np.arange(max(len(words) - len(wanted) + 1, 0))
    for is_form, offset in wanted:
        starts = np.intersect1d(starts, places[is_form[analysis.forms]] - offset)
    firsts, lasts = words[starts], words[starts + len(wanted) - 1]
    in_one_text = texts[firsts] == texts[lasts]
    return texts[firsts[in_one_text]], firsts[in_one_text], lasts[in_one_text]
