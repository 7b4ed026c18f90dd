"""How a list of named tuples of arrays reaches a kernel."""

from collections.abc import Iterable
from typing import Any, Generic, Self, TypeVar

import numpy as np

Row = TypeVar("Row", bound=tuple[Any, ...])


class Table(bytes, Generic[Row]):
    """Named tuples of arrays, packed once as addresses and sizes, for kernels to index."""

    rows: list[Row]

    def __new__(cls, rows: Iterable[Row]) -> Self:
        kept = list(rows)
        cells = [(array.__array_interface__["data"][0], array.size) for row in kept for array in _arrays(row)]
        table = super().__new__(cls, np.array(cells, np.int64).tobytes())
        table.rows = kept
        return table

    def __getitem__(self, number: int) -> Row:  # type: ignore[override]
        return self.rows[number]

    def __len__(self) -> int:
        return len(self.rows)


def _arrays(value: Any) -> list[Any]:
    return [array for item in value for array in _arrays(item)] if isinstance(value, tuple) else [value]
