"""What a hit must satisfy beside holding a query term. Query syntax is parsed into these."""

from typing import NamedTuple


class Phrase(NamedTuple):
    """Terms and stop words at these offsets, within one field. One term alone is the simplest case."""

    terms: tuple[str, ...]
    offsets: tuple[int, ...] = (0,)
    slop: int = 0  # by how many positions the terms may be out of place, relative to one another
    field: str | None = None
    stop_words: tuple[tuple[str, int], ...] = ()  # each with its offset

    @property
    def needs_positions(self) -> bool:
        return len(self.terms) > 1 or self.field is not None or bool(self.stop_words)


class AllOf(NamedTuple):
    parts: tuple["Condition", ...]


class AnyOf(NamedTuple):
    parts: tuple["Condition", ...]


class Not(NamedTuple):
    part: "Condition"


Condition = Phrase | AllOf | AnyOf | Not


def is_anchored(condition: Condition) -> bool:
    """Whether only documents that hold some term can satisfy it."""
    if isinstance(condition, AllOf):
        return any(map(is_anchored, condition.parts))
    if isinstance(condition, AnyOf):
        return all(map(is_anchored, condition.parts))
    return isinstance(condition, Phrase)


def conjuncts(condition: Condition | None) -> list[Condition]:
    """The conditions that must all hold."""
    if isinstance(condition, AllOf):
        return [inner for part in condition.parts for inner in conjuncts(part)]
    return [] if condition is None else [condition]
