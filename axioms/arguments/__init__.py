"""Axioms on arguments and readability, and the taggers that find argumentative units."""

from .labels import Labels
from .local import LocalTagger
from .rules import ArgUC, QTArg, QTPArg, aSL, aSLDoc
from .tagger import Tagger, Unit, units_from_tags
from .targer import Targer

__all__ = [
    "ArgUC",
    "Labels",
    "LocalTagger",
    "QTArg",
    "QTPArg",
    "Tagger",
    "Targer",
    "Unit",
    "aSL",
    "aSLDoc",
    "units_from_tags",
]
