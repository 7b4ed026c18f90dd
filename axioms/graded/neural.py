"""Axioms that ask a neural model. They need the `neural` extra, and fetch the model on first use."""

import os
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from axiomsearch.engine.errors import UsageError

from ..features.features import Features
from ..grades import GradedRule
from ..pairs import Values


@dataclass(frozen=True, repr=False)
class EMBEDDING(GradedRule):
    """Prefer the document whose sentence embedding is closer to the query's."""

    model: Any = "sentence-transformers/all-MiniLM-L6-v2"  # a name, a folder, or a loaded model

    label = "cosine of the embeddings"

    def value(self, features: Features) -> Values:
        model = _load("SentenceTransformer", self.model) if isinstance(self.model, str) else self.model
        texts = [features.hits.query.text, *_passages(features)]
        vectors = np.asarray(model.encode(texts, normalize_embeddings=True, show_progress_bar=False))
        return np.asarray(vectors[1:] @ vectors[0])


@dataclass(frozen=True, repr=False)
class CROSS_ENCODER(GradedRule):
    """Prefer the document that a cross-encoder rates higher when it reads it with the query."""

    model: Any = "cross-encoder/ms-marco-MiniLM-L6-v2"

    label = "the cross-encoder's score"

    def value(self, features: Features) -> Values:
        model = _load("CrossEncoder", self.model) if isinstance(self.model, str) else self.model
        pairs = [(features.hits.query.text, passage) for passage in _passages(features)]
        return np.asarray(model.predict(pairs, show_progress_bar=False))


def _passages(features: Features) -> list[str]:
    return [" ".join(filter(None, fields)) for fields in features.hits.statistics.texts(features.hits.docs)]


def _load(kind: str, name: str) -> Any:
    """A model in a folder is loaded anew once its files change."""
    files = sorted(filter(Path.is_file, Path(name).absolute().rglob("*"))) if os.path.isdir(name) else []
    return _loaded(kind, name, tuple((file, file.stat().st_mtime_ns, file.stat().st_size) for file in files))


@lru_cache(maxsize=2)
def _loaded(kind: str, name: str, version: tuple[object, ...]) -> Any:
    try:
        library = import_module("sentence_transformers")
        logging = import_module("transformers.utils.logging")
    except ImportError:
        raise UsageError("neural axioms need an extra: pip install '.[neural]'") from None
    had_bars = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        return getattr(library, kind)(name)
    except Exception as error:  # the hub, the network and the model's files fail in many ways
        raise UsageError(
            f"cannot load the model {name!r:.80}: {type(error).__name__}: {' '.join(str(error).split()):.200}"
        ) from error
    finally:
        if had_bars:
            logging.enable_progress_bar()
