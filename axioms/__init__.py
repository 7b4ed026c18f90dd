"""Hits to preferences and a new order."""

from .arguments import ArgUC, QTArg, QTPArg, aSL, aSLDoc
from .base import Axiom, Sign, Vote, preference_matrices
from .catalog import AXIOMS, CLASSIC, GRADED, NEURAL
from .classic.aspects import AND, DIV, LEN_AND, LEN_DIV, LEN_M_AND, M_AND
from .classic.frequency import LEN_M_TDC, M_TDC, TFC1, TFC3
from .classic.length import LB1, LNC1, TF_LNC
from .classic.proximity import PROX1, PROX2, PROX3, PROX4, PROX5
from .classic.regularization import ANTI_REG, ASPECT_REG, REG
from .classic.semantic import STMC1, STMC2
from .classic.utility import ORACLE, ORIG
from .expressions import parse_axioms
from .features.features import MAX_DEPTH, Features
from .graded.cluster import CLUSTER, COSINE, FEEDBACK, LATENT, NEIGHBOUR
from .graded.contexts import Foreign, Long, Short, with_vectors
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
from .grades import Estimator, GradedRule, Wins
from .kwiksort import PIVOTS, kwiksort
from .preconditions import LEN, SCORE, Precondition
from .reranking import DEFAULT_AXIOMS, DEFAULT_DEPTH, explain_rerank, feature_matrix, rerank
from .rules import Rule, ValueRule
from .similarity import TermSimilarity, WordNet, WordVectors
from .weights import read_axioms, write_axioms

__all__ = [
    "ANCHOR",
    "AND",
    "ANTI_REG",
    "ASPECT_REG",
    "AXIOMS",
    "CLASSIC",
    "CLUSTER",
    "COSINE",
    "CROSS_ENCODER",
    "DEFAULT_AXIOMS",
    "DEFAULT_DEPTH",
    "DIV",
    "EARLY",
    "ELITE",
    "EMBEDDING",
    "EXACT_TITLE",
    "FEEDBACK",
    "GRADED",
    "KINDRED",
    "LATENT",
    "LB1",
    "LEN",
    "LEN_AND",
    "LEN_DIV",
    "LEN_M_AND",
    "LEN_M_TDC",
    "LNC1",
    "MAX_DEPTH",
    "MEANING",
    "M_AND",
    "M_TDC",
    "NAMED",
    "NEAR",
    "NEAR_HITS",
    "NEIGHBOUR",
    "NEURAL",
    "ORACLE",
    "ORIG",
    "PASSAGE",
    "PHRASE",
    "PIVOTS",
    "PROX1",
    "PROX2",
    "PROX3",
    "PROX4",
    "PROX5",
    "REG",
    "SCOPE",
    "SCORE",
    "SOFT_TF",
    "STMC1",
    "STMC2",
    "SURPLUS",
    "SYNONYM",
    "TFC1",
    "TFC3",
    "TF_LNC",
    "TITLE",
    "WEIGHTY",
    "WEIGHTY_EARLY",
    "WEIGHTY_PASSAGE",
    "WEIGHTY_PHRASE",
    "WEIGHTY_TITLE",
    "ArgUC",
    "Axiom",
    "Estimator",
    "Features",
    "Foreign",
    "GradedRule",
    "Long",
    "Precondition",
    "QTArg",
    "QTPArg",
    "Rule",
    "Short",
    "Sign",
    "TermSimilarity",
    "ValueRule",
    "Vote",
    "Wins",
    "WordNet",
    "WordVectors",
    "aSL",
    "aSLDoc",
    "explain_rerank",
    "feature_matrix",
    "kwiksort",
    "parse_axioms",
    "preference_matrices",
    "read_axioms",
    "rerank",
    "with_vectors",
    "write_axioms",
]
