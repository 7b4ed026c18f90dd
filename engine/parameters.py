"""Checks of numbers, and values that print as a spec such as `bm25:k1=0.9,b=0.4` and are rebuilt from it."""

import dataclasses
import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, ClassVar, Self, TypeVar

from .errors import UsageError

# Scores are added in single precision, which parameters beyond this could overflow.
MAX_PARAMETER = 1e9
MAX_SPEC_CHARACTERS = 100_000

GREEK = {"δ": "delta", "μ": "mu", "λ1": "lambda1", "λ0": "lambda0"}


class Specified:
    """Subclasses are frozen dataclasses of numbers."""

    name: ClassVar[str] = ""

    @classmethod
    def declared(cls) -> list[dataclasses.Field[Any]]:
        kind: Any = cls
        return (
            [field for field in dataclasses.fields(kind) if field.init]
            if dataclasses.is_dataclass(kind)
            else []
        )

    def parameters(self) -> dict[str, Any]:
        """The parameters that differ from their defaults, under their names in a spec."""
        return {f.name: getattr(self, f.name) for f in self.declared() if getattr(self, f.name) != f.default}

    @classmethod
    def from_parameters(cls, parameters: dict[str, float]) -> Self:
        known = [field.name for field in cls.declared()]
        for name in parameters:
            if name not in known:
                raise UsageError(
                    f"{cls.name} has no parameter {name!r:.40}; it takes {', '.join(known) or 'none'}"
                )
        required = [field.name for field in cls.declared() if field.default is dataclasses.MISSING]
        if missing := [name for name in required if name not in parameters]:
            raise UsageError(f"{cls.name} needs a value for {', '.join(missing)}")
        return cls(**parameters)

    def __str__(self) -> str:
        """The spec that rebuilds it."""
        given = ",".join(
            f"{name}={str(value).removesuffix('.0')}" for name, value in self.parameters().items()
        )
        name = vars(type(self)).get("name") or type(self).__name__  # a subclass does not inherit a name
        return f"{name}:{given}" if given else name


S = TypeVar("S", bound=Specified)


def parse_spec(spec: str, kinds: Mapping[str, type[S]], noun: str) -> S:
    if len(spec) > MAX_SPEC_CHARACTERS:
        raise UsageError(f"a {noun} spec may have at most {MAX_SPEC_CHARACTERS:,} characters")
    name, _, rest = spec.partition(":")
    kind = kinds.get(name.strip().lower())
    if kind is None:
        raise UsageError(f"unknown {noun} {name.strip()!r:.60}; choose from {', '.join(kinds)}")
    parameters: dict[str, float] = {}
    for item in filter(str.strip, rest.split(",")):
        key, _, value = (piece.strip() for piece in item.rpartition("="))
        key = GREEK.get(key, key)
        if key in parameters:
            raise UsageError(f"the {noun} {spec!r:.80} gives {key!r:.40} twice")
        try:
            parameters[key] = float(value if key else "")
        except ValueError:
            raise UsageError(f"{item.strip()!r:.60} in the {noun} {spec!r:.80} is not name=number") from None
    return kind.from_parameters(parameters)


def check_range(name: str, value: Any, low: float = 0, high: float = MAX_PARAMETER) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or value < low or not value <= high:
        raise UsageError(f"{name} must be a number from {low:g} to {high:g}, not {value!r:.40}")


def check_count(name: str, value: Any, least: int, most: float = math.inf) -> int:
    is_whole = type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))
    if not is_whole or not least <= value <= most:
        limits = f"of at least {least}" if most == math.inf else f"from {least} to {most}"
        raise UsageError(f"{name} must be a whole number {limits}, not {value!r:.40}")
    return int(value)
