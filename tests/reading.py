import bz2
import gzip
import json
import lzma

import zstandard

from axiomsearch.engine.sources import ReadOptions, read_file

PACKERS = {".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress, ".zst": zstandard.compress}
DOCUMENTS = [{"_id": f"d{n}", "text": f"crème\u2028😊{'x' * n}", "metadata": {"n": n}} for n in range(40)]
LINES = [json.dumps(document, ensure_ascii=False) for document in DOCUMENTS]
ROWS = [{"id": "007", "title": "Café, “new”", "text": 'a "b";\nc'}, {"id": "2", "text": "5 €"}]
TABLE = 'id,title,text\n007,"Café, “new”","a ""b"";\nc"\n2,,5 €\n'


def write(path, content):
    content = content.encode() if isinstance(content, str) else content
    path.write_bytes(PACKERS.get(path.suffix, bytes)(content))
    return path


def documents(path, **options):
    return [document for batch in read_file(path, ReadOptions(**options)) for document in batch.documents]
