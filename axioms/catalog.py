"""The built-in axioms by name."""

from .arguments import ArgUC, QTArg, QTPArg, aSL
from .classic.aspects import AND, DIV, LEN_AND, LEN_DIV, LEN_M_AND, M_AND
from .classic.frequency import LEN_M_TDC, M_TDC, TFC1, TFC3
from .classic.length import LB1, LNC1, TF_LNC
from .classic.proximity import PROX1, PROX2, PROX3, PROX4, PROX5
from .classic.regularization import ANTI_REG, ASPECT_REG, REG
from .classic.semantic import STMC1, STMC2
from .classic.utility import ORIG
from .graded.cluster import CLUSTER, COSINE, FEEDBACK, LATENT, NEIGHBOUR
from .graded.lexical import ANCHOR, EARLY, ELITE, EXACT_TITLE, NEAR, PASSAGE, PHRASE, SCOPE, SURPLUS, TITLE
from .graded.neural import CROSS_ENCODER, EMBEDDING
from .graded.outline import NAMED
from .graded.semantic import (
    KINDRED,
    MEANING,
    NEAR_HITS,
    SOFT_TF,
    SYNONYM,
    WEIGHTY,
    WEIGHTY_EARLY,
    WEIGHTY_PASSAGE,
    WEIGHTY_PHRASE,
    WEIGHTY_TITLE,
)
from .grades import GradedRule
from .rules import Rule

_FAMILIES: tuple[tuple[type[Rule], ...], ...] = (
    (TFC1, TFC3, M_TDC, LEN_M_TDC),
    (LNC1, TF_LNC, LB1),
    (REG, ANTI_REG, ASPECT_REG),
    (AND, LEN_AND, M_AND, LEN_M_AND, DIV, LEN_DIV),
    (STMC1, STMC2),
    (PROX1, PROX2, PROX3, PROX4, PROX5),
    (ArgUC, QTArg, QTPArg, aSL),
    (ORIG,),
)

_GRADED_FAMILIES: tuple[tuple[type[GradedRule], ...], ...] = (
    (ANCHOR, EXACT_TITLE, TITLE),
    (ELITE, EARLY, PHRASE, NEAR, PASSAGE, SCOPE),
    (CLUSTER, NEIGHBOUR, LATENT, COSINE, FEEDBACK),
    (NAMED, SURPLUS),
    (WEIGHTY, WEIGHTY_EARLY, WEIGHTY_TITLE, WEIGHTY_PHRASE, WEIGHTY_PASSAGE),
    (SOFT_TF, SYNONYM, MEANING, KINDRED, NEAR_HITS),
)

CLASSIC: dict[str, type[Rule]] = {axiom.__name__: axiom for family in _FAMILIES for axiom in family}
GRADED: dict[str, type[GradedRule]] = {
    axiom.__name__: axiom for family in _GRADED_FAMILIES for axiom in family
}
AXIOMS: dict[str, type[Rule]] = {**CLASSIC, **GRADED}
# Not in AXIOMS, so that nothing that runs every axiom fetches a model.
NEURAL: dict[str, type[GradedRule]] = {"EMBEDDING": EMBEDDING, "CROSS_ENCODER": CROSS_ENCODER}
ALIASES: dict[str, type[Rule]] = {"aSLDoc": aSL}
