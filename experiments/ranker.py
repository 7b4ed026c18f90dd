"""A whole way of ranking: a scorer, and perhaps axioms after it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from axiomsearch.engine import Hits

if TYPE_CHECKING:
    from axiomsearch.axioms import Axiom
    from axiomsearch.engine import Index, Scorer

_HITS_IN_A_BATCH = 500_000  # bounds the memory that a run takes
_TOPICS_IN_A_BATCH = 2000


@dataclass(frozen=True)
class Ranker:
    scorer: "Scorer | str | None" = None
    depth: int = 0  # how many hits are re-ranked
    axioms: "Axiom | None" = None  # None: the built-in ones

    def reorder(self, hits: Hits) -> Hits:
        if not self.depth:
            return hits
        from axiomsearch.axioms import rerank  # a plain search does not pay for this import

        return rerank(hits, self.axioms, depth=self.depth)

    def candidates(self, k: int) -> int:
        """How many hits the scorer must supply for a final list of k."""
        return max(k, self.depth)

    def run(
        self, index: "Index", topics: Mapping[str, str], k: int = 1000, threads: int = 1
    ) -> Iterator[tuple[str, Hits]]:
        """Each topic's id and its best k hits. Topics are searched a batch at a time."""
        ids, fetched = list(topics), self.candidates(k)
        size = min(_TOPICS_IN_A_BATCH, 1 + _HITS_IN_A_BATCH // max(fetched, 1))
        for start in range(0, len(ids), size):
            batch = ids[start : start + size]
            queries = [topics[id] for id in batch]
            found = index.search_many(queries, k=fetched, scorer=self.scorer, threads=threads)
            for id, hits in zip(batch, found, strict=True):
                yield id, self.reorder(hits)[:k]
