import pytest

from lucid import Brain
from tests.other_agents import write_files
from tests.support import git, write_store


@pytest.fixture
def home(own_machine):
    """`home(MEMORY=[...])` writes a Hermes home's stores, and opens it with no `init`."""

    def make(**stores):
        root = write_files(own_machine / ".hermes", {"config.yaml": "{}"})
        for store, texts in stores.items():
            write_store(root, store, texts)
        return Brain.open(root)

    return make


@pytest.fixture
def project(own_machine):
    folder = own_machine / "pottery"
    folder.mkdir()
    git(folder, "init", "--quiet")
    return folder
