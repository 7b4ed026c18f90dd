"""Arguments and options that several commands share."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from functools import reduce, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from axiomsearch.engine import parse_scorer
from axiomsearch.engine.search.feedback import as_feedback
from axiomsearch.experiments import Ranker
from axiomsearch.experiments.files import GRADES, NUMBERINGS

if TYPE_CHECKING:
    from axiomsearch.axioms import Axiom

# Existence is checked by the library, which knows better what to say.
PATH = click.Path(path_type=Path, readable=False)

Command = Callable[..., Any]


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """One decorator for several options, which the help lists in this order."""
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


index_argument = click.argument("index_path", metavar="INDEX", type=PATH)
topics_argument = click.argument("topics_path", metavar="TOPICS", type=PATH)
numbering_option = click.option(
    "--numbering", type=click.Choice(NUMBERINGS), help="Topic ids: as in the file, or 1, 2, 3 (Cranfield)."
)
grades_option = click.option(
    "--grades", type=click.Choice(GRADES), help="Judgments: higher is better, or Cranfield's codes."
)
drop_self_option = click.option(
    "--drop-self/--keep-self",
    default=None,
    help="The hit whose id is the topic's. By default it goes if it is the topic's own, unjudged text.",
)
threads_option = click.option(
    "--threads", metavar="N", type=click.IntRange(1, 256), default=1, help="Threads that search."
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Spread the work over this Dask cluster."
)
parallel_options = together(threads_option, scheduler_option)
judging_options = together(drop_self_option, numbering_option, grades_option)
fold_options = together(
    click.option("--folds", metavar="N", type=click.IntRange(2), default=5, help="For cross-validation."),
    click.option(
        "--seed", metavar="N", type=click.IntRange(0), default=0, help="Deals the topics into folds."
    ),
)
folder_options = together(
    click.option(
        "--passages", metavar="WORDS", type=click.IntRange(1), help="Cut documents into passages this long."
    ),
    click.option("--hidden", is_flag=True, help="Include a folder's hidden files."),
    click.option("--no-ignore", is_flag=True, help="Include the files that git ignores."),
    click.option("--follow-links", is_flag=True, help="Follow links that leave a folder."),
)


def needs(needed: str, is_there: object, *options: str) -> None:
    """Refuse those of the command's `options` that were given, unless what they need is there."""
    context = click.get_current_context()
    for parameter in () if is_there else context.command.params:
        is_given = context.get_parameter_source(parameter.name or "") is ParameterSource.COMMANDLINE
        if is_given and parameter.opts[0] in options:
            raise click.UsageError(f"{parameter.opts[0]} needs {needed}")


class OutputPath(click.Path):
    """A file to write. It is checked before the work, and its suffix keeps it from replacing an input."""

    def __init__(self, *suffixes: str) -> None:
        super().__init__(dir_okay=False, writable=True, path_type=Path)
        self.suffixes = suffixes

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if Path(value).suffix.lower() not in self.suffixes:
            self.fail(f"{value} must end in {' or '.join(self.suffixes)}", param, ctx)
        if not Path(value).parent.is_dir():
            self.fail(f"there is no folder {Path(value).parent}", param, ctx)
        return super().convert(value, param, ctx)


def ranker_options(*, for_people: bool) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Add the options that choose a ranking. The command gets them as one argument, `ranker`.

    For people, the hits are re-ranked unless a scorer is named.
    """
    rerank_help = "Re-rank the best hits with the built-in axioms."
    rerank_help += " This is the default, unless you name a scorer." * for_people

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @click.option("--scorer", metavar="SPEC", help="Such as bm25:k1=0.9,b=0.4 or bm25f:title=2.")
        @click.option("--rerank/--no-rerank", default=None, help=rerank_help)
        @click.option(
            "--axioms", metavar="EXPR", help='Re-rank with a weights file, or axioms: "TFC1 | PROX1".'
        )
        @click.option("--vectors", metavar="FILE", help="Re-rank with the word vectors of a .vec file.")
        @click.option("--depth", metavar="N", type=click.IntRange(1), help="Re-rank this many hits.")
        @click.option("--feedback", metavar="SPEC", help="Expand the query, such as rm3 or rsj:docs=5.")
        @wraps(command)
        def wrapper(
            scorer: str | None,
            rerank: bool | None,
            axioms: str | None,
            vectors: str | None,
            depth: int | None,
            feedback: str | None,
            **rest: Any,
        ) -> None:
            if rerank is False and (axioms or vectors or depth):
                raise click.UsageError("--no-rerank does not go with --axioms, --vectors or --depth")
            is_asked = bool(vectors) or (for_people and scorer is None if rerank is None else rerank)
            ranker = make_ranker(scorer, is_asked, axioms, depth, feedback)
            command(ranker=_using(ranker, vectors) if vectors else ranker, **rest)

        return wrapper

    return decorate


def _using(ranker: Ranker, vectors: str) -> Ranker:
    from axiomsearch.axioms import DEFAULT_AXIOMS, Axiom, with_vectors

    axioms = ranker.axioms if isinstance(ranker.axioms, Axiom) else DEFAULT_AXIOMS
    name = ", ".join(filter(None, [ranker.axioms_name, vectors]))
    return replace(ranker, axioms=with_vectors(axioms, vectors), axioms_name=name)


def query_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that choose which documents match. It goes under `ranker_options`."""

    @click.option(
        "--where",
        metavar="FILTER",
        multiple=True,
        help="Such as year=2020, year=2019,2020, year=2000..2010, code=SKU* or file.path=notes/. Repeatable.",
    )
    @click.option("--syntax", is_flag=True, help='Read "phrases", +, -, AND, OR, NOT, field:word and pre*.')
    @wraps(command)
    def wrapper(ranker: Ranker, where: tuple[str, ...], syntax: bool, **rest: Any) -> None:
        if where:
            from ..where import parse_filters

            ranker = replace(ranker, where=parse_filters(where))
        command(ranker=replace(ranker, syntax=syntax), **rest)

    return wrapper


def make_ranker(
    spec: str | None = None,
    rerank: bool = False,
    axioms: str | None = None,
    depth: int | None = None,
    feedback: str | None = None,
) -> Ranker:
    scorer = None if spec is None else parse_scorer(spec)
    plain = Ranker(scorer, feedback=None if feedback is None else as_feedback(feedback))
    if not rerank and axioms is None:
        if depth:
            raise click.UsageError("--depth needs --rerank or --axioms")
        return plain
    from axiomsearch.axioms import DEFAULT_DEPTH

    ranker = replace(plain, depth=depth or DEFAULT_DEPTH)
    if axioms is None:
        return ranker
    return replace(ranker, axioms=given_axioms(axioms), axioms_name=axioms if _is_path(axioms) else None)


def given_axioms(text: str) -> "Axiom":
    """What `--axioms` names: a weights file or an expression."""
    from axiomsearch.axioms import parse_axioms, read_axioms

    return read_axioms(text) if _is_path(text) else parse_axioms(text)


def _is_path(text: str) -> bool:
    """No expression ends as a file's name does, so a missing file is reported as such."""
    return os.path.isfile(text) or bool(re.search(r"\.(axioms|txt)$", text))
