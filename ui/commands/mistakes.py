import heapq
from collections.abc import Iterable
from pathlib import Path

import click

from axiomsearch.engine import open_collection
from axiomsearch.experiments import read_qrels, read_topics
from axiomsearch.experiments.agreement import Mistake, find_mistakes

from ..progress import progress_bar
from ..tables import echo_lines
from ..terminal import counted, notice, print_json
from ..views.analysis import mistake_lines, mistake_record
from . import rankings
from .options import PATH, drop_self_option, grades_option, index_argument, numbering_option, topics_argument


@click.command("mistakes")
@index_argument
@topics_argument
@click.argument("qrels_path", metavar="QRELS", type=PATH)
@click.option(
    "-k", metavar="N", type=click.IntRange(0), default=10, help="How many pairs to show; 0 for all."
)
@rankings.scorer_option
@rankings.run_option
@rankings.axiom_option
@rankings.depth_option
@rankings.judged_option
@rankings.skip_option
@drop_self_option
@numbering_option
@grades_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each pair.")
def command(
    index_path: Path,
    topics_path: Path,
    qrels_path: Path,
    k: int,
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
    """Show where a document is ranked above a more relevant one, and which axioms would swap the two.

    The pairs on which the axioms are most united come first.
    """
    index = open_collection(index_path)
    topics = read_topics(topics_path, numbering)
    qrels = read_qrels(qrels_path, grades)
    ranked = rankings.ranked_topics(index, topics, scorer, run_path, skip_missing, depth, qrels, drop_self)
    with progress_bar("Comparing", len(ranked)) as advance:
        found = find_mistakes(
            ranked, qrels, axioms or None, depth, judged_only, drop_self=drop_self, progress=advance
        )
        shown, total = _clearest(found, k)
    rankings.report_unmatched_judgments(topics, qrels)
    for mistake in shown:
        if as_json:
            print_json(mistake_record(mistake))
        else:
            echo_lines([*mistake_lines(mistake, topics[mistake.topic], index.statistics), ""])
    rest = f"; these are the clearest {k:,} (-k 0 shows all)" if total > len(shown) else ""
    notice(f"The ranking is wrong and an axiom right on {counted(total, 'pair')}{rest}.")


def _clearest(mistakes: Iterable[Mistake], k: int) -> tuple[list[Mistake], int]:
    """The first k by the axioms' majority, or all for 0, and how many there were."""
    heap: list[tuple[int, int, Mistake]] = []
    total = 0
    for total, mistake in enumerate(mistakes, 1):
        heapq.heappush(heap, (len(mistake.right) - len(mistake.wrong), -total, mistake))
        if 0 < k < len(heap):
            heapq.heappop(heap)
    return [mistake for *_, mistake in sorted(heap, reverse=True)], total
