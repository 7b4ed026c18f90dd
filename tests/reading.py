import bz2
import gzip
import lzma

import zstandard

from axiomsearch.engine.sources import ReadOptions, read_file

PACKERS = {".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress, ".zst": zstandard.compress}


def write(path, content):
    content = content.encode() if isinstance(content, str) else content
    path.write_bytes(PACKERS.get(path.suffix, bytes)(content))
    return path


def documents(path, **options):
    return [document for batch in read_file(path, ReadOptions(**options)) for document in batch.documents]
