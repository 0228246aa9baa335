"""Where the embedding model is on disk, and the one function that downloads it."""

import logging
import os
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from lucid.model import LucidError

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_TOKENIZER = "tokenizer.json"
_WEIGHTS = "onnx/model_quantized.onnx"
_PATIENCE_SECONDS = 5


class ModelFiles(NamedTuple):
    tokenizer: Path
    weights: Path


def find_model() -> ModelFiles:
    """Return the model's files. Raise LucidError with the reason if there are none."""
    _require("onnxruntime", "tokenizers")
    if chosen := os.environ.get("LUCID_MODEL"):
        if files := _files_in(Path(os.path.expanduser(chosen))):
            return files
        raise LucidError(f"LUCID_MODEL={chosen} is not a folder with {_TOKENIZER} and {_WEIGHTS}")
    stored = _hub_cache() / f"models--{REPOSITORY.replace('/', '--')}"
    with suppress(OSError):
        revision = (stored / "refs" / "main").read_text().strip()
        # Another program may have moved `main` on without fetching these files.
        for folder in (stored / "snapshots" / revision, *sorted(stored.glob("snapshots/*"))):
            if files := _files_in(folder):
                return files
    raise LucidError("the embedding model is not on this machine: run `lucid model fetch`")


def model_missing() -> str | None:
    """Return why words alone are used, or None where the model is ready."""
    try:
        find_model()
    except LucidError as error:
        return str(error)
    return None


def fetch_model() -> None:
    """Download the model into the Hugging Face cache, unless it is already at hand."""
    if (reason := model_missing()) is None:
        return
    if os.environ.get("LUCID_MODEL"):
        raise LucidError(reason)
    _require("onnxruntime", "tokenizers", "huggingface_hub")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub as hub

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        # A download retries for a long time; one plain request fails at once when offline.
        hub.get_session().head(hub.hf_hub_url(REPOSITORY, _TOKENIZER), timeout=_PATIENCE_SECONDS)
        for name in (_TOKENIZER, _WEIGHTS):
            hub.hf_hub_download(REPOSITORY, name, cache_dir=_hub_cache())
    except Exception as error:  # the hub's HTTP client, and so its errors, differ by version
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise LucidError(f"could not download {REPOSITORY}: {cause}") from None


def _require(*modules: str) -> None:
    if os.environ.get("LUCID_MODEL", "").lower() == "off":
        raise LucidError("the embedding model is switched off by LUCID_MODEL=off")
    if not all(map(find_spec, modules)):
        raise LucidError("the embedding model needs an extra: install lucid-brain[semantic]")


def _files_in(folder: Path) -> ModelFiles | None:
    for weights in (folder / _WEIGHTS, folder / Path(_WEIGHTS).name):
        if os.path.isfile(weights) and os.path.isfile(folder / _TOKENIZER):
            return ModelFiles(folder / _TOKENIZER, weights)
    return None


def _hub_cache() -> Path:
    """Return the folder that huggingface_hub uses, which is too slow to import for a search."""
    setting = os.environ.get
    home = setting("HF_HOME") or f"{setting('XDG_CACHE_HOME') or '~/.cache'}/huggingface"
    folder = setting("HF_HUB_CACHE") or setting("HUGGINGFACE_HUB_CACHE") or f"{home}/hub"
    return Path(os.path.expandvars(os.path.expanduser(folder)))
