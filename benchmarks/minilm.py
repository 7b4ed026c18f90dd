"""Write runs of all-MiniLM-L6-v2 (8-bit ONNX, 256 pieces, one thread), for benchmarks.meaning.

pip install onnxruntime tokenizers huggingface_hub
python -m benchmarks.minilm FOLDER COLLECTION...

The documents' embeddings are kept in FOLDER, since they take minutes.
"""

import gzip
import json
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer

from .common import SHARED

MODEL = "Xenova/all-MiniLM-L6-v2"
DEPTH = 100
_PIECES, _CHARACTERS = 256, 4000


class Encoder:
    def __init__(self) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._model = onnxruntime.InferenceSession(
            hf_hub_download(MODEL, "onnx/model_quantized.onnx"), options
        )
        self._tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_PIECES)

    def __call__(self, texts: Sequence[str], noun: str) -> NDArray[np.float32]:
        start, means = time.process_time(), []
        for text in texts:
            ids = np.array([self._tokenizer.encode(text[:_CHARACTERS]).ids])
            given = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            means.append(self._model.run(None, given)[0][0].mean(axis=0))
        print(f"{len(texts) / (time.process_time() - start):.0f} {noun} a second")
        vectors: NDArray[np.float32] = means / np.linalg.norm(means, axis=1, keepdims=True)
        return vectors


def write_run(encode: Encoder, name: str, folder: Path) -> None:
    source = SHARED / "data" / "collections" / name
    documents = list(map(json.loads, gzip.decompress((source / "corpus.jsonl.gz").read_bytes()).splitlines()))
    topics = list(map(json.loads, (source / "queries.jsonl").read_bytes().splitlines()))
    if not (kept := folder / f"{name}.npy").exists():
        texts = [f"{document.get('title') or ''} {document['text']}".strip() for document in documents]
        np.save(kept, encode(texts, f"documents of {name}"))
    scores = encode([topic["text"] for topic in topics], f"queries of {name}") @ np.load(kept).T
    with (folder / f"{name}.run").open("w", encoding="utf-8") as run:
        for topic, own in zip(topics, scores, strict=True):
            for rank, row in enumerate(np.argsort(-own)[:DEPTH], 1):
                run.write(f"{topic['_id']} Q0 {documents[row]['_id']} {rank} {own[row]:.6f} minilm\n")


if __name__ == "__main__":
    encoder = Encoder()
    for collection in sys.argv[2:]:
        write_run(encoder, collection, Path(sys.argv[1]))
