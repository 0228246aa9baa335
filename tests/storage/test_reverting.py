"""A revert gives back the bytes around a fact too, whatever else has changed since."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lucid.storage.formats.line_merge import merged_files
from tests.other_agents import CLAUDE, OPENCLAW, SAVED, adopted, fact_with, markdown_files
from tests.support import CREDENTIAL, SECRET_FACT, all_git_objects, git

FENCE = f"\n```\n{SECRET_FACT}\n```\n"


def rewrite(file, old, new):
    assert old in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(old, new))


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("words", ["Staging listens", "backend engineer", "Latency"])
def test_a_topic_file_comes_back_after_the_agent_has_written(tmp_path, saved, words):
    brain = adopted(tmp_path / "memory", CLAUDE, saved)
    before = markdown_files(brain.root)
    outcome = brain.edits.move([fact_with(brain, words)], "ARCHIVE")
    rewrite(brain.root / "MEMORY.md", b"same again", b"once more")
    brain.history.revert(outcome.rev)
    rewrite(brain.root / "MEMORY.md", b"once more", b"same again")
    assert markdown_files(brain.root) == before


@pytest.mark.parametrize("saved", SAVED)
def test_each_undo_gives_the_same_bytes_beside_credentials(tmp_path, saved):
    memory = OPENCLAW["MEMORY.md"].replace("* The NAS", f"* {SECRET_FACT}\n* The NAS")
    memory = memory.replace("\n## Garden", FENCE + "\n## Garden")
    brain = adopted(tmp_path / "workspace", OPENCLAW | {"MEMORY.md": memory}, saved)
    before = markdown_files(brain.root)
    for write in (
        lambda: brain.add("New", topic="Elsewhere"),
        lambda: brain.edits.remove([fact_with(brain, "02:00."), fact_with(brain, "Long-term")]),
        lambda: brain.edits.remove([fact_with(brain, "Tomatoes"), fact_with(brain, "hose")]),
    ):
        write()
        brain.history.undo()
        assert markdown_files(brain.root) == before
    assert CREDENTIAL not in all_git_objects(brain.root)
    assert "| pi | dns |" in git(brain.root, "show", "HEAD:MEMORY.md")


def test_a_repair_is_reverted_after_later_edits(tmp_path):
    brain = adopted(tmp_path / "memory", CLAUDE | {"orphan.md": "Nothing links here.\n"})
    outcome = brain.review.accept(next(p for p in brain.dream() if "orphan.md" in p.reason))
    brain.edits.remove([brain.facts[0]])
    brain.history.revert(outcome.rev)
    assert "orphan.md" not in (brain.root / "MEMORY.md").read_text()


def test_a_heading_stays_while_a_later_fact_stands_under_it(tmp_path):
    brain = adopted(tmp_path / "workspace", OPENCLAW)
    brain.add("First", topic="Pets")
    first = brain.history.log()[0]
    brain.add("Second", topic="Pets")
    brain.add("Third", topic="Cars")
    brain.history.revert(first.rev)
    assert [(f.topic, f.text) for f in brain.facts if f.store == "MEMORY"][-2:] == [
        ("Pets", "Second"),
        ("Cars", "Third"),
    ]


@given(st.lists(st.sampled_from(["keep", "drop", "change", "add"]), min_size=2), st.data())
def test_edits_to_different_lines_are_all_kept(edits, data):
    ours = data.draw(st.sets(st.sampled_from(range(len(edits)))))

    def version(chosen):
        spelt = {"keep": "{0}\n", "drop": "", "change": "{0}x\n", "add": "{0}\n{0}y\n"}
        lines = (
            spelt[e if n in chosen else "keep"].format(n) + f"{n}.\n" for n, e in enumerate(edits)
        )
        return {"file": "".join(lines).encode()}

    every = set(range(len(edits)))
    assert merged_files(version(()), version(ours), version(every - ours)) == version(every)


def test_two_edits_to_one_line_do_not_merge():
    assert merged_files({"a": b"1\n2\n"}, {"a": b"1\n3\n"}, {"a": b"1\n4\n"}) is None
