"""Hits to preferences and a new order."""

from .arguments import ArgUC, QTArg, QTPArg, aSL, aSLDoc
from .aspects import AND, DIV, LEN_AND, LEN_DIV, LEN_M_AND, M_AND
from .base import Axiom, Rule, ValueRule, preference_matrices
from .catalog import AXIOMS
from .combinators import Sign, Vote
from .expressions import parse_axioms
from .features import MAX_DEPTH, Features
from .frequency import LEN_M_TDC, M_TDC, TFC1, TFC3
from .kwiksort import PIVOTS, kwiksort
from .length import LB1, LNC1, TF_LNC
from .preconditions import LEN, SCORE, Precondition
from .proximity import PROX1, PROX2, PROX3, PROX4, PROX5
from .regularization import ANTI_REG, ASPECT_REG, REG
from .reranking import DEFAULT_AXIOMS, DEFAULT_DEPTH, rerank
from .semantic import STMC1, STMC2
from .similarity import TermSimilarity, WordNet, WordVectors
from .utility import ORACLE, ORIG

__all__ = [
    "AND",
    "ANTI_REG",
    "ASPECT_REG",
    "AXIOMS",
    "DEFAULT_AXIOMS",
    "DEFAULT_DEPTH",
    "DIV",
    "LB1",
    "LEN",
    "LEN_AND",
    "LEN_DIV",
    "LEN_M_AND",
    "LEN_M_TDC",
    "LNC1",
    "MAX_DEPTH",
    "M_AND",
    "M_TDC",
    "ORACLE",
    "ORIG",
    "PIVOTS",
    "PROX1",
    "PROX2",
    "PROX3",
    "PROX4",
    "PROX5",
    "REG",
    "SCORE",
    "STMC1",
    "STMC2",
    "TFC1",
    "TFC3",
    "TF_LNC",
    "ArgUC",
    "Axiom",
    "Features",
    "Precondition",
    "QTArg",
    "QTPArg",
    "Rule",
    "Sign",
    "TermSimilarity",
    "ValueRule",
    "Vote",
    "WordNet",
    "WordVectors",
    "aSL",
    "aSLDoc",
    "kwiksort",
    "parse_axioms",
    "preference_matrices",
    "rerank",
]
