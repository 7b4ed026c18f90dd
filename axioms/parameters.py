"""Checking and printing the parameters of axioms and preconditions."""

import dataclasses
import inspect

from axiomsearch.engine.parameters import check_range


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
        check_range(f"{self.name}: {parameter}", value, low, high)
        object.__setattr__(self, parameter, float(value))

    def _check_margin(self) -> None:
        self._check_number("margin_fraction", 0, 0.99)
