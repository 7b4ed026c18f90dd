"""Keeps an index in step with files and folders."""

from .update import Progress, Skipped, Synced, forget, if_current, sync, synced_sources

__all__ = ["Progress", "Skipped", "Synced", "forget", "if_current", "sync", "synced_sources"]
