"""The index's own words: those with a prefix, and those near a misspelling."""

from ..errors import UsageError
from ..index.snapshot import Snapshot

_LONGEST_CORRECTED = 40
_CANDIDATES = 200


def _live_terms(snapshot: Snapshot, words: list[str]) -> dict[str, tuple[str, int]]:
    """For each word that a live document can match: its term, and that term's df."""
    terms = snapshot.analyzer.stem(words)
    df = snapshot.frequencies(terms).df.tolist()
    return {word: (term, count) for word, term, count in zip(words, terms, df, strict=True) if count}


def terms_with_prefix(snapshot: Snapshot, prefix: str, most: int) -> list[str]:
    """The terms of the words that start so. Words, since `runn` starts no stem of `running`."""
    words = {word for part in snapshot.parts for word in part.words_starting_with(prefix)}
    if len(words) > most:
        raise UsageError(f"too many words start with {prefix!r:.40}; give longer prefixes, or fewer")
    return sorted({term for term, _ in _live_terms(snapshot, list(words)).values()})


def nearest_words(snapshot: Snapshot, words: list[str]) -> dict[str, str]:
    """For each word that has one, the commonest of the index's words that are fewest edits away."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    known = [word for part in snapshot.parts for word in part.words_starting_with("")]
    found = {}
    for word in (word for word in words if 3 <= len(word) <= _LONGEST_CORRECTED):
        edits = 1 if len(word) < 6 else 2  # two edits turn a short word into any other
        near = process.extract(word, known, scorer=OSA.distance, score_cutoff=edits, limit=_CANDIDATES)
        live = _live_terms(snapshot, [candidate for candidate, _, _ in near])
        ranked = [(distance, -live[other][1], other) for other, distance, _ in near if other in live]
        if ranked:
            found[word] = min(ranked)[2]
    return found
