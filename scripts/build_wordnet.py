"""Build the WordNet table that the package ships.

    python scripts/build_wordnet.py /usr/share/wordnet    # Debian's wordnet-base, WordNet 3.0

All that depends on one synset alone is worked out here, so that a Wu-Palmer score is one short scan.
"""

import argparse
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

TARGET = Path(__file__).resolve().parents[1] / "axioms" / "similarity"
PARTS = "noun", "verb", "adj", "adv"

Key = tuple[str, str]  # part of speech and file offset
ROOT: Key = ("root", "")  # NLTK's artificial ancestor of everything


class Synset(NamedTuple):
    name: str
    parents: list[Key]


def records(path: Path) -> list[list[str]]:
    """The fields of each line below the licence."""
    return [line.split() for line in path.read_text("utf-8").splitlines() if not line.startswith(" ")]


def read_senses(folder: Path, part: str) -> dict[str, list[str]]:
    """Each lemma's synsets, the commonest first."""
    return {fields[0]: fields[-int(fields[2]) :] for fields in records(folder / f"index.{part}")}


def read_synsets(folder: Path, part: str, senses: dict[str, list[str]]) -> dict[Key, Synset]:
    synsets = {}
    for offset, _, kind, size, *rest in records(folder / f"data.{part}"):
        lemma = re.sub(r"\(.*\)$", "", rest[0]).lower()
        count, *pointers = rest[2 * int(size, 16) :]
        links = [pointers[at : at + 2] for at in range(0, 4 * int(count), 4)]
        parents = [(part, target) for symbol, target in links if symbol in ("@", "@i")]
        synsets[part, offset] = Synset(f"{lemma}.{kind}.{senses[lemma].index(offset) + 1:02}", parents)
    return synsets


def hierarchy(synsets: dict[Key, Synset]) -> dict[str, list[int]]:
    """The arrays of `Hierarchy`, with sizes in place of starts."""

    @cache
    def depths(key: Key) -> tuple[int, int]:
        above = [depths(parent) for parent in synsets[key].parents]
        return (min(d[0] for d in above) + 1, max(d[1] for d in above) + 1) if above else (0, 0)

    @cache
    def climbs(key: Key) -> dict[Key, int]:
        steps = {key: 0}
        for parent in synsets[key].parents:
            for ancestor, count in climbs(parent).items():
                steps[ancestor] = min(count + 1, steps.get(ancestor, count + 1))
        return steps

    def distance(key: Key, ancestor: Key) -> int:
        """The shortest way may overshoot the ancestor and come down again."""
        if ancestor == ROOT:
            return max(climbs(key).values()) + 1
        return min(climbs(key)[top] + down for top, down in climbs(ancestor).items())

    def precedence(key: Key) -> tuple[int, bool, str]:
        """As NLTK chooses among common ancestors. Two nouns meet at `entity` before the artificial root."""
        return -depths(key)[0], key[0] != "noun", synsets[key].name

    numbers = {key: number for number, key in enumerate(synsets)}
    lines = {key: sorted({*climbs(key), ROOT}, key=precedence) for key in synsets}
    return {
        "sizes": [len(line) for line in lines.values()],
        "ancestors": [numbers[ancestor] for line in lines.values() for ancestor in line],
        "distances": [distance(key, ancestor) for key, line in lines.items() for ancestor in line],
        "min_depths": [depths(key)[0] for key in synsets],
        "max_depths": [depths(key)[1] for key in synsets],
    }


def text_array(lines: list[str]) -> np.ndarray:
    return np.frombuffer("\n".join(lines).encode(), np.uint8)


def build(folder: Path) -> None:
    senses = {part: read_senses(folder, part) for part in PARTS}
    synsets = {ROOT: Synset("*ROOT*", [])}
    for part in PARTS:
        synsets |= read_synsets(folder, part, senses[part])
    numbers = {key: number for number, key in enumerate(synsets)}
    arrays = {
        name: np.array(values, np.int32 if name == "ancestors" else np.uint8)
        for name, values in hierarchy(synsets).items()
    }
    for part in PARTS:
        firsts = sorted((numbers[part, offsets[0]], lemma) for lemma, offsets in senses[part].items())
        arrays[f"{part}_lemmas"] = text_array([lemma for _, lemma in firsts])
        arrays[f"{part}_steps"] = np.diff([number for number, _ in firsts], prepend=0).astype(np.int32)
        arrays[f"{part}_irregular"] = text_array([" ".join(row) for row in records(folder / f"{part}.exc")])
    np.savez_compressed(TARGET / "wordnet.npz", allow_pickle=False, **arrays)
    header = re.findall(r"(?m)^  \d+ (.*?) *$", (folder / "data.adv").read_text("utf-8"))
    (TARGET / "WORDNET-LICENSE.txt").write_text("\n".join(header) + "\n", "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Build the WordNet table that the package ships.")
    parser.add_argument("folder", type=Path, help="holds WordNet 3.0's index.*, data.* and *.exc files")
    build(parser.parse_args().folder)
