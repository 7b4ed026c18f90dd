"""Which source holds a file. Sources may overlap, move, or be away for a while."""

import os
from collections import Counter
from collections.abc import Iterator

from ...index.source_files import SourceFiles, is_veiled
from ..folders.listing import Listing, is_within
from ..sources import Sources

_MOST_TWINS = 100  # files that share a name, a size and a time, as those of an archive can


def new_roots(state: SourceFiles, sources: Sources) -> dict[str, tuple[str, ...]]:
    """The known files that joined or left a source, each with the sources that now list it."""
    known = state.files
    changed: dict[str, tuple[str, ...]] = {}
    folders = [listing.root for listing in sources.listings if listing.is_folder]
    listings = {listing.root: listing for listing in sources.listings}
    for path, entry in known.items():
        for root in entry.roots:
            if listing := listings.get(root):
                if path in listing.files or _is_out_of_reach(path, listing):
                    continue
                others = tuple(other for other in changed.get(path, entry.roots) if other != root)
                changed[path] = () if _is_gone(path) else others
            elif root == path and any(is_within(path, own) for own in folders) and _is_gone(path):
                changed[path] = ()  # it was named once, and lay in a folder that is named now
    for root, listing in listings.items():
        for path in listing.files:
            if path in known and root not in known[path].roots:
                changed[path] = (*changed.get(path, known[path].roots), root)
    return {path: roots for path, roots in changed.items() if roots or path not in sources.files}


def _is_out_of_reach(path: str, listing: Listing) -> bool:
    return any(is_veiled(path) or is_within(path, place) for place in listing.unreachable)


def _is_gone(path: str) -> bool:
    try:
        os.stat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def unmounted_folders(state: SourceFiles, listing: Listing, trusts_mounts_only: bool) -> Iterator[str]:
    """The known folders whose files are not deleted, but on a drive that is not there.

    Such a folder was a mount point and is none now, or it is empty and not the folder that it was.
    """
    for path, before in state.folders.items():
        now = listing.folders.get(path)
        if now == before or not is_within(path, listing.root):
            continue
        was_unmounted = before.is_mount and (not now.is_mount if now else _is_gone(path))
        was_swapped = now is not None and now.inode != before.inode and path in listing.empty_folders
        if was_unmounted or (was_swapped and not trusts_mounts_only):
            known = [file for file in state.files if is_within(file, path)]
            if known and listing.files.keys().isdisjoint(known):
                yield path


def follow_moves(state: SourceFiles, sources: Sources) -> None:
    """Where a source that is gone turns up among these, take its files to their new paths."""
    for old in sorted(state.roots):
        has_left = not is_veiled(old) and (_is_gone(old) or os.path.realpath(old) != old)
        if has_left and (new := _new_place(old, state, sources)):
            state.reveal(old + path[len(new) :] for path in sources.files if is_within(path, new))
            for path, entry in list(state.files.items()):
                roots = tuple(
                    new + root[len(old) :] if is_within(root, old) else root for root in entry.roots
                )
                state.files[path] = entry._replace(roots=tuple(dict.fromkeys(roots)))
                if is_within(path, old):
                    _move(state, sources, path, new + path[len(old) :])
            state.roots = {root for root in state.roots if not is_within(root, old)}
    _follow_files(state, sources)


def _follow_files(state: SourceFiles, sources: Sources) -> None:
    """A new file with the name, size and time of one that is gone is that file."""
    new_files = (file for path, file in sources.files.items() if path not in state.files)
    twins = {(os.path.basename(file.path), *file.stamp[:2]): file for file in new_files if file.stamp}
    for old, entry in list(state.files.items()) if twins else ():
        key = (os.path.basename(old), *(entry.stamp or ())[:2])
        if key in twins and old not in sources.files and _is_gone(old):
            file = twins.pop(key)
            state.files[old] = entry._replace(roots=(file.listing.root,))
            state.move(old, file.path)


def _move(state: SourceFiles, sources: Sources, old: str, new: str) -> None:
    """A file that is not at its new path is left to a source that is being synced, which drops it."""
    if new not in state.files and not _is_gone(new):
        state.move(old, new)
    else:
        state.files[old] = state.files[old]._replace(roots=(sources.listings[0].root,))


def _new_place(old: str, state: SourceFiles, sources: Sources) -> str | None:
    """Where the same folder is now, or half of its files with their times, or all with their sizes."""
    files = {path[len(old) :]: entry for path, entry in state.files.items() if is_within(path, old)}
    new_files = {path: file.stamp for path, file in sources.files.items() if path not in state.files}
    before = state.folders.get(old)
    for path, now in (item for listing in sources.listings for item in listing.folders.items()):
        if now == before and not now.is_mount and any(path + inner in new_files for inner in files):
            return path
    by_stamp: dict[tuple[str, int, int], list[str]] = {}
    for path, stamp in new_files.items():
        if stamp:
            name = "" if "" in files else os.path.basename(path)  # a single file may have been renamed
            by_stamp.setdefault((name, *stamp[:2]), []).append(path)
    places = Counter(
        path.removesuffix(inner)
        for inner, entry in files.items()
        if entry.stamp
        for path in by_stamp.get((os.path.basename(inner), *entry.stamp[:2]), [])[:_MOST_TWINS]
        if path.endswith(inner)
    )
    if places and 2 * max(places.values()) >= len(files):
        return places.most_common(1)[0][0]
    sizes = {inner: entry.stamp[0] for inner, entry in files.items() if entry.stamp}
    for listing in sources.listings if len(sizes) > 1 else ():  # a copy has new times
        if all((new_files.get(listing.root + inner) or [-1])[0] == size for inner, size in sizes.items()):
            return listing.root
    return None
