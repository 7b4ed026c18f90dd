"""The paths in git's index file, as gitformat-index(5) lays them out.

Dulwich's reader is slow to import, and misreads split indexes and long paths in version 4.
"""

import os
import struct
from collections.abc import Callable, Iterator

_STATUS_SIZE = 40  # of the times, mode, owner and size that begin an entry
_EXTENDED = 0x40  # in the first byte of an entry's flags: two more bytes follow


def tracked_paths(git_dir: str, hash_size: int, read: Callable[[str], bytes]) -> list[bytes]:
    """The paths in no set order. A missing or damaged index has none."""
    try:
        paths, link = _parse(read(os.path.join(git_dir, "index")), hash_size)
        if any(link[:hash_size]):  # a split index holds only the changes to a shared one
            name = f"sharedindex.{link[:hash_size].hex()}"
            shared, _ = _parse(read(os.path.join(git_dir, name)), hash_size)
            deleted = set(_set_bits(link[hash_size:], len(shared)))
            paths += [path for number, path in enumerate(shared) if number not in deleted]
    except (ValueError, IndexError, struct.error):
        return []
    return paths


def _parse(content: bytes, hash_size: int) -> tuple[list[bytes], bytes]:
    """The paths of one file, and its "link" extension if it has one."""
    signature, version, count = struct.unpack_from(">4sII", content)
    if signature != b"DIRC" or version not in (2, 3, 4):
        raise ValueError("not an index file")
    paths: list[bytes] = []
    path = b""
    entry = 12
    for _ in range(count):
        flags = entry + _STATUS_SIZE + hash_size
        start = flags + (4 if content[flags] & _EXTENDED else 2)
        if version == 4:  # a path says how much to drop from the one before, and what to add
            dropped, start = _varint(content, start)
            end = content.index(0, start)
            path = path[: len(path) - dropped] + content[start:end]
            entry = end + 1
        else:
            end = content.index(0, start)
            path = content[start:end]
            entry += (end - entry + 8) & ~7
        paths.append(path)
    while entry < len(content) - hash_size:
        signature, size = struct.unpack_from(">4sI", content, entry)
        entry += 8 + size
        if signature == b"link":
            return paths, content[entry - size : entry]
    return paths, b""


def _varint(content: bytes, start: int) -> tuple[int, int]:
    """A number, and where it ends."""
    number = -1
    for position in range(start, start + 4):
        number = (number + 1) << 7 | content[position] & 0x7F
        if content[position] < 0x80:
            return number, position + 1
    raise ValueError("no path is that long")


def _set_bits(bitmap: bytes, limit: int) -> Iterator[int]:
    """The positions in an EWAH bitmap: each marker gives a run of equal words and a count of literal ones."""
    (count,) = struct.unpack_from(">I", bitmap, 4)
    words = struct.unpack_from(f">{count}Q", bitmap, 8)
    position = 0
    literals = 0
    for word in words:
        if literals:
            yield from (position + bit for bit in range(64) if word >> bit & 1)
            position += 64
            literals -= 1
        else:
            end = position + 64 * (word >> 1 & 0xFFFFFFFF)
            if word & 1:
                yield from range(position, min(end, limit))
            position = end
            literals = word >> 33
