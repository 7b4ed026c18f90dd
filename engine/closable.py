"""What `Index` and `Shards` share: they hold files until they are closed."""

import threading
from typing import Self
from weakref import WeakSet

from .index.closed import CLOSED, closed_error
from .index.snapshot import Snapshot
from .search.searcher import Searcher
from .searchable import Searchable


class Closable(Searchable):
    def __init__(self) -> None:
        self._turn = threading.RLock()  # threads that share this object change it one after another
        self._snapshots: WeakSet[Snapshot] = WeakSet()  # the current one, and those that hits keep

    def _search_with(self, searcher: Searcher) -> None:
        self._snapshots.add(searcher.snapshot)
        searcher.snapshot.holders.add(self)
        self._searcher = searcher

    @property
    def closed(self) -> bool:
        return self._searcher is CLOSED

    def _check_open(self) -> None:
        if self.closed:
            raise closed_error()

    def close(self) -> None:
        """Free every file and map, but for those that an open copy shares. Hits can then read no more."""
        with self._turn:
            self._searcher = CLOSED
            for snapshot in list(self._snapshots):
                snapshot.release(self)
            self._snapshots.clear()

    def __enter__(self) -> Self:
        self._check_open()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __copy__(self) -> Self:
        """Stays at this commit, whatever the original does. Both share what is prepared for searching."""
        twin = object.__new__(type(self))
        with self._turn:
            self._check_open()
            vars(twin).update(vars(self), _snapshots=WeakSet())
            twin._search_with(self._searcher)
        return twin
