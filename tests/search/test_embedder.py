import os
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from lucid.model import LucidError
from lucid.search.embedder import load_embedder
from lucid.search.model_files import find_model, model_missing

TEXTS = [f"The service number {n} listens on port {8000 + n}" for n in range(20)]


def test_switched_off_it_says_why(monkeypatch):
    monkeypatch.setenv("LUCID_MODEL", "off")
    assert load_embedder(None) is None
    assert "LUCID_MODEL=off" in model_missing()


def test_without_the_files_it_says_how_to_get_them(model, monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    assert load_embedder(None) is None
    assert "lucid model fetch" in model_missing()


def test_a_failed_fetch_is_one_line(model, tmp_path):
    script = (
        "from lucid.model import LucidError; from lucid.search.model_files import fetch_model\n"
        "try: fetch_model()\nexcept LucidError as error: print(error)"
    )
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        hub = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        env = os.environ | {"HF_HUB_CACHE": str(tmp_path), "HF_ENDPOINT": hub, "no_proxy": "*"}
        done = subprocess.run([sys.executable, "-c", script], env=env, capture_output=True)
    assert done.stdout.startswith(b"could not download")
    assert (done.stdout.count(b"\n"), done.stderr) == (1, b"")


def test_a_chosen_folder_serves_and_a_damaged_one_is_named(model, monkeypatch, tmp_path):
    expected = load_embedder(None).embed(["hello"])
    for path in find_model():
        shutil.copy(path, tmp_path)
    monkeypatch.setenv("LUCID_MODEL", str(tmp_path))
    assert np.array_equal(load_embedder(None).embed(["hello"]), expected)
    (tmp_path / "model_quantized.onnx").write_bytes(b"cut short")
    with pytest.raises(LucidError, match="damaged"):
        load_embedder(None).embed(["hello"])


def test_any_text_gives_a_unit_row(model):
    rows = load_embedder(None).embed(["", "\ud800", "日本語", "word " * 20_000])
    assert np.allclose(np.linalg.norm(rows, axis=1), 1)


def test_cached_vectors_equal_fresh_ones_and_hold_no_text(model, tmp_path):
    load_embedder(tmp_path).embed(TEXTS)
    fresh = load_embedder(None)
    cached = load_embedder(tmp_path).cached(TEXTS)
    assert all(np.array_equal(cached[text], fresh.embed([text])[0]) for text in TEXTS)
    assert not any(b"listens" in path.read_bytes() for path in tmp_path.iterdir())


def test_a_truncated_cache_mends_itself(model, tmp_path):
    expected = load_embedder(tmp_path).embed(TEXTS)
    [path] = tmp_path.glob("*.bin")
    os.truncate(path, path.stat().st_size // 2 + 7)
    assert np.array_equal(load_embedder(tmp_path).embed(TEXTS), expected)
    assert len(load_embedder(tmp_path).cached(TEXTS)) == len(TEXTS)


def test_writers_share_one_cache(model, tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: load_embedder(tmp_path).embed(TEXTS[n::4]), range(4)))
    assert len(load_embedder(tmp_path).cached(TEXTS)) == len(TEXTS)


def test_the_runtime_keeps_no_telemetry(model, tmp_path):
    env = os.environ | {"LUCID_MODEL": str(find_model().tokenizer.parent)}
    env |= {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    env.pop("ORT_DISABLE_TELEMETRY", None)
    script = "from lucid.search.embedder import load_embedder; load_embedder(None).embed(['a'])"
    subprocess.run([sys.executable, "-c", script], env=env, check=True)
    assert not list(tmp_path.iterdir())
