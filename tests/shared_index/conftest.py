import os
import shutil

import pytest

from lucid.search.model_files import model_missing
from lucid.shared_index import background, packs
from tests.postgres import Postgres


@pytest.fixture(scope="session")
def server():
    programs = os.environ.get("LUCID_TEST_POSTGRES_BIN")
    if not programs:
        must = os.environ.get("CI") and shutil.which("micromamba")
        assert not must, "CI must test against a real PostgreSQL"
        pytest.skip("set LUCID_TEST_POSTGRES_BIN to test against a real PostgreSQL")
    with Postgres(programs) as running:
        yield running


@pytest.fixture
def name():
    """The name of the test's brain in the database."""
    return f"b{os.urandom(4).hex()}"


@pytest.fixture
def started(monkeypatch):
    """The brains whose update was asked for. None is started, so that a test decides when."""
    asked = []
    monkeypatch.setattr(background, "start_update", lambda workspace: asked.append(workspace.root))
    return asked


@pytest.fixture
def shared(server, make_brain, name, monkeypatch):
    """`shared(MEMORY=[...])`: a brain that may use the server, with its archive packed."""
    monkeypatch.delenv("LUCID_MODEL")
    if reason := model_missing():
        pytest.skip(reason)
    monkeypatch.setattr(packs, "SMALLEST_PACKED", 1)

    def make(folder="brain", called=name, more="", **stores):
        settings = f'[index]\npostgres = "{server.url}"\nname = "{called}"\n{more}'
        brain = make_brain(folder, settings, **stores)
        brain.allow()
        return brain

    return make
