import sys
from pathlib import Path

import click

from axiomsearch.axioms import DEFAULT_DEPTH, MAX_DEPTH, rerank
from axiomsearch.engine import open_collection
from axiomsearch.experiments import read_topics, write_run
from axiomsearch.experiments.outside import without_own_documents

from ..progress import progress_bar
from ..terminal import counted, notice
from .options import PATH, drop_self_option, given_axioms, index_argument, numbering_option, topics_argument
from .rankings import read_rankings, report_own_documents, skip_option


@click.command("rerank")
@index_argument
@topics_argument
@click.argument("run_path", metavar="RUN", type=PATH)
@click.option("--axioms", metavar="EXPR", help='A weights file, or such as "TFC1 | PROX1".')
@click.option(
    "--depth",
    metavar="N",
    type=click.IntRange(1, MAX_DEPTH),
    default=DEFAULT_DEPTH,
    help="Re-rank this many hits.",
)
@click.option("--tag", metavar="NAME", default="axiomsearch", help="The run's name, in its last column.")
@skip_option
@drop_self_option
@numbering_option
def command(
    index_path: Path,
    topics_path: Path,
    run_path: Path,
    axioms: str | None,
    depth: int,
    tag: str,
    skip_missing: bool,
    drop_self: bool | None,
    numbering: str | None,
) -> None:
    """Re-rank RUN, from any system, and write a TREC run to standard output.

    INDEX holds the run's documents and TOPICS its queries. RUN is in TREC or MS MARCO form.
    """
    axiom = None if axioms is None else given_axioms(axioms)
    index = open_collection(index_path)
    topics = read_topics(topics_path, numbering)
    rankings = without_own_documents(read_rankings(index, topics, run_path, skip_missing), None, drop_self)
    report_own_documents(index, topics, None, drop_self)
    changed = 0
    with progress_bar("Re-ranking", len(rankings), shown=not sys.stdout.isatty()) as advance:
        for done, (topic, hits) in enumerate(rankings.items(), 1):
            reranked = rerank(hits, axiom, depth)
            write_run(sys.stdout.buffer, [(topic, reranked)], tag)
            changed += bool((reranked.docs != hits.docs).any())
            advance(done)
    sys.stdout.flush()
    notice(f"The order changed for {changed:,} of {counted(len(rankings), 'topic')}.")
