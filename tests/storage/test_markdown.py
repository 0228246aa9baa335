from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lucid.model import Fact, LucidError, StoreSpec
from lucid.storage.formats.bullets import Written
from lucid.storage.formats.markdown import FORMAT
from lucid.storage.formats.outline import outline_of
from tests.other_agents import OPENCLAW, SAVED, adopted, fact_with, markdown_files, merge
from tests.support import CREDENTIAL, SECRET_FACT, all_git_objects

SPEC = StoreSpec("MEMORY", "MEMORY.md", "markdown")
MEMORY = OPENCLAW["MEMORY.md"]


def facts_of(content):
    entries = FORMAT.parse(SPEC, {SPEC.path: content.encode()})
    return [Fact(str(n), "MEMORY", e.text, form=e.form, **e.fields) for n, e in enumerate(entries)]


def rendered(content, facts):
    return FORMAT.render(SPEC, {SPEC.path: content.encode()}, facts)[SPEC.path].decode()


def memory(brain):
    return (brain.root / "MEMORY.md").read_bytes().decode()


@pytest.fixture
def brain(tmp_path):
    return adopted(tmp_path / "workspace", OPENCLAW)


@pytest.mark.parametrize("saved", SAVED)
def test_bullets_and_paragraphs_are_facts_under_their_headings(saved):
    assert [(f.topic, f.text) for f in facts_of(SAVED[saved](MEMORY))] == [
        ("MEMORY.md", "Long-term notes,\nwrapped by hand."),
        ("Servers", "The backup runs every night at 02:00"),
        ("Servers", "The NAS is at 10.0.0.5\n  - mounted on /mnt/nas\n  - 8 TB"),
        ("Servers", "The backup runs every night at 02:00."),
        ("Garden", "Tomatoes go out in May"),
        ("Garden", "The hose leaks"),
    ]


def test_front_matter_is_no_fact_and_a_rule_is_no_front_matter():
    assert [f.text for f in facts_of("---\ntags:\n- a\n---\n- b\n")] == ["b"]
    assert [f.text for f in facts_of("---\n- a\n\n---\n- b\n")] == ["a", "b"]


def test_a_no_break_space_after_a_marker_still_makes_a_bullet():
    facts = facts_of("##\xa0Home\n-\xa0a\n-\xa0b\n")
    assert [(fact.topic, fact.text) for fact in facts] == [("Home", "a"), ("Home", "b")]


def test_of_two_bullets_with_one_text_the_right_one_goes():
    content = "- same\n* same\n"
    assert [rendered(content, [kept]) for kept in facts_of(content)] == ["- same\n", "* same\n"]


@pytest.mark.parametrize("at", range(3))
def test_a_fact_comes_back_on_its_own_side_of_a_code_block(at):
    content = "## Run\n\nFirst:\n\n```\na\n```\n\nThen:\n\n```\nb\n```\n\nDone.\n"
    facts = facts_of(content)
    without = rendered(content, facts[:at] + facts[at + 1 :])
    left = facts_of(without)
    assert rendered(without, [*left[:at], facts[at], *left[at:]]) == content


def test_the_subject_is_the_headings_below_the_title():
    content = "# Notes\n- a\n## Cat\n### Food\n- fish\n## Dog\n### Food\n- fish\n"
    facts = facts_of(content)
    assert [fact.context for fact in facts] == [(), ("Cat", "Food"), ("Dog", "Food")]
    assert rendered(content, facts[::2]) == content.replace("- fish\n", "\n", 1)


@pytest.mark.parametrize("saved", SAVED)
def test_merging_two_bullets_and_reverting_gives_the_same_bytes(tmp_path, saved):
    brain = adopted(tmp_path / "workspace", OPENCLAW, saved)
    before = markdown_files(brain.root)
    outcome = merge(brain, brain.facts[1], brain.facts[3], "Backups run nightly at 02:00")
    expected = MEMORY.replace("The backup runs every night", "Backups run nightly", 1)
    assert memory(brain) == SAVED[saved](expected.replace(f"* {facts_of(MEMORY)[3].text}\n", ""))
    brain.history.revert(outcome.rev)
    assert markdown_files(brain.root) == before


def test_a_revert_by_fact_puts_a_bullet_back_as_it_was_written(brain):
    outcome = brain.edits.remove([fact_with(brain, "NAS"), fact_with(brain, "Long-term")])
    brain.edits.edit(fact_with(brain, "hose"), "The hose is mended")
    brain.history.revert(outcome.rev)
    assert memory(brain) == MEMORY.replace("leaks", "is mended")


def test_an_edit_keeps_the_marker_and_the_nested_lines(brain):
    fact = fact_with(brain, "NAS")
    brain.edits.edit(fact, fact.text.replace("0.5", "0.6"))
    assert memory(brain) == MEMORY.replace("0.0.5", "0.0.6")
    content = "- a\n\t- b\n\t\t- c\n"
    (fact,) = facts_of(content)
    assert rendered(content, [replace(fact, text="x" + fact.text[1:])]) == "- x\n\t- b\n\t\t- c\n"


def test_a_new_fact_goes_under_its_topic_and_never_takes_another_subject(brain):
    brain.add("Basil likes sun", topic="garden")
    brain.add("The router is new", topic="Servers")
    assert brain.add("Prefers tea").topic == "Notes"
    brain.add("Prefers trains")
    brain.add("Speaks Portuguese", "USER")
    expected = MEMORY.replace("02:00.\n", "02:00.\n* The router is new\n")
    assert memory(brain) == (
        expected + "- Basil likes sun\n\n## Notes\n\n- Prefers tea\n- Prefers trains\n"
    )
    assert (brain.root / "USER.md").read_text() == OPENCLAW["USER.md"] + "- Speaks Portuguese\n"


def test_a_new_topic_moves_the_bullet_and_a_move_gives_it_a_new_topic(brain):
    hose, tomatoes = fact_with(brain, "hose"), fact_with(brain, "Tomatoes")
    brain.edits.label([hose.id], topic="Repairs")
    assert memory(brain).endswith("1. Tomatoes go out in May\n\n## Repairs\n\n- The hose leaks\n")
    brain.edits.place([hose.id], before=tomatoes.id)
    assert [(f.id, f.topic) for f in brain.facts[4:6]] == [
        (hose.id, "Garden"),
        (tomatoes.id, "Garden"),
    ]


def test_archived_and_private_facts_leave_the_agents_sight_and_come_back(brain):
    before, nas = markdown_files(brain.root), fact_with(brain, "NAS")
    brain.edits.move([nas.id], "ARCHIVE")
    brain.add("Takes insulin", "PRIVATE")
    assert markdown_files(brain.root).keys() == before.keys()
    assert "NAS" not in memory(brain)
    assert brain.search("mounted")[0].store == "ARCHIVE"
    brain.edits.move([nas.id], "MEMORY")
    assert (brain.fact(nas.id).text, brain.fact(nas.id).topic) == (nas.text, "Servers")


def test_a_credential_stays_out_of_git_in_a_bullet_and_in_a_code_block(tmp_path):
    content = f"{MEMORY}- {SECRET_FACT}\n\n```\n{SECRET_FACT}\n```\n"
    brain = adopted(tmp_path / "workspace", OPENCLAW | {"MEMORY.md": content})
    brain.add("Basil likes sun", topic="Servers")
    assert memory(brain).count(CREDENTIAL) == 2
    assert CREDENTIAL not in all_git_objects(brain.root)
    assert len(brain.snapshot("HEAD").facts) == len(brain.facts) - 1


def test_a_text_that_cannot_be_a_bullet_is_refused(brain):
    with pytest.raises(LucidError, match="bullet"):
        brain.add("---")
    assert memory(brain) == MEMORY


words = st.text("abc 語*#>-1.`", min_size=1, max_size=6).map(lambda text: "w" + text.strip())
blocks = st.one_of(
    st.builds("{} {}\n".format, st.sampled_from(["-", "*", "2.", "  -", "10)"]), words),
    st.builds("- {}\n{}- {}\n".format, words, st.sampled_from(["  ", "    ", "\t"]), words),
    st.builds("{} {}\n".format, st.sampled_from(["#", "##", "###"]), st.sampled_from("ABC")),
    words.map("{}\n".format),
    st.sampled_from(
        [
            *("\n", "\n", "\n\n", " \n", "***\n", "> quoted\n", "\n    indented code\n"),
            *("\n| a | b |\n|--|--|\n| - c | d |\n\n", "```\n- x\n\n# y\n```\n"),
            *("<!-- - hidden\n\n-->\n", "\n<div>\nhtml\n</div>\n\n", "\n[ref]: /url\n\n"),
            "\nA\n---\n",
        ]
    ),
)
documents = st.builds(
    lambda parts, saved: SAVED[saved]("".join(parts)),
    st.lists(blocks, max_size=12),
    st.sampled_from(list(SAVED)),
)
lines = st.sampled_from(["new", "# h", "- b", "  in", "", "```", "<!--", "| a |", "\tt", "1. n"])
new_texts = st.lists(lines, min_size=1, max_size=4).map(lambda ls: "\n".join(ls).strip() or "x")
steps = st.tuples(
    st.sampled_from(["add", "edit", "remove", "move", "topic"]),
    st.integers(0, 20),
    st.integers(0, 20),
    new_texts,
    st.sampled_from(["", "A", "New"]),
)


def other_lines(content):
    """The lines that belong to no fact."""
    found = outline_of(content.removeprefix("\ufeff")).blocks
    return [line for block in found if not block.text for line in block.source.splitlines()]


@settings(max_examples=400)
@given(documents, st.lists(steps, max_size=3))
def test_all_that_was_not_edited_keeps_its_bytes(content, edits):
    outline = outline_of(content)
    assert "".join(block.gap + block.source for block in outline.blocks) + outline.tail == content
    facts = facts_of(content)
    assert rendered(content, facts) == content
    for action, one, other, text, topic in edits:
        at = one % (len(facts) or 1)
        if action == "add" or not facts:
            facts.insert(one, Fact("", "MEMORY", text, topic=topic))
        elif action == "edit":
            facts[at] = replace(facts[at], text=text)
        elif action == "topic":
            facts[at] = replace(facts[at], topic=topic)
        elif action == "move":
            facts.insert(other, facts.pop(at))
        else:
            del facts[at]

    result = rendered(content, facts)
    assert sorted(f.text for f in facts_of(result)) == sorted(f.text for f in facts)
    written = iter(other_lines(result))
    assert all(line in written for line in other_lines(content) if line.strip())
    for fact in set(facts) & set(facts_of(content)):
        assert Written.read(fact.form).source.rstrip("\r\n") in result
    filed = [(f.text, f.topic) for f in facts_of(result)]
    assert all((f.text, f.topic) in filed for f in facts if f.topic)


def test_a_fact_stays_under_its_heading_when_only_the_order_disagrees():
    content = "## Cat\n- fish\n## Dog\n- meat\n"
    assert rendered(content, facts_of(content)[::-1]) == content


def test_imports_and_obsidians_markup_are_no_facts():
    content = "@AGENTS.md\n@~/a/b\n\n%% aside %%\n\n![[a.png]]\n\n$$\nx\n$$\n\n@sam reviews\n"
    assert [fact.text for fact in facts_of(content)] == ["@sam reviews"]


@pytest.mark.parametrize("topic", ["C#", "Room #", "##"])
def test_a_new_heading_reads_back_as_its_topic(brain, topic):
    assert brain.add("Kept", topic=topic).topic == topic
