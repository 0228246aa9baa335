import re
from pathlib import Path

import pytest

from lucid.model import LucidError
from lucid.workspace.settings import SCHEMA, parse_settings
from tests.other_agents import SAVED

MANUAL = (Path(__file__).parents[2] / "docs" / "settings.md").read_text()
EXAMPLE = re.search(r"(?s)```toml\n(.*?)```", MANUAL)[1]


def test_the_manual_has_each_key_and_choice_and_no_other():
    sections = dict(re.findall(r"(?ms)^## (?:Top level|`\[(\w+)[^\n]*)\n(.*?)(?=^## |\Z)", MANUAL))
    assert sections.keys() == SCHEMA.keys()
    for table, keys in SCHEMA.items():
        rows = dict(re.findall(r"(?m)^\| `(\w+)` \|(.*)$", sections[table]))
        assert rows.keys() == keys.keys()
        for key, kind in keys.items():
            choices = kind[0] if isinstance(kind, list) else kind
            for choice in choices if isinstance(choices, tuple) else ():
                assert f"`{choice}`" in rows[key]


@pytest.mark.parametrize("saved", SAVED)
def test_the_manuals_example_reads_however_it_is_saved(tmp_path, saved):
    settings = parse_settings(tmp_path, SAVED[saved](EXAMPLE).encode())
    assert settings.stores["HOUSE"].format == "markdown"
    assert settings.harnesses["telegram"].writes == "review"


def test_a_projects_store_reaches_no_other_harness_unasked(tmp_path):
    harnesses = parse_settings(tmp_path, EXAMPLE.encode()).harnesses
    assert [name for name, harness in harnesses.items() if "SHOP" in harness.reads] == ["shop"]
    assert {"USER", "HOUSE"} < set(harnesses["default"].reads)


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("stores.A.limt = 3", "did you mean 'stores.A.limit'"),
        ('stores.A.format = "claud"', "did you mean 'claude'"),
        ('stores.A.path = "memories/USER.md"', "the same path"),
        ('stores.A.path = "lucid.toml"', "another use"),
        ('harnesses.a.reads = ["NONE"]', "unknown store"),
    ],
)
def test_a_mistake_is_named(tmp_path, written, message):
    with pytest.raises(LucidError, match=message):
        parse_settings(tmp_path, written.encode())
