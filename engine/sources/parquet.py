"""Parquet: a document for each row."""

import io
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

import orjson

from ..errors import InputError
from .options import ReadOptions
from .streams import MAX_FILE_BYTES, Batch, check_expansion, open_bytes, place, read_whole

_BATCH_ROWS = 512


def read_parquet(path: Path, options: ReadOptions) -> Iterator[Batch]:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise InputError(f"{place(path)}: Parquet needs pyarrow: pip install '.[parquet]'") from None
    with open_bytes(path) as (stream, position):
        file = stream if stream.seekable() else io.BytesIO(read_whole(stream, path, MAX_FILE_BYTES))
        file.seek(0, io.SEEK_END)
        size, rows = position(), 0
        try:
            table = pyarrow.parquet.ParquetFile(file)
            groups = map(table.metadata.row_group, range(table.num_row_groups))
            check_expansion(path, size, sum(group.total_byte_size for group in groups))
            for batch in table.iter_batches(_BATCH_ROWS):
                check_expansion(path, size, batch.nbytes)
                rows += len(batch)
                # Through JSON, dates become ISO strings and NaN becomes null, at any depth.
                documents = orjson.loads(orjson.dumps(batch.to_pylist(), default=_plain))
                yield Batch(documents, (), size * rows // max(rows, table.metadata.num_rows))
        except InputError:
            raise
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError, TypeError) as error:
            cause = " ".join(str(error).split())
            raise InputError(f"{place(path)}: damaged or not Parquet ({cause:.200})") from error


def _plain(value: Any) -> Any:
    if isinstance(value, Decimal):
        return int(value) if value == int(value) and abs(value) < 2**63 else float(value)
    if isinstance(value, bytes):  # older writers do not mark their strings; images and the like stay out
        text = value.decode(errors="replace")
        return None if "\ufffd" in text or "\0" in text else text
    return value.isoformat() if hasattr(value, "isoformat") else str(value)
