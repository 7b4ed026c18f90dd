"""What the argument axioms ask of a tagger, and turning labels into units."""

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import NamedTuple, Protocol, runtime_checkable

from axiomsearch.engine.errors import InputError

_KINDS = {"C": "claim", "MC": "major claim", "P": "premise", "MP": "major premise", "B": "backing"}
_OUTSIDE = "O", "-X-"


class Unit(NamedTuple):
    """`text[start:end]` is an argumentative unit. The axioms treat all kinds alike."""

    start: int
    end: int
    kind: str


@runtime_checkable
class Tagger(Protocol):
    def tag(self, texts: Sequence[str]) -> Sequence[Sequence[tuple[int, int, str]]]:
        """The units of each text."""


def checked_units(text: str, spans: object, source: str) -> list[Unit]:
    """Spans that came from a user, as units in order. One that is listed twice counts once."""
    if not isinstance(spans, Iterable) or isinstance(spans, str):
        raise InputError(f"{source}: expected a list of (start, end, kind), not {spans!r:.40}")
    return sorted({_checked_unit(text, span, source) for span in spans})


def _checked_unit(text: str, span: object, source: str) -> Unit:
    match span:
        case (int() | Integral() as start, int() | Integral() as end, str(kind)):
            if 0 <= int(start) < int(end) <= len(text):
                return Unit(int(start), int(end), kind)
            raise InputError(f"{source}: {start}..{end} is no stretch of a text of {len(text)} characters")
    raise InputError(f"{source}: expected (start, end, kind), not {span!r:.40}")


def units_from_tags(text: str, tags: Iterable[tuple[str, str]]) -> list[Unit]:
    """Units from (token, label) pairs in the order of the text, with labels such as C-B, P-I and O.

    A B label begins a unit, and so does an I label that continues none.
    """
    units: list[Unit] = []
    at = 0
    inside = False
    for token, label in tags:
        start, at = _locate(text, token, at)
        kind, _, place = label.partition("-")
        if kind not in _KINDS or place not in ("B", "I"):
            if label not in _OUTSIDE:
                raise InputError(f"unknown argument label {label!r:.40}; expected one like C-B, P-I or O")
            inside = False
        elif inside and place == "I":
            units[-1] = units[-1]._replace(end=at)
        else:
            units.append(Unit(start, at, _KINDS[kind]))
            inside = True
    return [unit for unit in units if unit.start < unit.end]


def _locate(text: str, token: str, at: int) -> tuple[int, int]:
    """Tokenizers respell punctuation, quotes above all, so only words have to be found."""
    is_word = any(map(str.isalnum, token))
    start = text.find(token, at, None if is_word else at + len(token) + 1)
    if start < 0 and is_word:
        raise InputError(f"the tagged token {token!r:.40} is not in the text {text!r:.40}")
    return (at, at) if start < 0 else (start, start + len(token))
