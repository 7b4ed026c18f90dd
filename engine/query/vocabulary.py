"""The index's own words: those with a prefix, and those near a spelling."""

from typing import NamedTuple

from ..analysis.normalize import is_compound
from ..errors import UsageError
from ..index.snapshot import Snapshot

_MOST_NEAR = 500


class Known(NamedTuple):
    word: str
    term: str
    df: int


def known(snapshot: Snapshot, words: list[str]) -> list[Known]:
    """Those that a live document can match."""
    terms = snapshot.analyzer.stem(words)
    df = snapshot.frequencies(terms).df.tolist()
    return [Known(*own) for own in zip(words, terms, df, strict=True) if own[2]]


def completions(snapshot: Snapshot, prefix: str) -> list[str]:
    """The words that start so. Words, since `runn` starts no stem of `running`.

    A compound counts only for a prefix that is one, as its first part stands for it otherwise.
    """
    words = {word for part in snapshot.parts for word in part.words_starting_with(prefix)}
    return sorted(words if is_compound(prefix) else (word for word in words if not is_compound(word)))


def terms_with_prefix(snapshot: Snapshot, prefix: str, most: int) -> list[str]:
    words = completions(snapshot, prefix)
    if len(words) > most:
        raise UsageError(f"too many words start with {prefix!r:.40}; give longer prefixes, or fewer")
    return sorted({own.term for own in known(snapshot, words)})


def near_words(snapshot: Snapshot, word: str, edits: int) -> dict[str, int]:
    """Each with its distance. An edit adds, drops or changes a letter, or swaps two neighbours."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    found: dict[str, int] = {}
    for part in snapshot.parts:
        for length in range(len(word) - edits, len(word) + edits + 1):
            others = part.words_by_length.get(length, ())
            near = process.extract(word, others, scorer=OSA.distance, score_cutoff=edits, limit=None)
            found |= {other: int(distance) for other, distance, _ in near}
    return dict(sorted(found.items(), key=lambda item: (item[1], item[0]))[:_MOST_NEAR])
