"""Learnt weights as people read them."""

from collections.abc import Iterator

from axiomsearch.axioms import Axiom
from axiomsearch.experiments.learning.imitation import Imitation
from axiomsearch.experiments.learning.learning import Learning

from ..tables import bold, table, wrapped
from ..terminal import counted, visible
from .comparison import DIFFERENCE_HEADINGS, Cell, Sheet, difference_texts, sheet_lines


def learning_summary(learning: Learning) -> list[str]:
    """The figures and the verdict, a sentence each."""
    figures = (
        f"Held-out nDCG@10 on {counted(learning.topics, 'topic')}: {learning.held_out:.4f} fitted, "
        f"{learning.built_in.value:.4f} built in, {learning.first_stage.value:.4f} without re-ranking."
    )
    if not learning.is_better:
        return [figures, "The fit does not beat the built-in weights, so those are kept."]
    doubt = "" if learning.built_in.difference.is_significant else ", though not significantly"
    return [figures, f"The fit beats the built-in weights{doubt}."]


def learning_lines(learning: Learning) -> Iterator[str]:
    yield from _weights(learning.axioms)
    rivals = {"no re-ranking": learning.first_stage, "built-in weights": learning.built_in}
    rows = [[name, f"{value:.4f}", *difference_texts(d)] for name, (value, d) in rivals.items()]
    header = ["", "nDCG@10", *DIFFERENCE_HEADINGS]
    kept = [n for n, heading in enumerate(header) if "Holm" not in heading]  # each test stands alone
    cells = [[Cell(row[n]) for n in kept] for row in rows]
    align = "<" + ">" * (len(kept) - 1)
    yield from sheet_lines(Sheet("The fit, held out, against", [header[n] for n in kept], cells, align))
    yield ""
    for sentence in learning_summary(learning):
        yield from wrapped(sentence)


def imitation_summary(imitation: Imitation) -> list[str]:
    return [
        f"The axioms order {imitation.held_out:.1%} of pairs as the run does, "
        f"held out over {counted(imitation.topics, 'topic')}.",
        f"BM25 alone orders {imitation.bm25:.1%}, the built-in weights {imitation.built_in:.1%}, "
        "and chance 50%.",
    ]


def imitation_lines(imitation: Imitation) -> Iterator[str]:
    yield from _weights(imitation.axioms)
    for sentence in imitation_summary(imitation):
        yield from wrapped(sentence)


def _weights(axiom: Axiom) -> Iterator[str]:
    yield bold("Weights")
    yield from table([[visible(rule.text), f"{weight:.3f}"] for weight, rule in axiom.addends() or ()], "<>")
    yield ""
