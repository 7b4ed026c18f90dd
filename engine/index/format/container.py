"""The one kind of file in an index: named arrays, a note, and a checksum for every block."""

import struct
from collections.abc import Iterable
from typing import IO, Any

import msgpack
import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64, xxh3_64_intdigest

from ...errors import CorruptIndexError
from ...jit import Lazy
from ...jit.strings import Strings
from .versions import VERSIONS, check_version, section_name

_MAGIC = b"AXSEARCH"
_TRAILER = struct.Struct("<QQ8s")  # the footer's size, its checksum, the magic
_BLOCK_BITS = 16
_BLOCK = 1 << _BLOCK_BITS
_ALIGNMENT = 64


class ContainerWriter:
    def __init__(self, file: IO[bytes], kind: str) -> None:
        self._file = file
        self._kind = kind
        self._size = 0
        self._sections: dict[str, list[Any]] = {}
        self._checksums: list[int] = []
        self._block = xxh3_64()
        self._write(_MAGIC)

    def _write(self, data: Any) -> None:
        rest = memoryview(data).cast("B")
        self._file.write(rest)
        while rest:
            piece = rest[: _BLOCK - self._size % _BLOCK]
            self._block.update(piece)
            self._size += len(piece)
            rest = rest[len(piece) :]
            if self._size % _BLOCK == 0:
                self._checksums.append(self._block.intdigest())
                self._block.reset()

    def extend(self, name: str, array: NDArray[Any]) -> None:
        """Begin a section, or continue the one that was written last."""
        if name not in self._sections:
            self._write(bytes(-self._size % _ALIGNMENT))
            self._sections[name] = [self._size, array.dtype.str, 0]
        self._sections[name][2] += len(array)
        self._write(np.ascontiguousarray(array).view(np.uint8).data)

    def add(self, name: str, parts: Iterable[NDArray[Any]]) -> None:
        for part in parts:
            self.extend(name, part)

    def add_bytes(self, name: str, data: bytes) -> None:
        self.extend(name, np.frombuffer(data, np.uint8))

    def add_strings(self, table: str, strings: Strings) -> None:
        for name, array in strings._asdict().items():
            self.extend(f"{table}_{name}", array)

    def add_narrowed(self, name: str, numbers: NDArray[Any]) -> None:
        """Write non-negative integers in as few bytes each as the largest needs."""
        largest = int(numbers.max(initial=0))
        dtype = next(t for t in (np.uint8, np.uint16, np.int32, np.int64) if largest <= np.iinfo(t).max)
        self.extend(name, numbers.astype(dtype, copy=False))

    def finish(self, note: dict[str, Any]) -> None:
        checksums = np.array([*self._checksums, self._block.intdigest()], "<u8").tobytes()
        footer = msgpack.packb(
            {
                "kind": self._kind,
                "format": VERSIONS[self._kind],
                "size": self._size,
                "sections": self._sections,
                "checksums": checksums,
                "note": note,
            }
        )
        self._file.write(footer + _TRAILER.pack(len(footer), xxh3_64_intdigest(footer), _MAGIC))


class Container:
    """Opening reads only the footer. A block is verified when it is first used."""

    def __init__(self, data: Any, label: str) -> None:
        self.label = label
        self.data = memoryview(data)
        footer = self._footer()
        self.version: int = footer["format"]
        check_version(label, footer.get("kind"), self.version)
        self.note: dict[str, Any] = footer["note"]
        self._body = self.data[: footer["size"]]
        self._checksums = np.frombuffer(footer["checksums"], "<u8")
        self._verified = bytearray(len(self._checksums))
        self._places = {section_name(name, self.version): own for name, own in footer["sections"].items()}

    def _footer(self) -> Any:
        end = len(self.data) - _TRAILER.size
        if end > 0:
            size, checksum, magic = _TRAILER.unpack(self.data[end:])
            footer = self.data[max(end - size, 0) : end]
            if magic == _MAGIC and size < end and xxh3_64_intdigest(footer) == checksum:
                found = msgpack.unpackb(footer)
                if found["size"] == end - size:
                    return found
        raise CorruptIndexError(f"{self.label} is damaged: it is truncated, or its footer is altered")

    def __getitem__(self, name: str) -> "Section":
        return self.section(name, None)

    def section(self, name: str, dtype: Any) -> "Section":
        """`dtype` is that of the section as a whole; by default the one in which it is stored."""
        offset, stored, count = self._places[name]
        return Section(self, offset, np.frombuffer(self.data, stored, count, offset), dtype)

    def __contains__(self, name: str) -> bool:
        return name in self._places

    def verify(self, start: int = 0, end: int | None = None) -> None:
        """Check the blocks that hold these bytes; by default, all."""
        last = ((len(self._body) if end is None else end) - 1) >> _BLOCK_BITS
        block = self._verified.find(0, start >> _BLOCK_BITS, last + 1)
        while block >= 0:
            at = block << _BLOCK_BITS
            if xxh3_64_intdigest(self._body[at : at + _BLOCK]) != self._checksums.item(block):
                raise CorruptIndexError(f"{self.label} is damaged: the block at byte {at} fails its checksum")
            self._verified[block] = 1
            block = self._verified.find(0, block, last + 1)


class Section(Lazy):
    """An array in a container. Indexing it verifies just the blocks that it touches."""

    def __init__(self, container: Container, offset: int, array: NDArray[Any], dtype: Any) -> None:
        self._container = container
        self._offset = offset
        self._array = array
        self._dtype = dtype or array.dtype
        self._is_verified = False
        self.worth_whole = 100 + len(array) // 100

    def __len__(self) -> int:
        return len(self._array)

    def __getitem__(self, index: Any) -> Any:
        """A Python number for one index, a view for a slice, and widened numbers for an array of indexes."""
        if isinstance(index, slice):
            self._verify(*index.indices(len(self._array))[:2])
            return self._array[index]
        if not isinstance(index, np.ndarray):
            self._verify(int(index), int(index) + 1)
            return self._array.item(index)
        if not self._is_verified and len(index):
            self._verify_scattered(index)
        found = self._array[index]
        return found if found.dtype.kind == "f" else found.astype(np.int64, copy=False)

    def _verify(self, start: int, end: int) -> None:
        if not self._is_verified:
            width = self._array.itemsize
            self._container.verify(self._offset + start * width, self._offset + end * width)

    def _verify_scattered(self, index: NDArray[Any]) -> None:
        if self._array.nbytes < len(index) * _BLOCK:  # most blocks are touched anyway
            self._verify_all()
        else:
            for at in index.tolist():
                self._verify(at, at + 1)

    def _verify_all(self) -> None:
        self._verify(0, len(self._array))
        self._is_verified = True

    def whole(self) -> NDArray[Any]:
        self._verify_all()
        self._array = self._array.astype(self._dtype, copy=False)
        return self._array
