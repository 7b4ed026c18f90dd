"""Keeps what was computed last, for threads that share it."""

import threading
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from cachetools import LRUCache

T = TypeVar("T")


class Recent(Generic[T]):
    def __init__(self, size: int) -> None:
        self._values: LRUCache[Hashable, T] = LRUCache(size)
        self._lock = threading.Lock()

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        """No thread waits for another's computing, so two may do the same."""
        with self._lock:
            value = self._values.get(key)
        if value is None:
            value = compute()
            with self._lock:
                self._values[key] = value
        return value
