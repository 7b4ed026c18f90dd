"""Finds what a sync has to do, by holding the sources' listings against what the index knows."""

import os
from dataclasses import astuple, replace
from functools import cached_property

from ...index.source_files import SourceFile, SourceFiles, stamps_digest
from ..folders.listing import Listing, is_within
from ..sources import File, Sources
from .ownership import follow_moves, new_roots, unmounted_folders
from .report import UNMOUNTED

_UNTRIED = "unsupported type"  # what 0.1.0 recorded for a file whose suffix it did not know


class Survey:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self.attempted: set[str] = set()  # the files that this sync has begun to read

    @cached_property
    def options(self) -> str:
        return repr(astuple(replace(self._sources.options, on_bad_record=None)))

    def has_work(self, state: SourceFiles) -> bool:
        if all(self._is_as_recorded(listing, state) for listing in self._sources.listings):
            return False
        self.reconcile(state)
        is_new = any(
            own.root in own.folders and own.root not in state.overviews for own in self._sources.listings
        )
        return bool(is_new or self.pending(state) or new_roots(state, self._sources))

    def reconcile(self, state: SourceFiles) -> None:
        """Hold the listings against what is known, to tell deleted files from absent and moved ones."""
        sources = self._sources
        state.reveal(sources.files)
        for listing in sources.listings:
            for path in list(unmounted_folders(state, listing, sources.is_mirrored)):
                listing.passed_over[path] = UNMOUNTED
                listing.unreachable.append(path)
            is_there = listing.root in state.folders and listing.root not in listing.unreachable
            if listing.is_folder and not is_there and not sources.is_mirrored:
                sources.check_has_files(listing)
        follow_moves(state, sources)

    def _is_as_recorded(self, listing: Listing, state: SourceFiles) -> bool:
        """The quick test. Where it fails, there may still be nothing to do."""
        known = state.overviews.get(listing.root)
        if known is None or known.digest != stamps_digest(
            listing.files, [self.options][: len(listing.files)]
        ):
            return False
        if any(self._must_read(not listing.is_folder, entry) for entry in known.faults.values()):
            return False
        inner = (root for root in state.roots if is_within(root, listing.root)) if listing.is_folder else ()
        return all(map(os.path.exists, inner))

    def pending(self, state: SourceFiles) -> list[File]:
        known = state.files
        options = self.options
        attempted = self.attempted
        return [
            file
            for path, file in self._sources.files.items()
            if (
                not (entry := known.get(path))
                or (entry.stamp, entry.options) != (file.stamp, options)
                or (entry.fault and self._must_read(file.is_named, entry))
            )
            and path not in attempted
        ]

    def _must_read(self, is_named: bool, entry: SourceFile) -> bool:
        """Whether a fault that an earlier sync let pass is one to stop at now, or may be none now."""
        if entry.fault == _UNTRIED:
            return True
        return self._sources.options.on_bad_record is None if entry.bad_records else is_named
