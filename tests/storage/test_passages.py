"""Facts and passages are placed on their lines, and a passage's edit leaves all other bytes."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lucid import Brain, LucidError
from lucid.model import Fact, Store, StoreSpec
from lucid.storage.formats.base import format_of
from lucid.storage.passages import fact_positions, passages_of, rewriting

RULES = """\
---
paths: ["kiln/**"]
---
# Studio

## Firing
<!-- observed: 2026-05-10 | status: active -->
- Fire slowly,
  and vent the room.

Run it with:

```sh
make fire
```

| cone | heat |
| --- | --- |
| 6 | 1222 |

---

## Glazes are mixed on Mondays

## Clay
Wedge twice.
"""


def store_of(files, format="markdown", path="RULES.md"):
    spec = StoreSpec("MEMORY", path, format)
    files = {name: text.encode() for name, text in files.items()}
    entries = format_of(spec).parse(spec, files)
    facts = tuple(Fact(str(at), "MEMORY", entry.text) for at, entry in enumerate(entries))
    return Store(spec, facts, files)


def listed(store):
    return [(at.line, passage.kind) for passage, at in passages_of(store).items()]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_markdown_is_placed_alike_however_it_is_saved(newline, mark):
    store = store_of({"RULES.md": mark + RULES.replace("\n", newline)})
    assert [at.line for at in fact_positions(store).values()] == [8, 11, 26]
    assert listed(store) == [(1, "markup"), (13, "code"), (17, "table"), (23, "heading")]
    code = list(passages_of(store))[1]
    assert (code.text, code.context) == ("```sh\nmake fire\n```", ("Firing", "Run it with:"))


def test_delimited_facts_are_placed_past_odd_delimiters():
    text = "§\r\none\r\ntwo\r\n\r\n§\r\n§\r\n\r\none\r\n § \r\nlast"
    store = store_of({"RULES.md": text}, "delimited")
    assert [at.line for at in fact_positions(store).values()] == [2, 8, 10]


def test_an_index_gives_all_but_its_topics_own_rows():
    index = "# Memory\n- [Kiln](kiln.md) — hot\n  and slow\n- Port 80\n- [Gone](gone.md) — old\n"
    files = {"MEMORY.md": index, "kiln.md": "---\nname: kiln\n---\n\nFire slowly.\n"}
    store = store_of(files, "claude", ".")
    assert list(fact_positions(store).values()) == [("kiln.md", 5)]
    assert listed(store) == [(4, "note"), (5, "note")]


def test_equal_passages_have_their_own_ids_and_are_edited_apart():
    store = store_of({"RULES.md": "```\nls\n```\n\n```\nls\n```"})
    first, second = passages_of(store)
    assert first.id != second.id
    (edit,) = rewriting(store, second, "```\npwd\n```")
    assert edit.after["RULES.md"] == b"```\nls\n```\n\n```\npwd\n```"
    with pytest.raises(LucidError, match="changed this passage"):
        rewriting(store._replace(files=edit.after), second, "```\ncd\n```")


PARTS = [
    "- a b",
    "  c",
    "",
    "",
    "# T",
    "## H",
    "```",
    "x\x0cy",
    "|p|q|",
    "|-|-|",
    "> q",
    "<!-- n -->",
]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PARTS), max_size=14), st.sampled_from(["\n", "\r\n"]))
def test_every_text_is_on_its_line_and_an_edit_touches_only_those(lines, newline):
    store = store_of({"RULES.md": newline.join(lines)})
    for fact, at in zip(store.facts, fact_positions(store).values(), strict=True):
        assert re.sub(r"^- ", "", lines[at.line - 1]).strip() == fact.text.split("\n")[0]
    for passage, at in passages_of(store).items():
        own = passage.text.split("\n")
        start, end = at.line - 1, at.line - 1 + len(own)
        assert lines[start:end] == own
        (edit,) = rewriting(store, passage, "new")
        wanted = newline.join((*lines[:start], "new", *lines[end:]))
        assert edit.after["RULES.md"].decode() == wanted


def test_a_file_is_named_from_the_project_and_by_a_links_target(tmp_path):
    (tmp_path / "AGENTS.md").write_text("# Rules\n\n- Use tabs\n")
    (tmp_path / "CLAUDE.md").symlink_to("AGENTS.md")
    brain = Brain.init(tmp_path)
    location = brain.locate(brain.facts[0].id)
    assert (str(location), location.scope) == ("AGENTS.md:3", "project")


def test_a_private_fact_has_its_line(make_brain):
    brain = make_brain(MEMORY=["one"])
    brain.add("first", "PRIVATE")
    assert brain.locate(brain.add("second", "PRIVATE")).line == 2
