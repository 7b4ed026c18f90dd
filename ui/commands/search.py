import os
from pathlib import Path

import click

from axiomsearch.engine import Index
from axiomsearch.experiments import Ranker

from ..results import hit_lines, hit_record
from ..terminal import notice, print_json
from .options import index_argument, ranker_options

ALGORITHMS = ("auto", "maxscore", "wand", "exhaustive")


@click.command("search")
@index_argument
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@click.option("-k", metavar="N", type=click.IntRange(1), default=10, help="How many hits to show.")
@ranker_options
@click.option("--algorithm", type=click.Choice(ALGORITHMS), default="auto", help="All give the same hits.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each hit.")
def command(
    index_path: Path, words: tuple[str, ...], k: int, ranker: Ranker, algorithm: str, as_json: bool
) -> None:
    """Show the documents of INDEX that best match QUERY, with highlighted snippets.

    QUERY is plain words. After re-ranking, each hit shows how far it moved.
    """
    index = Index.open(index_path)
    found = index.search(" ".join(words), ranker.candidates(k), scorer=ranker.scorer, algorithm=algorithm)
    if not found:
        notice("No document matches." if found.query.terms else "The query has no words to search for.")
        return
    earlier_ranks = {doc: rank for rank, doc in enumerate(found.docs.tolist(), 1)} if ranker.depth else {}
    hits = ranker.reorder(found)[:k]
    color = False if os.environ.get("NO_COLOR") else None
    for rank, doc in enumerate(hits.docs.tolist(), 1):
        if as_json:
            print_json(hit_record(hits, rank, earlier_ranks.get(doc)))
        else:
            lines = "\n".join(hit_lines(hits, rank, earlier_ranks.get(doc)))
            click.echo(lines if rank == 1 else f"\n{lines}", color=color)
