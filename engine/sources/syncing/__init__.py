"""Keeps an index in step with files and folders."""

from .forgetting import forget
from .report import Progress, Skipped, Synced
from .update import if_current, sync, synced_sources

__all__ = ["Progress", "Skipped", "Synced", "forget", "if_current", "sync", "synced_sources"]
