"""Another package's adapter works as Lucid's own do, and no other code names an agent."""

import ast
import importlib.metadata
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import lucid as package
from lucid.brain import Brain
from lucid.harnesses import registry
from lucid.prompt.loaded_files import cut_from
from lucid.storage.audience import audience_of
from lucid.workspace.settings import SCHEMA
from tests.projects import make_project
from tests.support import LUCID, lucid
from tests.tui.person import at_the_workbench

AGENT = re.compile(r"(?i)hermes|claude|openclaw|codex|gemini")
# `format = "claude"` is a documented setting, and formats say whose they are in their repairs.
FORMAT_NAMES = {"claude", "lucid.storage.formats.claude"}
FORMAT_MODULES = {"storage/formats/claude.py", "storage/formats/delimited.py"}
EXCEPTIONS = {
    ("storage/skills.py", "hermes"),  # `metadata.hermes.tags` is a field of SKILL.md
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A folder into which pip has installed the toy adapter."""
    target = tmp_path_factory.mktemp("site")
    options = ["--no-index", "--no-build-isolation", "--no-cache-dir", "--target", target]
    source = Path(__file__).with_name("toy_adapter")
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *options, source], check=True)
    return target


def forget_adapters():
    for cached in (registry.entry_points, registry.all_adapters, registry.adapter_named):
        cached.cache_clear()


@pytest.fixture
def toy_home(site, monkeypatch):
    """Toy's memory, on a machine where this process and its children have the adapter."""
    paths = filter(None, [str(site), os.environ.get("PYTHONPATH")])
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(paths))
    monkeypatch.syspath_prepend(site)
    forget_adapters()
    monkeypatch.setitem(SCHEMA["harnesses"], "layout", ("lucid", *registry.entry_points()))
    home = Path.home() / ".toy"
    home.mkdir()
    (home / "toy.json").write_text("{}")
    (home / "notes.md").write_text(f"- The kettle is blue\n- {'Long note ' * 30}\n- Past the cap\n")
    (home / "owner.md").write_text("- Speaks Welsh\n")
    yield home
    forget_adapters()


def test_a_strangers_agent_is_adopted_and_previewed(toy_home):
    assert "Adopted 4 facts" in lucid(toy_home, "init").stderr
    shown = lucid(toy_home, "prompt", "--harness", "toy")
    assert shown.stdout.index("The kettle is blue") < shown.stdout.index("Speaks Welsh")
    assert "Past the cap" not in shown.stdout
    assert "harness toy has no room for 2 facts" in lucid(toy_home, "check").stdout


def test_a_strangers_home_opens_from_the_working_folder(toy_home, monkeypatch):
    monkeypatch.chdir(toy_home)
    assert "The kettle is blue" in Brain.open().prompt("toy")


async def test_a_strangers_agent_is_in_the_picker_and_the_prompt_view(toy_home):
    async with at_the_workbench(None) as person:
        await person.click("Open Toy")
        await person.press("5")
        assert "The kettle is blue" in person.screen and "Past the cap" not in person.screen
        await person.click("Left out")
        assert "Toy stops after 200 characters" in person.screen


def test_a_strangers_project_file_has_its_own_scope_and_audience(toy_home, tmp_path):
    files = {"AGENTS.md": "- Run the linter first\n", "TOY.md": "- Run the linter first\n"}
    brain = Brain.init(make_project(tmp_path / "shop", files))
    spec = brain.settings.stores["TOY"]
    assert (spec.scope, spec.role, spec.readers) == ("project", "instructions", ("toy",))
    assert [audience_of(fact, brain.settings).file for fact in brain.facts] == ["MEMORY", "TOY"]
    assert brain.prompt("toy") == files["TOY.md"]


def test_a_sign_decides_even_beside_a_folder_of_memories(toy_home):
    (toy_home / "memories").mkdir()
    (toy_home / "memories" / "old.md").write_text("An old note")
    assert "The kettle is blue" in Brain.init(toy_home).prompt("toy")


def test_a_cap_names_the_facts_that_it_cuts_from_a_delimited_file(make_brain):
    store = make_brain(MEMORY=["Likes tea", "Likes tea with milk", "Owns a cat"]).snapshot().stores
    cut = cut_from(store["MEMORY"], 20, 100, "full")
    assert [(o.subject.text, o.why) for o in cut] == [
        ("Likes tea with milk", "in part: full"),
        ("Owns a cat", "full"),
    ]


def test_the_registry_finds_what_the_standard_library_finds(toy_home):
    points = importlib.metadata.entry_points(group=registry.GROUP)
    assert registry.entry_points() == {point.name: (point.module, point.attr) for point in points}
    assert {"toy", "hermes"} <= registry.entry_points().keys()


def test_a_plain_brains_prompt_imports_no_adapter_that_it_does_not_need(toy_home, make_brain):
    code = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); "
    code += "from lucid.cli.main import main; main()"
    command = [LUCID[0], "-c", code, "--brain", make_brain(MEMORY=["Likes tea"]).root, "prompt"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "Likes tea" in output and "lucid.harnesses.registry" in output
    assert not re.search(r"lucid_toy|openclaw|codex|claude_code|importlib\.metadata", output)


def test_an_adapter_that_does_not_load_is_named_and_breaks_nothing_else(tmp_path):
    (tmp_path / "site/bad-1.dist-info").mkdir(parents=True)
    (tmp_path / "site/bad-1.dist-info/entry_points.txt").write_text(
        "[lucid.harnesses]\nbad = no_such_module:Bad\n"
    )
    paths = filter(None, [str(tmp_path / "site"), os.environ.get("PYTHONPATH")])
    brain = Brain.init(make_project(tmp_path / "shop"))
    done = lucid(brain.root, "check", "--json", env={**os.environ, "PYTHONPATH": ":".join(paths)})
    assert done.returncode == 0
    assert "the adapter bad does not load" in json.dumps(json.loads(done.stdout))


def words_of(tree):
    """Yield each name and string in the code. Docstrings and comments may give examples."""
    docstrings = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if id(node) not in docstrings:
            yield from (value for _, value in ast.iter_fields(node) if isinstance(value, str))


def test_no_code_outside_the_adapters_names_an_agent():
    source = Path(package.__file__).parent
    found = set()
    for file in source.rglob("*.py"):
        path = file.relative_to(source).as_posix()
        if not path.startswith("harnesses/") and path not in FORMAT_MODULES:
            words = set(words_of(ast.parse(file.read_text()))) - FORMAT_NAMES
            found |= {(path, word) for word in words if AGENT.search(word)}
    assert found == EXCEPTIONS
