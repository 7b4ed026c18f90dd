"""Which hits `search` shows. A file counts once, however many of its passages match."""

from collections import Counter
from collections.abc import Callable, Hashable

from axiomsearch.engine import Hit, Hits
from axiomsearch.engine.documents import field_value, parent_id
from axiomsearch.engine.results.locations import RECORD_TYPES, file_of
from axiomsearch.experiments import Ranker

_PASSAGES_OF_A_FILE = 3
_DEEPER = 4  # how many times more hits are fetched when they are of too few files


def best_files(search: Callable[[int], Hits], ranker: Ranker, k: int) -> tuple[Hits, Hits, list[int]]:
    """The hits of the first stage, their final order, and the ranks in it that show the best k files."""
    wanted = k
    while True:
        found = search(wanted)
        ranked = ranker.reorder(found)
        seen = Counter[Hashable]()
        ranks: list[int] = []
        has_passages = False
        for rank, hit in enumerate(ranked, 1):
            whole = _whole(hit)
            if len(seen) == k and whole not in seen:
                return found, ranked, ranks
            has_passages |= whole != hit.id
            seen[whole] += 1
            if seen[whole] <= _PASSAGES_OF_A_FILE:
                ranks.append(rank)
        if not has_passages or len(found) < ranker.candidates(wanted):
            return found, ranked, ranks
        wanted = len(found) * _DEEPER


def _whole(hit: Hit) -> Hashable:
    """What a passage was cut from. Records and mails are documents, though they share a file."""
    if "#" not in hit.id and not hit.id.startswith("auto:"):
        return hit.id
    document = hit.document
    parent = parent_id(hit.id, document)
    if parent and file_of(document).get("type") in (*RECORD_TYPES, "mbox"):
        record = field_value(document, "parent.id")
        return (parent, record) if isinstance(record, str) else hit.id
    return parent or hit.id
