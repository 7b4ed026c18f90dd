"""What the tests of the commands share."""

import json
import sys
from pathlib import Path
from typing import NamedTuple

COMMAND = [sys.executable, "-m", "axiomsearch.cli"]


T4 = {"d0": "cat sat", "d1": "dog sat", "d2": "cat cat dog ran", "d3": "bird"}


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]


def write_corpus(name, texts):
    Path(name).write_text("".join(json.dumps({"_id": id, "text": t}) + "\n" for id, t in texts.items()))
