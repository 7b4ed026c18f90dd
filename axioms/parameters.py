"""Checking and printing the parameters of axioms and preconditions."""

import dataclasses
import inspect
from numbers import Integral, Real

from axiomsearch.engine.errors import UsageError


class Described:
    """Prints as the call that rebuilds it, without the parameters that have their default."""

    @property
    def name(self) -> str:
        return type(self).__name__

    @property
    def text(self) -> str:
        """As it prints, without empty brackets."""
        return repr(self).replace("()", "")

    @property
    def description(self) -> str:
        """One line: the first of the class's docstring."""
        return (inspect.getdoc(type(self)) or self.name).splitlines()[0]

    def __repr__(self) -> str:
        fields: tuple[dataclasses.Field[object], ...] = (
            dataclasses.fields(self) if dataclasses.is_dataclass(self) else ()
        )
        changed = [field.name for field in fields if getattr(self, field.name) != field.default]
        return f"{self.name}({', '.join(f'{name}={getattr(self, name)!r}' for name in changed)})"

    def _check_number(self, parameter: str, low: float, high: float) -> None:
        """Also makes it a plain float, since NumPy's numbers do not print as literals."""
        value = getattr(self, parameter)
        if isinstance(value, bool) or not isinstance(value, Real) or value < low or not value <= high:
            raise UsageError(
                f"{self.name}: {parameter} must be a number from {low:g} to {high:g}, not {value!r:.40}"
            )
        object.__setattr__(self, parameter, float(value))

    def _check_margin(self) -> None:
        self._check_number("margin_fraction", 0, 0.99)


def whole_number(name: str, value: object, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise UsageError(f"{name} must be a whole number from {low} to {high}, not {value!r:.40}")
    return int(value)
