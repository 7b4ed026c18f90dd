"""The fit that gives the built-in weights. It is for collections yet unseen, so it is cautious."""

import random
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from axiomsearch.axioms import GRADED, NAMED, SURPLUS, Axiom, Foreign, GradedRule, Long, Short
from axiomsearch.engine.jit.arrays import F64
from axiomsearch.experiments.learning.fitting import Judged, anchored_sum, minimum, rounded, smooth_ndcg

from .judged import Collection

_NAMES = (
    *("ANCHOR", "WEIGHTY", "WEIGHTY_EARLY", "WEIGHTY_TITLE", "WEIGHTY_PHRASE", "WEIGHTY_PASSAGE"),
    *("SOFT_TF", "SYNONYM", "MEANING", "KINDRED", "NEAR_HITS"),
)
SEMANTIC: list[GradedRule] = [context(GRADED[name]()) for name in _NAMES for context in (Short, Long)]
# For languages that the vectors do not know. Fitted to English too, since these axioms only count words.
LEXICAL = [
    GRADED[name]()
    for name in ("ANCHOR", "ELITE", "EARLY", "PHRASE", "PASSAGE", "CLUSTER", "NEIGHBOUR", "LATENT")
]

_TOPICS_TO_FIT = 400
_PADDED_TOPICS, _PADDED_SHARE = 80, 0.3
_SHRINKAGE, _TIE = 1e-5, 3e-5  # towards 0, and of an axiom's two weights towards each other
_LOSS_PRICE, _LOSS_SCALE = 3, 0.02
_UNIT = 0.04  # of a score, in which the fit works: one step of the odds that two hits swap
_SUM = 12  # of the fitted weights, for a query of middling length
# Set, not fitted, as shares of that sum: the collections hold no files, and have no other first stage.
_SURPLUS, _NAMED = 0.32, 0.7


class Run(NamedTuple):
    judged: Judged
    share: float  # how much it counts

    @classmethod
    def of(cls, judged: Judged, share: float = 1) -> "Run":
        return cls(judged, share * len(judged.gains) / (len(judged.gains) + 30))  # few topics say little


def padded(text: str, rng: random.Random) -> str:
    """Among sentences that say nothing, as in a post on a forum. Few of the collections have such queries."""
    chatter = Path(__file__).with_name("chatter.txt").read_text(encoding="utf-8").splitlines()
    sentences = rng.sample(chatter, rng.choice([1, 2, 3, 5, 8]))
    sentences.insert(rng.randrange(len(sentences) + 1), text)
    return " ".join(sentences)


@cache
def _runs(data: Collection) -> tuple[Run, Run, Run]:
    rng, topics = random.Random(0), data.some(_TOPICS_TO_FIT)
    chatty = {id: padded(text, rng) for id, text in data.some(_PADDED_TOPICS).items()}
    plain, long = Run.of(data.judged(topics, SEMANTIC)), Run.of(data.judged(chatty, SEMANTIC), _PADDED_SHARE)
    return plain, long, Run.of(data.judged(topics, LEXICAL))


def _fit(runs: Sequence[Run], spreads: F64, width: int) -> F64:
    """`width` weights for each axiom, none negative, with the best mean log gain. A loss costs more."""
    shares = np.array([run.share for run in runs]) / sum(run.share for run in runs)
    bases = [smooth_ndcg(60 * _UNIT * data.anchors, data.present, gains)[0] for (data, gains), _ in runs]
    units = _UNIT / spreads.reshape(-1, width).sum(axis=1).repeat(width)

    def cost(scaled: F64) -> tuple[float, F64]:
        means = scaled.reshape(-1, width).mean(axis=1).repeat(width)
        pulls = (_SHRINKAGE * means + _TIE * (scaled - means)) / width
        value, slopes = pulls @ scaled, 2 * pulls
        for ((data, gains), _), base, share in zip(runs, bases, shares, strict=True):
            ndcg, by_score = smooth_ndcg(
                data.grades @ (scaled * units) + 99 * data.titles, data.present, gains
            )
            gain = np.log(ndcg / base)
            value -= share * (gain - _LOSS_PRICE * _LOSS_SCALE * np.logaddexp(0, -gain / _LOSS_SCALE))
            price = 1 + _LOSS_PRICE / (1 + np.exp(gain / _LOSS_SCALE))
            slopes -= share * price * np.tensordot(by_score, data.grades) * units / ndcg
        return 1000 * value, 1000 * slopes

    weights = minimum(cost, np.full(len(units), 4.0), 0) * units
    scaled: F64 = weights * (_SUM * width / weights.sum())
    return scaled


def built_in_axioms(collections: Sequence[Collection]) -> Axiom:
    plain, long, lexical = zip(*map(_runs, collections), strict=True)
    spreads = [np.mean([run.judged.sample.spreads() for run in runs], axis=0) for runs in (plain, lexical)]
    known, foreign = _fit([*plain, *long], spreads[0], 2), _fit(lexical, spreads[1], 1)
    known[:2] -= 1  # ANCHOR has the weight 1 in any context
    foreign[0] -= 1
    weights = rounded(np.concatenate([[_NAMED * _SUM, _SURPLUS * _SUM], known, foreign]))
    return anchored_sum(weights, [NAMED(), SURPLUS(), *SEMANTIC, *map(Foreign, LEXICAL)])
