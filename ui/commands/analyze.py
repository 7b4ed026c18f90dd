from pathlib import Path

import click

from axiomsearch.engine import open_collection
from axiomsearch.experiments import read_qrels, read_topics
from axiomsearch.experiments.agreement import analyze

from ..progress import progress_bar
from ..tables import echo_lines
from ..terminal import print_json
from ..views.analysis import agreement_lines, agreement_record
from . import rankings
from .options import (
    PATH,
    drop_self_option,
    grades_option,
    index_argument,
    needs,
    numbering_option,
    topics_argument,
)


@click.command("analyze")
@index_argument
@topics_argument
@click.argument("qrels_path", metavar="[QRELS]", type=PATH, required=False)
@rankings.scorer_option
@rankings.run_option
@rankings.axiom_option
@rankings.depth_option
@rankings.judged_option
@rankings.skip_option
@drop_self_option
@numbering_option
@grades_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each axiom.")
def command(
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
    as_json: bool,
) -> None:
    """Show how many pairs of hits each axiom decides, and how often the ranking and QRELS agree with it."""
    needs("QRELS", qrels_path, "--judged-only", "--grades")
    index = open_collection(index_path)
    topics = read_topics(topics_path, numbering)
    qrels = read_qrels(qrels_path, grades) if qrels_path else None
    ranked = rankings.ranked_topics(index, topics, scorer, run_path, skip_missing, depth, qrels, drop_self)
    with progress_bar("Comparing", len(ranked)) as advance:
        report = analyze(
            ranked, qrels, axioms or None, depth, judged_only, drop_self=drop_self, progress=advance
        )
    if qrels:
        rankings.report_unmatched_judgments(topics, qrels)
    if as_json:
        for row in report.axioms.values():
            print_json(agreement_record(row, qrels is not None))
    elif report.topics:
        echo_lines(agreement_lines(report, depth))
