"""Build the English word vectors that the package ships.

    pip install huggingface_hub onnxruntime safetensors "tokenizers<1" wordllama==0.4.0.post1
    python scripts/build_vectors.py

It downloads Xenova/all-MiniLM-L6-v2 from Hugging Face. The other model, l2_supercat, comes in the wordllama
package. A stem's vector joins what the two make of one word with that stem. Its size says how much the word
means: "please" is small and "refund" is large. One kind of processor always gives the same files.
"""

import argparse
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from axiomsearch.engine import get_analyzer

SIMILARITY = Path(__file__).resolve().parents[1] / "axioms" / "similarity"
MINILM = "Xenova/all-MiniLM-L6-v2"
COLUMNS = 160
LONGEST_STEM = 15
COMMON = 30_000  # the first words, to which the projections are fitted
BATCH = 64
BAG = 10  # words in a bag
BAGS_PER_WORD = 5
RARE_PULL = 1.8  # of a word that MiniLM has to split


class MiniLM:
    def __init__(self) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # so that sums have one order
        path = hf_hub_download(MINILM, "onnx/model_quantized.onnx")
        self._session = onnxruntime.InferenceSession(path, options)
        self._tokenizer = Tokenizer.from_file(hf_hub_download(MINILM, "tokenizer.json"))
        self._tokenizer.no_padding()
        numbers = self._tokenizer.get_vocab()
        self.vocabulary: list[str] = sorted(numbers, key=numbers.get)  # the commonest words first

    def embed(self, texts: list[str]) -> np.ndarray:
        """Each text's mean state. A batch holds texts of one length, so it needs no padding."""
        pieces = [encoding.ids for encoding in self._tokenizer.encode_batch(texts)]
        lengths = np.array([len(ids) for ids in pieces])
        vectors = np.zeros((len(texts), 384), np.float32)
        for length in np.unique(lengths):
            alike = np.flatnonzero(lengths == length)
            for rows in np.array_split(alike, len(alike) // BATCH + 1):
                ids = np.array([pieces[row] for row in rows])
                inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
                vectors[rows] = self._session.run(None, inputs)[0].mean(1)
        return vectors


def llama_vectors(words: list[str]) -> np.ndarray:
    """The sum of each word's pieces in wordllama."""
    folder = Path(str(distribution("wordllama").locate_file("wordllama")))
    pieces = load_file(folder / "weights" / "l2_supercat_256.safetensors")["embedding.weight"]
    tokenizer = Tokenizer.from_file(str(folder / "tokenizers" / "l2_supercat_tokenizer_config.json"))
    encodings = tokenizer.encode_batch(words, add_special_tokens=False)
    return np.array([pieces[encoding.ids].sum(0, np.float32) for encoding in encodings])


def wordnet_lemmas() -> list[str]:
    """The shortest first."""
    with np.load(SIMILARITY / "wordnet.npz") as arrays:
        texts = [arrays[name].tobytes().decode() for name in arrays if name.endswith("_lemmas")]
    return sorted(set("\n".join(texts).split("\n")), key=lambda lemma: (len(lemma), lemma))


def first_words(candidates: list[str]) -> dict[str, str]:
    """Each stem, and the first of the candidates that has it."""
    english = get_analyzer("english")
    words: dict[str, str] = {}
    for word in candidates:
        terms = english.scan_one(word).terms if word.isascii() and word.isalpha() else []
        if len(terms) == 1 and terms[0] and len(terms[0]) <= LONGEST_STEM:
            words.setdefault(terms[0], word)
    return words


def unit(rows: np.ndarray) -> np.ndarray:
    scaled: np.ndarray = rows / np.linalg.norm(rows, axis=-1, keepdims=True)
    return scaled


def principal_axes(rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The spread of the common words along each of their widest axes, and those axes as columns."""
    spread, axes = np.linalg.eigh(rows[:COMMON].T @ rows[:COMMON])
    return spread[::-1][:count], axes[:, ::-1][:, :count]


def joined(mini: np.ndarray, llama: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Both models' vectors side by side, cut to their widest axes. `whole` marks MiniLM's own words."""
    centred = unit(mini) - unit(mini)[whole].mean(0)
    spread, axes = principal_axes(centred, llama.shape[1])
    both = np.c_[unit(centred @ axes * spread**-0.25), unit(llama)]
    return unit(both @ principal_axes(both, COLUMNS)[1])


def pulls(model: MiniLM, words: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """How far each word draws the embedding of a bag of random words towards its own."""
    random = np.random.default_rng(0)
    shuffled = np.concatenate([random.permutation(len(words)) for _ in range(BAGS_PER_WORD)])
    bags = shuffled[: len(shuffled) // BAG * BAG].reshape(-1, BAG)
    embedded = model.embed([" ".join(bag) for bag in words[bags]])
    along = np.einsum("bwd,bd->bw", unit(vectors)[bags], embedded)
    measured = np.bincount(bags.ravel(), along.ravel()) / np.bincount(bags.ravel())
    # A few bags are noisy evidence, so lean on what the vector's length predicts.
    lengths = np.linalg.norm(vectors, axis=1)
    steadied: np.ndarray = 0.75 * measured + 0.25 * np.polyval(np.polyfit(lengths, measured, 1), lengths)
    return steadied


def sizes_of(pull: np.ndarray, llama: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """The geometric mean of the two models' verdicts, each about 1 for a rare word."""
    by_mini = np.ones(len(whole))
    by_mini[whole] = (pull.clip(0.2) / RARE_PULL) ** 1.25
    lengths = np.linalg.norm(llama, axis=1)
    sizes: np.ndarray = np.sqrt(by_mini * np.minimum(lengths / np.median(lengths[~whole]), 1.2))
    return sizes


def save(folder: Path, stems: list[str], vectors: np.ndarray, sizes: np.ndarray) -> None:
    keys = np.array(stems, f"S{LONGEST_STEM + 1}")
    order = np.argsort(keys)
    codes = np.rint(127 * vectors / np.abs(vectors).max(1, keepdims=True))
    folder.mkdir(parents=True, exist_ok=True)
    np.save(folder / "stems.npy", keys[order])
    np.save(folder / "codes.npy", codes[order].astype(np.int8))
    np.save(folder / "sizes.npy", sizes[order].astype(np.float32))


def build(folder: Path) -> None:
    model = MiniLM()
    chosen = first_words([*model.vocabulary, *wordnet_lemmas()])
    words = list(chosen.values())
    whole = np.isin(words, model.vocabulary)
    mini = model.embed(words)
    llama = llama_vectors(words)
    pull = pulls(model, np.array(words)[whole], mini[whole])
    save(folder, list(chosen), joined(mini, llama, whole), sizes_of(pull, llama, whole))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Build the English word vectors that the package ships.")
    parser.add_argument("folder", type=Path, nargs="?", default=SIMILARITY / "english", help="where to write")
    build(parser.parse_args().folder)
