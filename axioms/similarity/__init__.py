"""How alike two words are."""

from .choice import Similarity, TermSimilarity, get_similarity
from .vectors import WordVectors
from .wordnet import WordNet

__all__ = ["Similarity", "TermSimilarity", "WordNet", "WordVectors", "get_similarity"]
