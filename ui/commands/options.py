"""Arguments and options that several commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from axiomsearch.engine import parse_scorer
from axiomsearch.experiments import Ranker
from axiomsearch.experiments.qrels import GRADES
from axiomsearch.experiments.topics import NUMBERINGS

# Existence is checked by the library, which knows better what to say.
PATH = click.Path(path_type=Path, readable=False)

index_argument = click.argument("index_path", metavar="INDEX", type=PATH)
topics_argument = click.argument("topics_path", metavar="TOPICS", type=PATH)
numbering_option = click.option(
    "--numbering", type=click.Choice(NUMBERINGS), help="Topic ids: as in the file, or 1, 2, 3 (Cranfield)."
)
grades_option = click.option(
    "--grades", type=click.Choice(GRADES), help="Judgments: higher is better, or Cranfield's codes."
)


def ranker_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that choose a ranking. The command gets them as one argument, `ranker`."""

    @click.option("--scorer", metavar="SPEC", help="Such as bm25:k1=0.9,b=0.4 or bm25f:title=2.")
    @click.option("--rerank", is_flag=True, help="Re-rank the best hits with the built-in axioms.")
    @click.option("--axioms", metavar="EXPR", help='Re-rank with these axioms, such as "TFC1 | PROX1".')
    @click.option("--depth", metavar="N", type=click.IntRange(1), help="Re-rank this many hits.")
    @wraps(command)
    def wrapper(scorer: str | None, rerank: bool, axioms: str | None, depth: int | None, **rest: Any) -> None:
        command(ranker=_ranker(scorer, rerank, axioms, depth), **rest)

    return wrapper


def _ranker(spec: str | None, rerank: bool, expression: str | None, depth: int | None) -> Ranker:
    scorer = None if spec is None else parse_scorer(spec)
    if not rerank and expression is None:
        if depth:
            raise click.UsageError("--depth needs --rerank or --axioms")
        return Ranker(scorer)
    from axiomsearch.axioms import DEFAULT_DEPTH, parse_axioms

    return Ranker(scorer, depth or DEFAULT_DEPTH, None if expression is None else parse_axioms(expression))
