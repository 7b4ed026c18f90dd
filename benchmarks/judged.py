"""The judged collections."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from axiomsearch.axioms import DEFAULT_DEPTH, GradedRule
from axiomsearch.engine import Hits, Index
from axiomsearch.engine.jit.arrays import F64
from axiomsearch.engine.sources import Sources
from axiomsearch.experiments import Evaluator, Ranker, read_qrels, read_topics
from axiomsearch.experiments.learning.fitting import MEASURE, Judged, Sample

from .common import SHARED

NINE = ("scifact", "nfcorpus", "arguana", "cranfield", "vaswani", "cacm", "med", "squad-dev", "qmsum-long")
ENGLISH = (
    *NINE,
    *("argquality20", "bug-duplicates", "codebase-chunks", "cosqa"),
    *("covid-qa", "dbpedia-names", "or-sharc", "tat-qa"),
)
LANGUAGES = {"xquad-de": "german", "xquad-ar": "arabic", "xquad-zh": "english"}  # any analyzer splits Chinese
MOST_TOPICS = 1500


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

    def run(
        self, scorer: str = "bm25", feedback: str | None = None, topics: Mapping[str, str] | None = None
    ) -> dict[str, Hits]:
        ranker = Ranker(scorer, feedback=feedback, drop_self=self.drop_self)
        return dict(ranker.run(self.index, topics or self.topics, DEFAULT_DEPTH))

    def ndcg(self, rankings: Mapping[str, Hits] | Sequence[Hits]) -> F64:
        """For each topic that is ranked."""
        named = rankings if isinstance(rankings, Mapping) else dict(zip(self.topics, rankings, strict=True))
        return Evaluator({id: self.qrels[id] for id in named}, MEASURE)(named)[MEASURE]

    def some(self, most: int) -> dict[str, str]:
        pairs = list(self.topics.items())
        return dict(pairs[row] for row in spaced(len(pairs), most))

    def judged(self, topics: Mapping[str, str], axioms: Sequence[GradedRule]) -> Judged:
        rankings = self.run(topics=topics)
        return Judged.of(Sample.of(list(rankings.values()), axioms), [self.qrels[id] for id in rankings])

    @cached_property
    def bm25(self) -> dict[str, Hits]:
        return self.run()
