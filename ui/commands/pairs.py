"""What `analyze` and `mistakes` share: the options that choose the pairs of hits to compare."""

from pathlib import Path
from typing import Any

import click

from axiomsearch.axioms import MAX_DEPTH
from axiomsearch.engine import Hits, open_collection
from axiomsearch.experiments import Ranker, read_qrels, read_topics
from axiomsearch.experiments.agreement import ANALYSIS_DEPTH
from axiomsearch.experiments.files.given import aligned

from . import rankings
from .options import judging_options, needs, together

pair_options = together(
    rankings.scorer_option,
    rankings.run_option,
    rankings.axiom_option,
    click.option(
        "--depth",
        metavar="N",
        type=click.IntRange(2, MAX_DEPTH),
        default=ANALYSIS_DEPTH,
        help="Compare this many hits of each topic.",
    ),
    click.option("--judged-only", is_flag=True, help="Do not count unjudged documents as not relevant."),
    rankings.skip_option,
    judging_options,
)


class RankedTopics:
    """The hits of each topic, and how to compare them, from a command's arguments and `pair_options`."""

    def __init__(
        self,
        index_path: Path,
        topics_path: Path,
        qrels_path: Path | None,
        scorer: str | None,
        run_path: Path | None,
        axioms: tuple[str, ...],
        depth: int,
        judged_only: bool,
        skip_missing: bool,
        drop_self: bool | None,
        numbering: str | None,
        grades: str | None,
    ) -> None:
        needs("QRELS", qrels_path, "--judged-only", "--grades")
        rankings.require_one_source(scorer, run_path)
        self.index = open_collection(index_path)
        self.topics = read_topics(topics_path, numbering)
        self.qrels = read_qrels(qrels_path, grades) if qrels_path else None
        # The arguments that `analyze` and `find_mistakes` have in common.
        self.settings: dict[str, Any] = {
            "qrels": self.qrels,
            "axioms": axioms or None,
            "depth": depth,
            "judged_only": judged_only,
            "drop_self": drop_self,
        }
        rankings.report_own_documents(self.index, self.topics, self.qrels, drop_self)
        self.hits: dict[str, Hits]
        if run_path:
            self.hits = rankings.read_rankings(self.index, self.topics, run_path, skip_missing)
        else:
            ranker = Ranker(scorer, drop_self=drop_self)
            self.hits = dict(ranker.run(self.index, self.topics, depth, qrels=self.qrels))
            matched = {topic for topic, hits in self.hits.items() if hits}
            rankings.report_absent("No document matches", self.topics, matched)

    def report_unmatched_judgments(self) -> None:
        if self.qrels:
            qrels = aligned(self.qrels, self.topics)
            rankings.report_absent("There are no judgments for", self.topics, qrels)
            rankings.report_absent("There are judgments but no query for", qrels, self.topics)
