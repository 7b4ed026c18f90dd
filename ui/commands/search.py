import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click
import numpy as np

from axiomsearch.engine import Hits, Searchable, explain_hits, open_collection
from axiomsearch.experiments import Ranker

from ..choosing import best_files
from ..collection import is_plain_folder
from ..tables import echo_lines
from ..terminal import counted, notice, print_json
from ..views.results import (
    Group,
    corrections_notice,
    count_lines,
    explanation_lines,
    explanation_record,
    full_ids,
    group_heading,
    grouped,
    hit_lines,
    hit_record,
    move_record,
)
from ..views.vimgrep import vimgrep_line
from .options import PATH, folder_options, query_options, ranker_options

if TYPE_CHECKING:
    from axiomsearch.axioms.reranking import Move

ALGORITHMS = ("auto", "maxscore", "wand", "exhaustive")

_QUOTED_WORDS = re.compile(r'(?<!\S)["“][^\s"“”]++\s[^"“”]++["”]')


@click.command("search")
@click.argument("path", metavar="INDEX_OR_FOLDER", type=PATH)
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@click.option(
    "-k",
    metavar="N",
    type=click.IntRange(1),
    default=10,
    help="How many hits to show. With passages, how many files.",
)
@ranker_options(for_people=True)
@query_options
@click.option("--no-fuzzy", is_flag=True, help="Search for words only as they are spelled.")
@click.option("--counts", metavar="FIELD", multiple=True, help="Count all matches by this field. Repeatable.")
@click.option(
    "--relevant", metavar="ID", multiple=True, help="Expand the query from this document; repeatable."
)
@click.option("--explain", is_flag=True, help="Break each score down by term, field and axiom.")
@click.option("--algorithm", type=click.Choice(ALGORITHMS), default="auto", help="All give the same hits.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each hit.")
@click.option("--vimgrep", is_flag=True, help="Print path:line:column:text for each hit, for an editor.")
@folder_options
def command(
    path: Path,
    words: tuple[str, ...],
    k: int,
    ranker: Ranker,
    no_fuzzy: bool,
    counts: tuple[str, ...],
    relevant: tuple[str, ...],
    explain: bool,
    algorithm: str,
    as_json: bool,
    vimgrep: bool,
    passages: int | None,
    hidden: bool,
    no_ignore: bool,
    follow_links: bool,
) -> None:
    """Show the documents that best match QUERY, with highlighted snippets.

    A folder needs no earlier step: its index is kept in your cache and brought up to date first.
    QUERY is plain words whose typos are forgiven, unless --syntax is given. The best hits are re-ranked, and
    each shows how far it moved.
    """
    if vimgrep and (as_json or explain or counts):
        raise click.UsageError(
            "--vimgrep prints only places, so it does not go with --json, --explain or --counts"
        )
    index: Searchable
    left_out: Sequence[str] = ()
    if is_plain_folder(path):
        from ..views.syncing import open_folder  # a search of an index does not pay for this import

        index, left_out = open_folder(path, passages, hidden, no_ignore, follow_links)
    else:
        index = open_collection(path)
        if passages or hidden or no_ignore or follow_links:
            raise click.UsageError(f"{path} is an index; give the options that choose files to `index`")
    query = " ".join(words)
    ranker = replace(ranker, fuzzy=not no_fuzzy and not ranker.syntax)
    marked = full_ids(index.statistics, relevant) or None
    found, ranked, ranks = best_files(
        lambda n: ranker.first_stage(index, query, n, algorithm, marked), ranker, k
    )
    if not ranker.syntax and _QUOTED_WORDS.search(query):
        notice("Quotes make a phrase only with --syntax.")
    if found.query.corrections:
        notice(corrections_notice(found.query))
    if not found:
        reason = index.why_no_hits(query, where=ranker.where, syntax=ranker.syntax, fuzzy=ranker.fuzzy)
        for line in *left_out, str(reason):
            notice(line)
        return
    results = _Results(found, ranked, ranks, ranker, explain)
    if as_json:
        results.print_records()
    elif vimgrep:
        results.print_places()
    else:
        results.print_lines()
    for field in counts:
        tally = index.value_counts(field, found.query, where=ranker.where)
        if as_json:
            print_json({"field": field, "counts": list(tally.items())})
        elif tally:
            echo_lines(["", *count_lines(field, tally)])
        else:
            notice(f"No match has a value in the field {field!r}.")


class _Results:
    def __init__(self, found: Hits, ranked: Hits, ranks: list[int], ranker: Ranker, explain: bool) -> None:
        before = {doc: rank for rank, doc in enumerate(found.docs.tolist(), 1)} if ranker.depth else {}
        self._hits = ranked
        self._earlier = {rank: before.get(int(ranked.docs[rank - 1])) for rank in ranks}
        explanations = explain_hits(ranked.take(np.array(ranks) - 1)) if explain else []
        self._explanations = dict(zip(ranks, explanations, strict=False))
        self._moves = _moves(found, ranker) if explain and ranker.depth else {}

    def print_records(self) -> None:
        for rank, earlier in self._earlier.items():
            record = hit_record(self._hits, rank, earlier)
            if rank in self._explanations:
                record["explanation"] = explanation_record(self._explanations[rank])
            if rank in self._moves:
                record["reranking"] = move_record(self._moves[rank])
            print_json(record)

    def print_places(self) -> None:
        lines = [vimgrep_line(self._hits[rank - 1]) for rank in self._earlier]
        for line in filter(None, lines):
            click.echo(line)
        if None in lines:
            notice(f"Left out {counted(lines.count(None), 'hit')} without a file, which --vimgrep needs.")

    def print_lines(self) -> None:
        for number, item in enumerate(grouped(self._hits, list(self._earlier))):
            if isinstance(item, Group):
                lines = [group_heading(self._hits, item)]
                lines += [line for rank in item.ranks for line in self._lines(rank, item)]
            else:
                lines = self._lines(item, None)
            echo_lines(["", *lines] if number else lines)

    def _lines(self, rank: int, group: Group | None) -> list[str]:
        lines = list(hit_lines(self._hits, rank, self._earlier[rank], group))
        lines += explanation_lines(self._moves[rank]) if rank in self._moves else []
        return lines + (explanation_lines(self._explanations[rank]) if rank in self._explanations else [])


def _moves(found: Hits, ranker: Ranker) -> "dict[int, Move]":
    """What the axioms did for each re-ranked hit, by its new rank."""
    from axiomsearch.axioms import Axiom, explain_rerank

    if isinstance(ranker.axioms, Axiom) and ranker.axioms.addends() is None:
        notice("These axioms compare pairs and add nothing to a score; `axiomsearch why` shows a pair.")
        return {}
    return {move.rank: move for move in explain_rerank(found, ranker.axioms, ranker.depth)}
