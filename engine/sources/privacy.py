"""Keeps an index no more readable than its sources."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from stat import S_IMODE, S_IRWXG, S_IRWXO

from ..index.storage import FolderStorage, storage_errors
from .folders.listing import Listing, Readers, is_within, readers


def match_sources(index: Path, listings: Sequence[Listing]) -> None:
    """Take away the rights of those who may not read every source. Rights are never given."""
    status = index.stat()
    everyone = {own for listing in listings for own in listing.readers}
    tops = (top for listing in listings for top in (listing.root, *listing.link_targets))
    everyone.update(_above(tops, index))
    barred = 0 if all(own.others for own in everyone) else S_IRWXO
    if not all(own.others or own.group == status.st_gid for own in everyone):
        barred |= S_IRWXG
    if os.name == "posix" and S_IMODE(status.st_mode) & barred:
        with storage_errors("restrict the rights to", FolderStorage(index)):
            FolderStorage(index).bar(barred)


def _above(sources: Iterable[str], index: Path) -> Iterator[Readers]:
    """Who may pass the folders above the sources. One that is above the index too guards both."""
    place = os.path.realpath(index)
    for folder in {folder for source in sources if os.path.isabs(source) for folder in Path(source).parents}:
        if not is_within(place, str(folder)):
            status = folder.stat()
            yield readers(status.st_mode, status.st_gid, os.X_OK)
