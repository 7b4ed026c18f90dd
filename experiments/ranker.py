"""A whole way of ranking: a scorer, perhaps with feedback, and perhaps axioms after it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from axiomsearch.engine import Hits, Searchable
from axiomsearch.engine.scoring import as_scorer

if TYPE_CHECKING:
    from axiomsearch.axioms import Axiom
    from axiomsearch.engine import Scorer
    from axiomsearch.engine.feedback import Feedback
    from axiomsearch.engine.filters import Where

_HITS_IN_A_BATCH = 500_000  # bounds the memory that a run takes
_TOPICS_IN_A_BATCH = 2000


@dataclass(frozen=True)
class Ranker:
    scorer: "Scorer | str | None" = None
    depth: int = 0  # how many hits are re-ranked
    axioms: "Axiom | None" = None  # None: the built-in ones
    feedback: "Feedback | str | None" = None
    drop_self: bool = False  # drop the hit whose id is the topic's, where queries are documents
    axioms_name: str | None = None  # shown in place of the axioms, such as the file that they came from
    where: "Where | None" = None
    syntax: bool = False

    def scorer_for(self, index: Searchable) -> "Scorer":
        return index.default_scorer if self.scorer is None else as_scorer(self.scorer)

    def name(self, index: Searchable) -> str:
        """Such as `bm25 + rm3 + rerank`. A spec stays as it was typed."""
        stages = [index.default_scorer if self.scorer is None else self.scorer, self.feedback]
        names = [str(stage) for stage in stages if stage is not None]
        if self.depth:
            from axiomsearch.axioms import DEFAULT_DEPTH

            details = [] if self.axioms is None else [self.axioms_name or str(self.axioms)]
            details += [] if self.depth == DEFAULT_DEPTH else [f"depth={self.depth}"]
            names.append(f"rerank({', '.join(details)})" if details else "rerank")
        return " + ".join(names)

    def first_stage(
        self,
        index: Searchable,
        query: str,
        k: int,
        algorithm: str = "auto",
        relevant: Iterable[str] | None = None,
    ) -> Hits:
        """The hits that `reorder` needs for a final list of k."""
        fetched = self.candidates(k)
        return index.search(
            query,
            fetched,
            self.scorer,
            algorithm,
            where=self.where,
            syntax=self.syntax,
            feedback=self.feedback,
            relevant=relevant,
        )

    def reorder(self, hits: Hits) -> Hits:
        if not self.depth:
            return hits
        from axiomsearch.axioms import rerank  # a plain search does not pay for this import

        return rerank(hits, self.axioms, depth=self.depth)

    def candidates(self, k: int) -> int:
        """How many hits the scorer must supply for a final list of k."""
        return max(k, self.depth)

    def run(
        self, index: Searchable, topics: Mapping[str, str], k: int = 1000, threads: int = 1
    ) -> Iterator[tuple[str, Hits]]:
        """Each topic's id and its best k hits. Topics are searched a batch at a time."""
        if isinstance(index, Spread):
            yield from index.spread(self, topics, k, threads)
            return
        ids, fetched = list(topics), self.candidates(k) + self.drop_self
        size = min(_TOPICS_IN_A_BATCH, 1 + _HITS_IN_A_BATCH // max(fetched, 1))
        for start in range(0, len(ids), size):
            batch = ids[start : start + size]
            queries = [topics[id] for id in batch]
            found = index.search_many(
                queries,
                fetched,
                self.scorer,
                threads=threads,
                where=self.where,
                syntax=self.syntax,
                feedback=self.feedback,
            )
            for id, hits in zip(batch, found, strict=True):
                ranked = self.reorder(hits.without(id) if self.drop_self else hits)
                yield id, ranked[:k] if len(ranked) > k else ranked


class Spread(Searchable, ABC):
    """A collection that has its topics ranked elsewhere."""

    @abstractmethod
    def spread(
        self, ranker: Ranker, topics: Mapping[str, str], k: int, threads: int
    ) -> Iterator[tuple[str, Hits]]:
        """What `ranker.run` would yield."""


def as_ranker(ranker: "Ranker | Scorer | str | None") -> Ranker:
    return ranker if isinstance(ranker, Ranker) else Ranker(ranker)
