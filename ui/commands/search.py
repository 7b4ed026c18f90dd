from pathlib import Path
from typing import TYPE_CHECKING

import click

from axiomsearch.engine import Hits, Index, explain_hits
from axiomsearch.experiments import Ranker

from ..results import explanation_lines, explanation_record, full_ids, hit_lines, hit_record, move_record
from ..tables import echo_lines
from ..terminal import notice, print_json
from .options import index_argument, ranker_options

if TYPE_CHECKING:
    from axiomsearch.axioms.reranking import Move

ALGORITHMS = ("auto", "maxscore", "wand", "exhaustive")


@click.command("search")
@index_argument
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@click.option("-k", metavar="N", type=click.IntRange(1), default=10, help="How many hits to show.")
@ranker_options
@click.option(
    "--relevant", metavar="ID", multiple=True, help="Expand the query from this document; repeatable."
)
@click.option("--explain", is_flag=True, help="Break each score down by term, field and axiom.")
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
    moves = _moves(found, ranker) if explain and ranker.depth else {}
    for rank, doc in enumerate(hits.docs.tolist(), 1):
        if as_json:
            extra = {"explanation": explanation_record(explanations[rank - 1])} if explain else {}
            extra |= {"reranking": move_record(moves[rank])} if rank in moves else {}
            print_json(hit_record(hits, rank, earlier_ranks.get(doc)) | extra)
        else:
            lines = list(hit_lines(hits, rank, earlier_ranks.get(doc)))
            lines += explanation_lines(moves[rank]) if rank in moves else []
            lines += explanation_lines(explanations[rank - 1]) if explain else []
            echo_lines(lines if rank == 1 else ["", *lines])


def _moves(found: Hits, ranker: Ranker) -> "dict[int, Move]":
    """What the axioms did for each re-ranked hit, by its new rank."""
    from axiomsearch.axioms import explain_rerank

    if ranker.axioms is not None and ranker.axioms.addends() is None:
        notice("These axioms compare pairs and add nothing to a score; `axiomsearch why` shows a pair.")
        return {}
    return {move.rank: move for move in explain_rerank(found, ranker.axioms, ranker.depth)}
