"""The one part of a format 1 segment that later segments hold in another way: its words."""

import re

from .container import Container
from .store import decompress


def words_starting_with(segment: Container, prefix: str) -> list[str]:
    """They lie in no order, each after a line break, and some more than once."""
    return re.findall(f"\n({re.escape(prefix)}.*)", decompress(segment["words"].whole()).decode())
