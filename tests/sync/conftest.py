import pytest

from lucid.brain import Brain
from tests.support import git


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
