import heapq
from collections.abc import Iterable
from typing import Any

import click

from axiomsearch.experiments.agreement import Mistake, find_mistakes

from ..progress import progress_bar
from ..tables import echo_lines
from ..terminal import counted, notice, print_json
from ..views.analysis import mistake_lines, mistake_record
from .options import PATH, index_argument, topics_argument
from .pairs import RankedTopics, pair_options


@click.command("mistakes")
@index_argument
@topics_argument
@click.argument("qrels_path", metavar="QRELS", type=PATH)
@click.option(
    "-k", metavar="N", type=click.IntRange(0), default=10, help="How many pairs to show; 0 for all."
)
@pair_options
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each pair.")
def command(k: int, as_json: bool, **options: Any) -> None:
    """Show where a document is ranked above a more relevant one, and which axioms would swap the two.

    The pairs on which the axioms are most united come first.
    """
    ranked = RankedTopics(**options)
    with progress_bar("Comparing", len(ranked.hits)) as advance:
        found = find_mistakes(ranked.hits, progress=advance, **ranked.settings)
        shown, total = _clearest(found, k)
    ranked.report_unmatched_judgments()
    for mistake in shown:
        if as_json:
            print_json(mistake_record(mistake))
        else:
            echo_lines([*mistake_lines(mistake, ranked.topics[mistake.topic], ranked.index.statistics), ""])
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
