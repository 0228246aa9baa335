import os
import subprocess
import sys

import pytest

from lucid.model import LucidError
from lucid.workspace.settings import parse_settings


def parsed(root, postgres, more='name = "home"'):
    return parse_settings(root, f'[index]\npostgres = "{postgres}"\n{more}'.encode()).shared_index


@pytest.mark.parametrize(
    "postgres",
    [
        "postgresql://me:hunter2@nas/lucid",
        "postgres://me%40x:hunter2/3@nas:5432/lucid",
        "postgresql://nas/lucid?sslmode=require&pass%77ord=hunter2",
        "host=nas password = 'hunter2'",
        "host=nas sslpassword=hunter2",
    ],
)
def test_a_password_is_refused_and_not_repeated(tmp_path, postgres):
    with pytest.raises(LucidError, match="no password") as refusal:
        parsed(tmp_path, postgres)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    "postgres", ["postgresql://me@nas:5432/lucid", "service=lucid", "host=nas passfile=/etc/pass"]
)
def test_any_other_connection_string_is_taken(tmp_path, postgres):
    assert parsed(tmp_path, postgres) == (postgres, "home")


@pytest.mark.parametrize("more", ["", 'name = "a; DROP TABLE b"', 'name = "Home"'])
def test_the_name_is_needed_and_is_never_sql(tmp_path, more):
    with pytest.raises(LucidError, match=r"index\.name"):
        parsed(tmp_path, "service=lucid", more)


def test_with_no_setting_nothing_is_imported(make_brain):
    script = (
        "import sys, lucid; brain = lucid.Brain.open(sys.argv[1])\n"
        "fact = brain.add('Keeps hens', 'ARCHIVE')\n"
        "assert brain.agent().recall('hens') and 'hens' in brain.prompt(task='hens')\n"
        "brain.eraser.forget(fact.id)\n"
        "print([m for m in sys.modules if m.startswith(('psycopg', 'pgv', 'lucid.shared_index'))])"
    )
    command = [sys.executable, "-c", script, os.fspath(make_brain(MEMORY=["Prefers tea"]).root)]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "[]\n"
