import pytest

from lucid.search.engine import SearchEngine
from lucid.search.model_files import model_missing


@pytest.fixture
def model(monkeypatch):
    monkeypatch.delenv("LUCID_MODEL", raising=False)
    if reason := model_missing():
        pytest.skip(reason)


@pytest.fixture(params=["words", "model"])
def finder(request, monkeypatch, tmp_path):
    """A finder on words alone, and again with the model."""
    if request.param == "model":
        request.getfixturevalue("model")
    else:
        monkeypatch.setenv("LUCID_MODEL", "off")
    return SearchEngine(tmp_path)
