"""A whole way of ranking: a scorer, perhaps with feedback, and perhaps axioms after it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from copy import copy, deepcopy
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from axiomsearch.engine import Hits, Searchable
from axiomsearch.engine.errors import UsageError
from axiomsearch.engine.parameters import check_count
from axiomsearch.engine.scoring import as_scorer

if TYPE_CHECKING:
    from axiomsearch.axioms import Axiom
    from axiomsearch.engine import Scorer
    from axiomsearch.engine.query.filters import Where
    from axiomsearch.engine.search.feedback import Feedback

    from .own_documents import Judged

_HITS_IN_A_BATCH = 500_000  # bounds the memory that a run takes
_TOPICS_IN_A_BATCH = 2000
_DEEPER = 4  # how many times more hits are fetched when too few of them count


class _NotGiven(int):
    """A default of 0, which a 0 that was given can be told from."""


_NO_DEPTH = _NotGiven()


@dataclass(frozen=True)
class Ranker:
    scorer: "Scorer | str | None" = None
    depth: int = _NO_DEPTH  # how many hits are re-ranked; by default 100 if there are axioms, else none
    axioms: "Axiom | str | None" = None  # None: the built-in ones
    feedback: "Feedback | str | None" = None
    # Drop the hit whose id is the topic's. By default, only if it has the topic's text and is not judged.
    drop_self: bool | None = None
    axioms_name: str | None = None  # shown in place of the axioms, such as the file that they came from
    where: "Where | None" = None
    syntax: bool = False
    by_document: bool = False  # a run lists each document once, in the place of its best passage
    fuzzy: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "where", deepcopy(self.where))
        if self.axioms_name is not None and self.axioms is None:
            raise UsageError("axioms_name needs axioms")
        if check_count("depth", self.depth, 0) or self.axioms is not None:
            from axiomsearch.axioms import DEFAULT_DEPTH, MAX_DEPTH, parse_axioms

            if isinstance(self.depth, _NotGiven):
                object.__setattr__(self, "depth", DEFAULT_DEPTH)
            if self.depth:
                check_count("depth", self.depth, 1, MAX_DEPTH)
            if isinstance(self.axioms, str):
                object.__setattr__(self, "axioms", parse_axioms(self.axioms))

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
            fuzzy=self.fuzzy,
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
        self,
        index: Searchable,
        topics: Mapping[str, str],
        k: int = 1000,
        threads: int = 1,
        *,
        qrels: "Judged | None" = None,
    ) -> Iterator[tuple[str, Hits]]:
        """Each topic's id and its best k hits. Topics are searched a batch at a time.

        With `qrels`, the hits are documents or passages, whichever are judged.
        """
        from .files.given import aligned, as_qrels, as_topics

        topics = as_topics(topics)
        qrels = None if qrels is None else aligned(as_qrels(qrels), topics)
        check_count("k", k, 0)
        if isinstance(index, Spread):
            return index.spread(self, topics, k, threads, qrels)
        # A copy stays at one commit, however long the caller takes.
        return self._batches(copy(index), topics, k, threads, qrels)

    def _batches(
        self, index: Searchable, topics: dict[str, str], k: int, threads: int, qrels: "Judged | None"
    ) -> Iterator[tuple[str, Hits]]:
        from .own_documents import own_documents, without_own
        from .passages import by_document

        ids = list(topics)
        wanted = self.candidates(k)
        size = min(_TOPICS_IN_A_BATCH, 1 + _HITS_IN_A_BATCH // max(wanted, 1))
        for start in range(0, len(ids), size):
            batch = {id: topics[id] for id in ids[start : start + size]}
            own = own_documents(index.statistics, batch, qrels, self.drop_self)
            first = wanted + max(map(len, own.values()), default=0)
            for id, hits in zip(batch, self._search(index, batch.values(), first, threads), strict=True):
                fetched = first
                while True:
                    ranked = self.reorder(without_own(hits, own.get(id)))
                    if qrels is not None or self.by_document:
                        ranked = by_document(ranked, (qrels or {}).get(id, ()))
                    if len(ranked) >= k or len(hits) < fetched:
                        break
                    fetched *= _DEEPER
                    (hits,) = self._search(index, [batch[id]], fetched, 1)
                yield id, ranked[:k] if len(ranked) > k else ranked

    def _search(self, index: Searchable, queries: Iterable[str], k: int, threads: int) -> list[Hits]:
        return index.search_many(
            list(queries),
            k,
            self.scorer,
            threads=threads,
            where=self.where,
            syntax=self.syntax,
            fuzzy=self.fuzzy,
            feedback=self.feedback,
        )


class Spread(Searchable, ABC):
    """A collection that has its topics ranked elsewhere."""

    @abstractmethod
    def spread(
        self, ranker: Ranker, topics: Mapping[str, str], k: int, threads: int, qrels: "Judged | None"
    ) -> Iterator[tuple[str, Hits]]:
        """What `ranker.run` would yield."""


def as_ranker(ranker: "Ranker | Scorer | str | None", drop_self: bool | None = None) -> Ranker:
    """A `drop_self` that is given holds for the ranker, which must not say otherwise."""
    ranker = ranker if isinstance(ranker, Ranker) else Ranker(ranker)
    if drop_self is None:
        return ranker
    if ranker.drop_self not in (None, drop_self):
        raise UsageError(f"drop_self is {drop_self}, but {ranker.drop_self} in a ranker")
    return replace(ranker, drop_self=drop_self)
