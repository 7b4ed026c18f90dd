"""A scorer's attributes, which its owner may change between searches."""

import copy
from collections.abc import Hashable
from typing import Any

import numpy as np

from .scorer import Scorer

_SCALARS = frozenset({int, float, bool, str, type(None)})
_MOST_ITEMS = 256


def plain_state(scorer: Scorer) -> Hashable | None:
    """A copy of the attributes, if they are all scalars or small dicts of scalars."""
    state = vars(scorer).copy()
    for name, value in state.items():
        if (
            type(value) is dict
            and len(value) <= _MOST_ITEMS
            and _SCALARS.issuperset(map(type, value.values()))
        ):
            state[name] = tuple(value.items())
        elif type(value) not in _SCALARS and not isinstance(value, float):
            return None
    return None if getattr(scorer, "__slots__", ()) else tuple(state.items())


def copied(scorer: Scorer) -> Scorer:
    """One that stays as it is now, whatever attributes of the original are set later."""
    is_plain = not hasattr(scorer, "__slots__") and not hasattr(scorer, "__copy__")
    twin = object.__new__(type(scorer)) if is_plain else copy.copy(scorer)  # which is ten times slower
    own = vars(twin)
    for name, value in vars(scorer).items():
        own[name] = value.copy() if _is_small(value) else value
    return twin


def _is_small(value: Any) -> bool:
    if type(value) is np.ndarray:
        return value.size <= _MOST_ITEMS
    return type(value) in (dict, list) and len(value) <= _MOST_ITEMS
