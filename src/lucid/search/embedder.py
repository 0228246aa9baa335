"""Texts as unit vectors, by MiniLM. Importing this module loads neither numpy nor the model."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from lucid.model import LucidError, digest
from lucid.search.model_files import ModelFiles, find_model

if TYPE_CHECKING:
    from lucid.search.vector_cache import Vectors

_MAX_TOKENS = 256
_MAX_CHARS = _MAX_TOKENS * 16
_MANY = 16  # texts that are worth threads
_BATCH = 1024  # texts between saves, so that an interrupted run keeps its work


def load_embedder(cache_dir: Path | None) -> Embedder | None:
    """Return the embedder, or None if the model is missing. Never use the network."""
    try:
        return Embedder(find_model(), cache_dir)
    except LucidError:
        return None


class Embedder:
    def __init__(self, files: ModelFiles, cache_dir: Path | None) -> None:
        from lucid.search.vector_cache import VectorCache

        weights = files.weights.resolve()
        name = digest(f"{weights.name} {weights.stat().st_size} {_MAX_TOKENS}")
        self._cache = VectorCache(cache_dir / f"{name}.bin") if cache_dir else None
        # The same on every machine that has this model, wherever its file is.
        self.model = f"{weights.stat().st_size} {_MAX_TOKENS}"
        self._files = files
        self._guard = threading.Lock()
        self._encode: Callable[[str], Vectors] | None = None
        # A task is matched against skills and then facts. Queries never reach the disk.
        self.embed_query = lru_cache(maxsize=4)(lambda text: self.embed([text], cache=False)[0])

    def embed(self, texts: Sequence[str], cache: bool = True) -> Vectors:
        """Return a unit row for each text. With `cache=False`, leave the disk alone."""
        import numpy as np

        from lucid.search.vector_cache import WIDTH

        known = self.cached(texts) if cache else {}
        missing = [text for text in dict.fromkeys(texts) if text not in known]
        for start in range(0, len(missing), _BATCH):
            batch = missing[start : start + _BATCH]
            fresh = dict(zip(batch, self._compute(batch), strict=True))
            known |= fresh
            if cache and self._cache:
                self._cache.put(fresh)
        return np.array([known[text] for text in texts], dtype=np.float32).reshape(-1, WIDTH)

    def cached(self, texts: Sequence[str]) -> dict[str, Vectors]:
        """Return the vectors that need no computing."""
        return self._cache.get(texts) if self._cache else {}

    def cache_size(self) -> int:
        """Return a number that changes when any process saves more vectors."""
        return self._cache.size() if self._cache else 0

    def load_meanwhile(self) -> None:
        """Start to load the model in a thread. That is native code, so it can use another core."""

        def load() -> None:
            with suppress(LucidError):  # its first use raises this again
                self._encoder()

        if self._encode is None:
            threading.Thread(target=load).start()

    def _encoder(self) -> Callable[[str], Vectors]:
        with self._guard:
            self._encode = self._encode or _load(self._files)
            return self._encode

    def _compute(self, texts: Sequence[str]) -> list[Vectors]:
        encode = self._encoder()
        if len(texts) < _MANY:
            return [encode(text) for text in texts]
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
            return list(pool.map(encode, texts))


def _load(files: ModelFiles) -> Callable[[str], Vectors]:
    # onnxruntime reports to its makers unless this is set before it is imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import numpy as np
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    try:
        tokenizer = Tokenizer.from_file(str(files.tokenizer)).compile()
        session = onnxruntime.InferenceSession(
            str(files.weights), options, providers=["CPUExecutionProvider"]
        )
    except Exception:  # neither library has a narrower base class
        raise LucidError(
            f"the embedding model in {files.tokenizer.parent} is damaged: "
            "delete it and run `lucid model fetch`"
        ) from None
    truncation = Truncation(max_length=_MAX_TOKENS)

    def encode(text: str) -> Vectors:
        # One text a call: the int8 model's output depends on what else is in a batch.
        text = text[:_MAX_CHARS].encode("utf-8", "replace").decode()
        ids = np.array([tokenizer.encode(text, padding=None, truncation=truncation).ids], np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        mean = session.run(None, inputs)[0][0].mean(axis=0)
        unit: Vectors = mean / np.linalg.norm(mean)
        return unit

    return encode
