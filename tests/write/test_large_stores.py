"""A write to a large store takes shorter ways than one to a small store, to the same result."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lucid.brain import Brain
from lucid.git import repository
from lucid.model import Fact, Snapshot, Store, StoreSpec
from lucid.storage.formats.base import format_of
from lucid.write.render import rendered
from tests.support import git, texts
from tests.sync.machines import is_clean, traces

SHELVES = [f"Shelf {number} holds jars, " + "and more jars, " * 40 + "§ 2" for number in range(240)]


def test_a_large_store_is_committed_whole_after_a_crash_too_and_can_be_erased(
    make_brain, monkeypatch
):
    brain = make_brain(MEMORY=SHELVES)
    first = brain.add("The ladder of the north room is short")

    def interrupted(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(repository, "write_blob", interrupted)
        brain.add("The broom is new")
    brain = Brain.open(brain.root)
    brain.add("The pail is red")
    assert is_clean(brain) and not git(brain.root, "fsck", "--strict").strip()
    assert git(brain.root, "show", "HEAD~1:memories/MEMORY.md").strip().endswith("The broom is new")
    brain.eraser.forget(first.id)
    assert texts(brain) == [*SHELVES, "The broom is new", "The pail is red"]
    assert not traces(brain.root, first.text) and is_clean(brain)


GAPS = ["\n§\n"] * 8 + ["\n\n§\n ", "\n§\n§\n", "\n § \n", "\r\n§\r\n", "\n§\n\ufeff"]


@given(
    gaps=st.lists(st.sampled_from(GAPS), max_size=6),
    top=st.sampled_from(["", "\n", "\ufeff"]),
    start=st.integers(0, 7),
    removed=st.integers(0, 3),
    added=st.lists(st.sampled_from(["Café", "Two\nlines", "See § 2"]), max_size=2),
)
def test_rendering_only_the_changed_stretch_gives_the_bytes_of_rendering_it_all(
    gaps, top, start, removed, added
):
    spec = StoreSpec("MEMORY", "MEMORY.md")
    content = top + "".join(f"Fact {n}{gap}" for n, gap in enumerate(gaps)) + "Last\n"
    files, delimited = {spec.path: content.encode()}, format_of(spec)
    old = [Fact(e.text, spec.name, e.text) for e in delimited.parse(spec, files)]
    new = old.copy()
    new[start : start + removed] = [replace(old[0], text=text) for text in added]
    if new and new[0].text.startswith("\ufeff"):
        return  # at the top of a file, that would be its byte order mark
    before = Snapshot({spec.name: Store(spec, tuple(old), files)})
    after = rendered(Snapshot({spec.name: Store(spec, tuple(new), files)}), before)
    assert after.stores[spec.name] == Store(spec, tuple(new), delimited.render(spec, files, new))
