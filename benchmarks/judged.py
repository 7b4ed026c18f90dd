"""The judged collections, and the fit that gives the built-in weights."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from axiomsearch.axioms import DEFAULT_DEPTH, GRADED
from axiomsearch.engine import Hits, Index
from axiomsearch.engine.jit.arrays import F64
from axiomsearch.engine.sources import Sources
from axiomsearch.experiments import Evaluator, Ranker, read_qrels, read_topics
from axiomsearch.experiments.learning.fitting import MEASURE, Judged, Sample, fit
from axiomsearch.experiments.learning.learning import free_axioms

from .common import SHARED

NINE = ("scifact", "nfcorpus", "arguana", "cranfield", "vaswani", "cacm", "med", "squad-dev", "qmsum-long")
LANGUAGES = {"xquad-de": "german", "xquad-ar": "arabic", "xquad-zh": "english"}  # any analyzer splits Chinese
MOST_TOPICS = 1500

FREE = free_axioms()
BUILT_IN = ("ELITE", "EARLY", "PHRASE", "PASSAGE", "CLUSTER", "NEIGHBOUR", "LATENT")
_COLUMNS = np.array([FREE.index(GRADED[name]()) for name in BUILT_IN])
_TOPICS_TO_FIT = 700
_STIFFNESS = 0.001


def spaced(count: int, most: int) -> range:
    """Every row, or every second or third, so that there are at most this many."""
    return range(0, count, -(-count // most))


class Collection:
    def __init__(self, name: str, most_topics: int = MOST_TOPICS) -> None:
        self.name = name
        folder = SHARED / "data" / "collections" / name
        documents = Sources(folder / "corpus.jsonl.gz")
        self.index = Index.create(None, documents, analyzer=LANGUAGES.get(name, "english"))
        topics = read_topics(folder / "queries.jsonl")
        qrels = read_qrels(folder / "qrels" / "test.tsv")
        ids = [list(qrels)[row] for row in spaced(len(qrels), most_topics)]
        self.topics = {id: topics[id] for id in ids}
        self.qrels = {id: qrels[id] for id in ids}
        self.drop_self = name == "arguana"  # its queries are documents of its corpus

    def run(self, scorer: str = "bm25", feedback: str | None = None) -> dict[str, Hits]:
        ranker = Ranker(scorer, feedback=feedback, drop_self=self.drop_self)
        return dict(ranker.run(self.index, self.topics, DEFAULT_DEPTH))

    def ndcg(self, rankings: Mapping[str, Hits] | Sequence[Hits]) -> F64:
        """For each topic that is ranked."""
        named = rankings if isinstance(rankings, Mapping) else dict(zip(self.topics, rankings, strict=True))
        return Evaluator({id: self.qrels[id] for id in named}, MEASURE)(named)[MEASURE]

    @cached_property
    def bm25(self) -> dict[str, Hits]:
        return self.run()

    @cached_property
    def judged(self) -> Judged:
        return Judged.of(Sample.of(list(self.bm25.values()), FREE), list(self.qrels.values()))


def built_in_weights(collections: Iterable[Collection]) -> F64:
    """One for each of `FREE`, and 0 for those that are not `BUILT_IN`."""
    parts = [c.judged.part(np.array(spaced(len(c.topics), _TOPICS_TO_FIT)), _COLUMNS) for c in collections]
    weights = np.zeros(len(FREE))
    weights[_COLUMNS] = fit(parts, np.zeros(len(_COLUMNS)), _STIFFNESS, cautious=True)
    return weights
