import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lucid.brain import Brain
from lucid.harnesses.openclaw import layout, workspace_files
from lucid.storage.json5 import load_json5
from tests.other_agents import adopted, write_files

SETTINGS = """\ufeff// mine\r
{
  gateway: {url: 'http://localhost/*', note: "it's, ] fine"},  /* a, } b */
  agents: {
    defaults: {bootstrapMaxChars: 5000, bootstrapTotalMaxChars: +9e3,},
    entries: {main: {}, shop: {workspace: '~/shop', 'bootstrapMaxChars': 0x400}, mail: {},},
  },
}
"""
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


@given(values, st.booleans())
def test_any_json_is_json5(value, escaped):
    assert load_json5(json.dumps(value, ensure_ascii=escaped)) == value


def test_what_json5_adds_is_read():
    text = r"""{$a: 'x\'"\x41\
y', null: [.5, 5., -0xF, // end
    ],}"""
    assert load_json5(text) == {"$a": "x'\"Ay", "null": [0.5, 5.0, -15]}


@pytest.mark.parametrize("text", ["{a: b}", "{a: 'open}", "[1 2]", "{a: 1 /* open"])
def test_what_is_not_json5_is_refused(text):
    with pytest.raises(ValueError):
        load_json5(text)


@pytest.mark.parametrize(
    ("workspace", "expected"),
    [
        (".openclaw/workspace", {"": 8000, "USER.md": 4000, "MEMORY.md": 5000}),
        (".openclaw/workspace-mail", {"": 8000, "USER.md": 4000, "MEMORY.md": 5000}),
        ("shop", {"": 8000, "USER.md": 1024, "MEMORY.md": 1024}),
        ("unrelated", {"": 59000, "USER.md": 4000, "MEMORY.md": 20000}),
    ],
)
def test_each_agent_has_its_own_caps(own_machine, workspace, expected):
    write_files(own_machine, {".openclaw/openclaw.json": SETTINGS})
    root = write_files(own_machine / workspace, {"SOUL.md": "x" * 1000, "MEMORY.md": "- a\n"})
    assert layout.limits(root) == expected
    assert (root in workspace_files.workspaces()) == (workspace != "unrelated")


def test_the_preview_cuts_where_the_settings_say(own_machine):
    memory = "".join(f"- Note number {n} about the greenhouse\n" for n in range(200))
    brain = adopted(own_machine / ".openclaw/workspace", {"MEMORY.md": memory, "SOUL.md": "x"})
    assert not brain.preview("openclaw").left_out
    write_files(own_machine, {".openclaw/openclaw.json": SETTINGS})
    assert "room for 5,000 of" in Brain.open(brain.root).preview("openclaw").notes[0]
