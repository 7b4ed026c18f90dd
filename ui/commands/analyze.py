from typing import Any

import click

from axiomsearch.experiments.agreement import analyze

from ..progress import progress_bar
from ..tables import echo_lines
from ..terminal import print_json
from ..views.analysis import agreement_lines, agreement_record
from .options import PATH, index_argument, topics_argument
from .pairs import RankedTopics, pair_options


@click.command("analyze")
@index_argument
@topics_argument
@click.argument("qrels_path", metavar="[QRELS]", type=PATH, required=False)
@pair_options
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each axiom.")
def command(as_json: bool, **options: Any) -> None:
    """Show how many pairs of hits each axiom decides, and how often the ranking and QRELS agree with it."""
    ranked = RankedTopics(**options)
    with progress_bar("Comparing", len(ranked.hits)) as advance:
        report = analyze(ranked.hits, progress=advance, **ranked.settings)
    ranked.report_unmatched_judgments()
    if as_json:
        for row in report.axioms.values():
            print_json(agreement_record(row, ranked.qrels is not None))
    elif report.topics:
        echo_lines(agreement_lines(report, options["depth"]))
