"""What takes the place of a closed index's contents.

Nothing is unmapped by force, as a kernel in another thread may be reading it. Closing drops every reference
to a map, and the map goes with the last one.
"""

from typing import Any, NoReturn

from ..errors import UsageError


def closed_error() -> UsageError:
    return UsageError("the index is closed; search it and read its hits before closing it")


class _Closed:
    """Any use is an error, so an open index pays for no check."""

    def _refuse(self, *_: object) -> NoReturn:
        raise closed_error()

    __getitem__ = __iter__ = __len__ = _refuse

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(name) if name.startswith("__") else closed_error()  # tools probe for those


CLOSED: Any = _Closed()
