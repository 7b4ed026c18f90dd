import sys
from dataclasses import replace
from pathlib import Path

import click

from axiomsearch.experiments import Ranker, read_topics, write_run
from axiomsearch.experiments.own_documents import own_notices

from ..collection import open_to_rank
from ..progress import progress_bar
from ..terminal import counted, notice
from .options import (
    drop_self_option,
    index_argument,
    numbering_option,
    query_options,
    ranker_options,
    scheduler_option,
    threads_option,
    topics_argument,
)


@click.command("run")
@index_argument
@topics_argument
@click.option("-k", metavar="N", type=click.IntRange(1), default=1000, help="How many hits for each topic.")
@ranker_options(for_people=False)
@query_options
@click.option("--tag", metavar="NAME", default="axiomsearch", help="The run's name, in its last column.")
@drop_self_option
@click.option("--by-passage", is_flag=True, help="List passages, not the documents that they were cut from.")
@threads_option
@scheduler_option
@numbering_option
def command(
    index_path: Path,
    topics_path: Path,
    k: int,
    ranker: Ranker,
    tag: str,
    drop_self: bool | None,
    by_passage: bool,
    threads: int,
    scheduler: str | None,
    numbering: str | None,
) -> None:
    """Search INDEX for every topic, and write a TREC run to standard output.

    TOPICS is JSON, a table of ids and queries, or in TREC, NTCIR or SMART form.
    """
    index = open_to_rank(index_path, scheduler)
    topics = read_topics(topics_path, numbering)
    ranker = replace(ranker, drop_self=drop_self, by_document=not by_passage)
    without_hits = 0
    with progress_bar("Searching", len(topics), shown=not sys.stdout.isatty()) as advance:
        for done, (topic, hits) in enumerate(ranker.run(index, topics, k, threads), 1):
            write_run(sys.stdout.buffer, [(topic, hits)], tag)
            without_hits += not hits
            advance(done)
    for message in own_notices(index.statistics, topics, None, drop_self):
        notice(message)
    if without_hits:
        notice(f"No document matches {without_hits:,} of {counted(len(topics), 'topic')}.")
