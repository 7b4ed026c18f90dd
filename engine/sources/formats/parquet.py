"""Parquet: a document for each row."""

import io
from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

import orjson

from ...errors import InputError
from ..options import ReadOptions
from .streams import MAX_FILE_BYTES, RecordBatch, check_expansion, open_bytes, place, read_whole

_BATCH_ROWS = 512


def read_parquet(path: Path, options: ReadOptions) -> Iterator[RecordBatch]:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise InputError(f"{place(path)}: Parquet needs pyarrow: pip install '.[parquet]'") from None
    with open_bytes(path) as (stream, position):
        file = stream if stream.seekable() else io.BytesIO(read_whole(stream, path, MAX_FILE_BYTES))
        file.seek(0, io.SEEK_END)
        size = position()
        rows = 0
        plain = partial(_plain, encoding=options.encoding or "utf-8")
        try:
            table = pyarrow.parquet.ParquetFile(file)
            groups = map(table.metadata.row_group, range(table.num_row_groups))
            check_expansion(path, size, sum(group.total_byte_size for group in groups))
            for batch in table.iter_batches(_BATCH_ROWS):
                check_expansion(path, size, batch.nbytes)
                rows += len(batch)
                # Through JSON, dates become ISO strings and NaN becomes null, at any depth.
                documents = orjson.loads(orjson.dumps(batch.to_pylist(), default=plain))
                yield RecordBatch(documents, (), size * rows // max(rows, table.metadata.num_rows))
        except InputError:
            raise
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError, TypeError) as error:
            cause = " ".join(str(error).split())
            raise InputError(f"{place(path)}: damaged or not Parquet ({cause:.200})") from error


def _plain(value: Any, encoding: str) -> Any:
    if isinstance(value, Decimal):  # a number where that is exact, and otherwise its digits
        if value == int(value):
            return int(value) if -(2**63) <= value < 2**64 else str(int(value))
        return float(value) if Decimal(repr(float(value))) == value else f"{value:f}"
    if isinstance(value, bytes):  # older writers do not mark their strings; images and the like stay out
        try:
            text = value.decode(encoding)
        except UnicodeError:
            return None
        return None if "\0" in text else text
    return value.isoformat() if hasattr(value, "isoformat") else str(value)
