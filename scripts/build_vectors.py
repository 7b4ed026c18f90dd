"""Build the English word vectors that the package ships.

    pip install huggingface_hub onnxruntime safetensors "tokenizers<1"
    pip install pyspellchecker==0.9.1 wordllama==0.4.0.post1
    python scripts/build_vectors.py /usr/share/wordnet    # Debian's wordnet-base, WordNet 3.0

It downloads Xenova/all-MiniLM-L6-v2 and the vocabulary of openai-community/gpt2 from Hugging Face. The other
model, l2_supercat, comes in the wordllama package.

A stem's vector joins what the two models make of one word with that stem, and of the stem's definitions. Its
size says how much the word means: "please" is small and "refund" is large. One kind of processor always gives
the same files.
"""

import argparse
import re
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from scipy.sparse import csr_array
from spellchecker import SpellChecker
from tokenizers import Tokenizer

from axiomsearch.engine import get_analyzer

TARGET = Path(__file__).resolve().parents[1] / "axioms" / "similarity" / "english"
MINILM = "Xenova/all-MiniLM-L6-v2"
GPT2 = "openai-community/gpt2"
COLUMNS = 160
LONGEST_STEM = 15
COMMON = 30_000  # the first words, to which the projections are fitted
BATCH = 64
BAG = 10  # words in a bag
BAGS_PER_WORD = 5
RARE_PULL = 1.8  # of a word that MiniLM has to split


class Synset(NamedTuple):
    words: list[str]  # its lemmas and its definition
    senses: dict[str, int]  # for each lemma, which of its senses this is, from 1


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


def llama_vectors(words: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The sum of each word's pieces in wordllama, and whether the word is one piece."""
    folder = Path(str(distribution("wordllama").locate_file("wordllama")))
    pieces = load_file(folder / "weights" / "l2_supercat_256.safetensors")["embedding.weight"]
    tokenizer = Tokenizer.from_file(str(folder / "tokenizers" / "l2_supercat_tokenizer_config.json"))
    split = [encoding.ids for encoding in tokenizer.encode_batch(words, add_special_tokens=False)]
    sums = np.array([pieces[ids].sum(0, np.float32) for ids in split])
    return sums, np.array([len(ids) == 1 for ids in split])


def web_words() -> list[str]:
    """GPT-2's vocabulary, the commonest first. It has words of computing that dictionaries lack."""
    numbers = Tokenizer.from_file(hf_hub_download(GPT2, "tokenizer.json")).get_vocab()
    return [piece.removeprefix("Ġ").lower() for piece in sorted(numbers, key=numbers.get)]  # Ġ is a space


def spoken_words() -> dict[str, int]:
    """How often each word occurs in film subtitles, the commonest first."""
    counts = SpellChecker().word_frequency.dictionary
    return dict(sorted(counts.items(), key=lambda item: -item[1]))


def records(path: Path) -> list[str]:
    """The lines of a WordNet file below its licence."""
    return [line for line in path.read_text("utf-8").splitlines() if not line.startswith(" ")]


def read_synsets(folder: Path, part: str) -> list[Synset]:
    synsets = {}
    for line in records(folder / f"data.{part}"):
        head, gloss = line.lower().split("|", 1)
        offset, _, _, size, *rest = head.split()
        text = " ".join([*rest[: 2 * int(size, 16) : 2], gloss.split('"')[0]])  # examples are in quotes
        synsets[offset] = Synset(re.findall("[a-z]+", text), {})
    for lemma, _, count, *rest in map(str.split, records(folder / f"index.{part}")):
        for sense, offset in enumerate(rest[-int(count) :], 1):
            synsets[offset].senses[lemma] = sense
    return list(synsets.values())


def lemmas_of(synsets: list[Synset]) -> list[str]:
    """The shortest first."""
    lemmas = {lemma for synset in synsets for lemma in synset.senses}
    return sorted(lemmas, key=lambda lemma: (len(lemma), lemma))


@cache
def stem_of(word: str) -> str:
    """Empty for a stop word, and for whatever else the table does not hold."""
    terms = get_analyzer("english").scan_one(word).terms if word.isascii() and word.isalpha() else []
    return terms[0] if len(terms) == 1 and terms[0] and len(terms[0]) <= LONGEST_STEM else ""


def first_words(candidates: list[str]) -> dict[str, str]:
    """Each stem, and the first of the candidates that has it."""
    words: dict[str, str] = {}
    for word in filter(stem_of, candidates):
        words.setdefault(stem_of(word), word)
    return words


def stem_matrix(bags: list[list[tuple[str, float]]], stems: list[str]) -> csr_array:
    """Bags × stems: the summed weights of a bag's words with that stem."""
    numbers = {stem: number for number, stem in enumerate(stems)}
    cells = [
        (weight, row, numbers[stem_of(word)])
        for row, bag in enumerate(bags)
        for word, weight in bag
        if stem_of(word) in numbers
    ]
    weights, rows, columns = zip(*cells, strict=True)
    return csr_array((weights, (rows, columns)), (len(bags), len(stems)), np.float32)


def unit(rows: np.ndarray) -> np.ndarray:
    scaled: np.ndarray = rows / np.linalg.norm(rows, axis=-1, keepdims=True).clip(1e-9)
    return scaled


def principal_axes(rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The spread of the common words along each of their widest axes, and those axes as columns."""
    spread, axes = np.linalg.eigh(rows[:COMMON].T @ rows[:COMMON])
    return spread[::-1][:count], axes[:, ::-1][:, :count]


def whitened(centred: np.ndarray, count: int, degree: float) -> np.ndarray:
    """Unit vectors on the widest axes. At degree 1 every axis has the same spread."""
    spread, axes = principal_axes(centred, count)
    return unit(centred @ axes * spread ** (-degree / 2))


def mended(llama: np.ndarray, mini: np.ndarray, in_llama: np.ndarray, in_mini: np.ndarray) -> np.ndarray:
    """A sum of pieces puts "carved" beside "car", so a split word leans on what MiniLM's vector predicts."""
    known = mini[in_llama & in_mini]
    ridge = 10 * np.eye(mini.shape[1])
    translation = np.linalg.solve(known.T @ known + ridge, known.T @ llama[in_llama & in_mini])
    lean = np.select([in_llama, in_mini], [0, 0.65], 0.4)[:, None]
    return unit((1 - lean) * llama + lean * unit(mini @ translation))


def joined(mini: np.ndarray, llama: np.ndarray, in_mini: np.ndarray, in_llama: np.ndarray) -> np.ndarray:
    """Both models' unit vectors side by side, cut to their widest axes."""
    mini = whitened(mini - mini[in_mini].mean(0), llama.shape[1], 0.5)
    return whitened(np.c_[mini, mended(llama, mini, in_llama, in_mini)], COLUMNS, 0)


def definitions(synsets: list[Synset], stems: list[str], vectors: np.ndarray) -> np.ndarray:
    """The direction of each stem's definitions, in which its first senses count most. Zero if it has none."""
    words = stem_matrix([[(word, 1) for word in synset.words] for synset in synsets], stems)
    senses = stem_matrix(
        [[(lemma, 1 / n) for lemma, n in synset.senses.items()] for synset in synsets], stems
    )
    meanings = unit(words @ vectors)
    return unit(senses.T @ unit(meanings - meanings.mean(0)))


def refined(vectors: np.ndarray, defined: np.ndarray, in_mini: np.ndarray) -> np.ndarray:
    """The models know little of a word that they split, so its definitions count more."""
    moved = unit(vectors + np.where(in_mini, 0.3, 0.7)[:, None] * defined)
    return whitened(moved - moved[:COMMON].mean(0), COLUMNS, 1)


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


def model_sizes(pull: np.ndarray, llama: np.ndarray, in_mini: np.ndarray) -> np.ndarray:
    """The geometric mean of the two models' verdicts, each about 1 for a rare word."""
    by_mini = np.ones(len(in_mini))
    by_mini[in_mini] = (pull.clip(0.2) / RARE_PULL) ** 1.25
    lengths = np.linalg.norm(llama, axis=1)
    sizes: np.ndarray = np.sqrt(by_mini * np.minimum(lengths / np.median(lengths[~in_mini]), 1.2))
    return sizes


def discounted(sizes: np.ndarray, spoken: dict[str, int], stems: list[str]) -> np.ndarray:
    """Words that are common in speech pad a chatty query, however rare they are in a collection."""
    counts = stem_matrix([list(spoken.items())], stems).toarray()[0]
    smaller: np.ndarray = sizes**0.65 * (1 + 10_000 * counts / counts.sum()) ** -0.15
    return smaller


def save(folder: Path, stems: list[str], vectors: np.ndarray, sizes: np.ndarray) -> None:
    keys = np.array(stems, f"S{LONGEST_STEM + 1}")
    order = np.argsort(keys)
    codes = np.rint(127 * vectors / np.abs(vectors).max(1, keepdims=True))
    folder.mkdir(parents=True, exist_ok=True)
    np.save(folder / "stems.npy", keys[order])
    np.save(folder / "codes.npy", codes[order].astype(np.int8))
    np.save(folder / "sizes.npy", sizes[order].astype(np.float32))


def build(wordnet: Path, target: Path) -> None:
    model = MiniLM()
    synsets = [synset for part in ("noun", "verb", "adj", "adv") for synset in read_synsets(wordnet, part)]
    spoken = spoken_words()
    chosen = first_words([*model.vocabulary, *lemmas_of(synsets), *web_words(), *spoken])
    stems = list(chosen)
    words = list(chosen.values())

    mini = model.embed(words)
    in_mini = np.isin(words, model.vocabulary)
    llama, in_llama = llama_vectors(words)
    sizes = model_sizes(pulls(model, np.array(words)[in_mini], mini[in_mini]), llama, in_mini)
    vectors = joined(unit(mini), unit(llama), in_mini, in_llama)
    defined = definitions(synsets, stems, vectors * sizes[:, None])
    save(target, stems, refined(vectors, defined, in_mini), discounted(sizes, spoken, stems))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Build the English word vectors that the package ships.")
    parser.add_argument("wordnet", type=Path, help="holds WordNet 3.0's index.* and data.* files")
    parser.add_argument("--target", type=Path, default=TARGET, help="the folder to write to")
    arguments = parser.parse_args()
    build(arguments.wordnet, arguments.target)
