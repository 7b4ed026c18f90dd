from pathlib import Path

import click

from axiomsearch.engine import Index, explain_hits
from axiomsearch.experiments import Ranker

from ..results import explanation_lines, explanation_record, full_ids, hit_lines, hit_record
from ..tables import echo_lines
from ..terminal import notice, print_json
from .options import index_argument, ranker_options

ALGORITHMS = ("auto", "maxscore", "wand", "exhaustive")


@click.command("search")
@index_argument
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@click.option("-k", metavar="N", type=click.IntRange(1), default=10, help="How many hits to show.")
@ranker_options
@click.option(
    "--relevant", metavar="ID", multiple=True, help="Expand the query from this document; repeatable."
)
@click.option("--explain", is_flag=True, help="Break each score down by term and field.")
@click.option("--algorithm", type=click.Choice(ALGORITHMS), default="auto", help="All give the same hits.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each hit.")
def command(
    index_path: Path,
    words: tuple[str, ...],
    k: int,
    ranker: Ranker,
    relevant: tuple[str, ...],
    explain: bool,
    algorithm: str,
    as_json: bool,
) -> None:
    """Show the documents of INDEX that best match QUERY, with highlighted snippets.

    QUERY is plain words. After re-ranking, each hit shows how far it moved.
    """
    index = Index.open(index_path)
    found = ranker.first_stage(
        index, " ".join(words), k, algorithm, full_ids(index.statistics, relevant) or None
    )
    if not found:
        notice("No document matches." if found.query.terms else "The query has no words to search for.")
        return
    earlier_ranks = {doc: rank for rank, doc in enumerate(found.docs.tolist(), 1)} if ranker.depth else {}
    hits = ranker.reorder(found)[:k]
    explanations = explain_hits(hits) if explain else []
    for rank, doc in enumerate(hits.docs.tolist(), 1):
        if as_json:
            extra = {"explanation": explanation_record(explanations[rank - 1])} if explain else {}
            print_json(hit_record(hits, rank, earlier_ranks.get(doc)) | extra)
        else:
            lines = list(hit_lines(hits, rank, earlier_ranks.get(doc)))
            lines += explanation_lines(explanations[rank - 1]) if explain else []
            echo_lines(lines if rank == 1 else ["", *lines])
