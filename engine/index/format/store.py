"""Stored documents: MessagePack, in blocks that Zstandard compresses."""

import threading
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import msgpack
import numpy as np
import zstandard

from ...documents import Document
from ...jit.arrays import I64, U16, joined, offsets
from .container import Container, ContainerWriter

# Twice this saves 5% of the space, and doubles the time to fetch a document.
_BLOCK_BYTES = 16 << 10

_threads = threading.local()


def compress(data: bytes) -> bytes:
    return zstandard.ZstdCompressor(level=1).compress(data)


def decompress(data: Any) -> bytes:
    if not hasattr(_threads, "decompressor"):  # costly to make, and not safe to share
        _threads.decompressor = zstandard.ZstdDecompressor()
    return bytes(_threads.decompressor.decompress(data))


def new_packer() -> Any:
    return msgpack.Packer(default=_plain)


def _plain(value: Any) -> Any:
    """NumPy's numbers, as a data frame's rows hold them, are stored as Python's."""
    if isinstance(value, np.integer | np.floating | np.bool_):
        return value.item()
    if isinstance(value, int):
        raise TypeError("it holds a whole number of over 64 bits; make that a string")
    raise TypeError(f"it holds a value of type {type(value).__name__} that MessagePack has no form for")


def unpack(data: bytes) -> Any:
    try:
        return msgpack.unpackb(data, strict_map_key=False)
    except TypeError:  # some key was a tuple, and must be one again
        return msgpack.unpackb(data, strict_map_key=False, object_pairs_hook=_with_tuple_keys)


def _with_tuple_keys(pairs: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    return {msgpack.unpackb(msgpack.packb(key), use_list=False): value for key, value in pairs}


class StoreWriter:
    """Writes blocks as they come, so it must be the container's only writer until `finish`."""

    def __init__(self, out: ContainerWriter) -> None:
        self._out = out
        self._compressor = zstandard.ZstdCompressor(level=1)
        self._block_docs: list[I64] = []
        self._block_bytes: list[int] = []
        self._offsets: list[U16] = []
        self._columns: list[bytes] = []
        self._column_docs: list[int] = []

    def add(self, stored: list[bytes], columns: dict[str, bytes | None]) -> None:
        self._columns.append(self._compressor.compress(msgpack.packb(columns)))
        self._column_docs.append(len(stored))
        starts = offsets(np.fromiter(map(len, stored), np.int64, len(stored)))
        firsts = np.flatnonzero(np.diff(starts[:-1] // _BLOCK_BYTES, prepend=-1))
        cuts = np.append(firsts, len(stored))
        # One call for all blocks: taking the GIL back after each would cost more than compressing.
        places = np.column_stack([starts[firsts], np.diff(starts[cuts])]).tobytes()
        blocks: Any = zstandard.BufferWithSegments(b"".join(stored), places)
        frames = self._compressor.multi_compress_to_buffer(blocks)
        packed: Any = [frames[number] for number in range(len(firsts))]
        self._block_docs.append(np.diff(cuts))
        self._offsets.append((starts[:-1] - starts[firsts].repeat(self._block_docs[-1])).astype(np.uint16))
        self._block_bytes += map(len, packed)
        self._out.extend("store_data", np.frombuffer(b"".join(packed), np.uint8))

    def finish(self) -> None:
        self._out.add_narrowed("store_starts", offsets(self._block_bytes))
        self._out.add_narrowed("store_docs", offsets(joined(self._block_docs, np.int64)))
        self._out.add("store_offsets", [*self._offsets, np.zeros(1, np.uint16)])
        self._out.extend("column_data", np.frombuffer(b"".join(self._columns), np.uint8))
        self._out.add_narrowed("column_starts", offsets(list(map(len, self._columns))))
        self._out.add_narrowed("column_docs", offsets(self._column_docs))


class Store:
    def __init__(self, file: Container) -> None:
        self._file = file
        self._data = file["store_data"]
        self._offsets = file["store_offsets"]
        self._starts = file["store_starts"].whole()
        self._docs = file["store_docs"].whole()

    @property
    def nbytes(self) -> int:
        return len(self._data)

    def columns(self) -> Iterator[tuple[I64, dict[str, bytes | None]]]:
        """For each batch: its documents, and each key's packed values, or None if they must be read here."""
        places = pairwise(self._file["column_starts"].whole().tolist())
        docs = pairwise(self._file["column_docs"].whole().tolist())
        for (start, end), (first, stop) in zip(places, docs, strict=True):
            yield np.arange(first, stop), msgpack.unpackb(decompress(self._file["column_data"][start:end]))

    def read(self, docs: I64) -> Iterator[Document]:
        """These documents. In ascending order, each block is decompressed once."""
        return map(unpack, self.packed(docs))

    def packed(self, docs: I64) -> Iterator[bytes]:
        blocks = self._docs.searchsorted(docs.astype(self._docs.dtype), "right") - 1
        places = self._offsets[docs].tolist(), self._offsets[docs + 1].tolist()
        open_block = -1
        data = b""
        for block, start, end in zip(blocks.tolist(), *places, strict=True):
            if block != open_block:
                open_block = block
                data = decompress(self._data[self._starts.item(block) : self._starts.item(block + 1)])
            yield data[start : end or None]
