"""Which files a folder gives."""

from .listing import Include

__all__ = ["Include"]
