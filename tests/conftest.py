import gc
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from lucid.brain import Brain
from tests.support import git, write_store

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()  # or each full collection walks every module and test again


@pytest.fixture(autouse=True)
def own_machine(tmp_path_factory, monkeypatch):
    """No test sees the developer's brains, keys, git identity or model."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv(
        "HF_HOME", os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface"))
    )
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("LUCID_MODEL", "off")
    monkeypatch.setenv("LUCID_HERMES_PYTHON", "off")
    monkeypatch.setenv("LUCID_TODAY", "2027-01-02")
    for name in list(os.environ):
        if name.startswith(("XDG_", "GIT_AUTHOR", "GIT_COMMITTER", "CLAUDE_", "OPENCLAW_")):
            monkeypatch.delenv(name)
    for name in ("LUCID_BRAIN", "LUCID_KEY", "HERMES_HOME", "NO_COLOR", "EDITOR", "VISUAL"):
        monkeypatch.delenv(name, raising=False)
    return home


@pytest.fixture
def make_brain(tmp_path):
    """`make_brain(MEMORY=[...], USER=[...], settings="...")`: a real brain, with one commit."""

    def make(name="brain", settings=None, **stores):
        root = tmp_path / name
        root.mkdir(parents=True, exist_ok=True)
        for store, texts in stores.items():
            write_store(root, store, texts)
        if settings is not None:
            (root / "lucid.toml").write_text(settings)
        return Brain.init(root)

    return make


@pytest.fixture
def demo():
    return Brain.demo()


@pytest.fixture(scope="session")
def hermes_python():
    """The Python of an environment that holds the real hermes-agent."""
    found = os.environ.get("LUCID_TEST_HERMES_PYTHON")
    if not found:
        assert not os.environ.get("CI"), "CI must test against the real Hermes"
        pytest.skip("set LUCID_TEST_HERMES_PYTHON to test against the real Hermes")
    return found


@pytest.fixture
def hub(tmp_path):
    """An empty bare repository."""
    git(tmp_path, "init", "--bare", "--initial-branch=master", "hub.git")
    return tmp_path / "hub.git"


@pytest.fixture
def clone(tmp_path, hub):
    """`clone(name)`: a plain `git clone` of the hub, opened as a brain."""

    def make(name):
        git(tmp_path, "clone", hub, name)
        return Brain.open(tmp_path / name)

    return make


@pytest.fixture
def pair(make_brain, hub, clone):
    """`pair(MEMORY=[...])`: two machines that are in step."""

    def make(**contents):
        laptop = make_brain("laptop", **contents)
        laptop.remote.sync(str(hub))
        return laptop, clone("nas")

    return make
