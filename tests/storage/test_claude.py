from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lucid.brain import Brain
from lucid.model import KINDS, Fact, LucidError, StoreSpec, replacing
from lucid.storage.formats.claude import FORMAT
from lucid.write.policy import Intent
from tests.other_agents import (
    CLAUDE,
    SAVED,
    adopted,
    fact_with,
    markdown_files,
    merge,
    topic,
    write_files,
)
from tests.support import CREDENTIAL, SECRET_FACT, all_git_objects, git

INDEX = CLAUDE["MEMORY.md"]


@pytest.fixture
def brain(tmp_path):
    return adopted(tmp_path / "memory", CLAUDE)


def read(brain, name="MEMORY.md"):
    return (brain.root / name).read_bytes().decode()


def changed(brain):
    now = {name: data.decode() for name, data in markdown_files(brain.root).items()}
    return {name for name in now | CLAUDE if now.get(name) != CLAUDE.get(name)}


@pytest.mark.parametrize("saved", SAVED)
def test_a_topic_file_is_a_fact_of_its_type_in_the_order_of_the_index(tmp_path, saved):
    facts = adopted(tmp_path / "memory", CLAUDE, saved).facts
    assert [f.kind for f in facts] == ["identity", "preference", "preference", "project", "fact"]
    assert facts[3].text == (
        "Staging listens on port 8080.\n\n**Why:** see [[mocks]] and [[tests|the rule]]."
    )


@pytest.mark.parametrize("saved", SAVED)
def test_merging_two_files_and_reverting_gives_the_same_bytes(tmp_path, saved):
    brain = adopted(tmp_path / "memory", CLAUDE, saved)
    before = markdown_files(brain.root)
    outcome = merge(brain, brain.facts[1], brain.facts[2])
    expected = CLAUDE | {
        "MEMORY.md": INDEX.replace("- [No mocks](feedback_mocks.md) — same again\n", ""),
        "staging.md": CLAUDE["staging.md"].replace("[[mocks]]", "[[tests]]"),
    }
    del expected["feedback_mocks.md"]
    assert markdown_files(brain.root) == {n: SAVED[saved](t).encode() for n, t in expected.items()}
    brain.history.revert(outcome.rev)
    assert markdown_files(brain.root) == before
    assert git(brain.root, "status", "--porcelain") == ""


def test_a_revert_by_fact_brings_back_the_file_its_line_and_the_links(brain):
    outcome = brain.edits.remove([brain.facts[1]])
    assert "see [[mocks]] and the rule." in read(brain, "staging.md")
    brain.edits.edit(brain.facts[0], "The user is a backend engineer at a bank.")
    brain.history.revert(outcome.rev)
    assert changed(brain) == {"user_role.md"}


def test_adding_makes_a_file_and_a_line(brain):
    brain.add("Never push to main: open a pull request", kind="constraint")
    assert read(brain) == INDEX + (
        "- [Never push to main](never-push-to-main.md) — Never push to main: open a pull request\n"
    )
    assert read(brain, "never-push-to-main.md") == topic(
        "never-push-to-main",
        "feedback",
        "Never push to main: open a pull request",
        '"Never push to main: open a pull request"',
    )
    brain.edits.edit(brain.facts[-1], "Always open a pull request")
    assert "Never" not in read(brain) + read(brain, "never-push-to-main.md")


@pytest.mark.parametrize("text", ["Memory", "CLAUDE", "../../x", "語", "?!"])
def test_no_text_names_a_file_that_has_another_use(brain, text):
    brain.add(text)
    (name,) = changed(brain) - {"MEMORY.md"}
    assert name.lower() not in ("memory.md", "claude.md") and "/" not in name
    assert brain.facts[-1].text == text


def test_an_edit_keeps_the_header_and_mends_a_hook_that_it_made_false(brain):
    fact = fact_with(brain, "8080")
    brain.edits.edit(fact, fact.text + " Ask first.")
    assert read(brain) == INDEX
    brain.edits.edit(fact.id, fact.text.replace("8080", "9090"))
    assert read(brain, "staging.md") == CLAUDE["staging.md"].replace("8080", "9090")
    assert read(brain) == INDEX.replace("8080", "9090")


def test_reordering_moves_only_the_line(brain):
    brain.edits.place([fact_with(brain, "Grafana")], before=brain.facts[0])
    line = "- [Dashboards](dashboards.md) — where latency is shown\n"
    assert read(brain) == INDEX.replace(line, "").replace("- [Role]", line + "- [Role]")
    assert changed(brain) == {"MEMORY.md"}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_survives_whether_or_not_a_header_can_say_it(brain, kind):
    brain.edits.label(brain.facts, kind=kind)
    brain.add("New", kind=kind)
    (brain.root / "user_role.md").write_text(read(brain, "user_role.md") + "Likes Go.\n")
    assert {fact.kind for fact in Brain.open(brain.root).facts} == {kind}
    assert read(brain, "dashboards.md") == CLAUDE["dashboards.md"]


def test_a_constraint_changes_no_header_and_another_kind_only_its_type(brain):
    brain.edits.label([fact_with(brain, "8080")], kind="constraint")
    assert not changed(brain)
    brain.edits.label([fact_with(brain, "8080")], kind="fact")
    assert read(brain, "staging.md") == CLAUDE["staging.md"].replace("project", "reference")


def test_repairs_list_orphans_and_drop_dead_links(tmp_path):
    files = CLAUDE | {"orphan.md": topic("orphan", "user", "Cycles, see [[gone]].", "Cycling")}
    del files["user_role.md"]
    brain = adopted(tmp_path / "memory", files)
    brain.add("New")
    assert "orphan" not in read(brain)
    reasons = []
    while repair := next(FORMAT.repairs(brain.snapshot().stores["MEMORY"]), None):
        reasons.append(repair[0])
        assert brain.writer.write(repair[1], Intent("repair")).rev
    assert all(n in r for n, r in zip(("orphan.md", "user_role"), reasons, strict=True))
    assert "- [Cycles](orphan.md) — Cycling\n" in read(brain) and "Role" not in read(brain)
    assert brain.facts[-1].text == "Cycles, see [[gone]]."


def test_nothing_of_lucids_is_markdown_that_claude_code_would_scan(brain):
    brain.edits.move([brain.facts[0]], "ARCHIVE")
    for store in ("USER", "EPISODES", "PRIVATE"):
        brain.add(f"Something for {store}", store)
    with pytest.raises(LucidError, match="takes every Markdown file"):
        brain.shelf.create("deploy", "Deploys")
    assert set(markdown_files(brain.root)) == set(CLAUDE) - {"user_role.md"}
    assert len(brain.facts) == 8 and git(brain.root, "status", "--porcelain") == ""


def test_a_credential_in_a_body_header_or_hook_stays_out_of_git(tmp_path):
    files = CLAUDE | {
        "MEMORY.md": INDEX + f"- [A](a.md) — login\n- [C](c.md) — {SECRET_FACT}\n",
        "a.md": topic("a", "user", SECRET_FACT, SECRET_FACT),
        "b.md": topic("b", "user", "Plain", SECRET_FACT),
        "c.md": "Also plain",
    }
    brain = adopted(tmp_path / "memory", files)
    brain.edits.edit(fact_with(brain, CREDENTIAL), "The password is in the vault")
    assert CREDENTIAL not in all_git_objects(brain.root) + read(brain, "a.md")
    assert "vault" in git(brain.root, "show", "HEAD:a.md")


def test_a_folder_outside_the_brain_is_a_store(make_brain, tmp_path):
    folder = write_files(tmp_path / "elsewhere" / "memory", CLAUDE)
    before = markdown_files(folder)
    brain = make_brain(settings=f'stores.CODE.path = "{folder}"')
    brain.edits.move([fact_with(brain, "backend")], "MEMORY")
    assert not (folder / "user_role.md").exists()
    brain.history.undo()
    assert markdown_files(folder) == before


pieces = st.sampled_from(["a", "語", "\n", "---\n", "k: v\n", "[x](y.md)", "<!--", '"', "]", "#"])
texts = st.lists(pieces, min_size=1, max_size=6).map(lambda parts: "".join(parts).strip() or "z")


@given(st.sampled_from(list(SAVED)), st.permutations(range(5)), st.lists(texts, max_size=3), texts)
def test_any_facts_read_back_in_order_and_other_files_keep_their_bytes(saved, order, new, edit):
    spec = StoreSpec("MEMORY", ".", "claude")
    files = {name: SAVED[saved](text).encode() for name, text in CLAUDE.items()}
    old = [Fact("", "MEMORY", e.text, form=e.form, **e.fields) for e in FORMAT.parse(spec, files)]
    assert FORMAT.render(spec, files, old) == files
    _, edited, *kept = (old[at] for at in order)
    facts = [*kept, replace(edited, text=edit), *(Fact("", "MEMORY", text) for text in new)]
    result = FORMAT.render(spec, files, facts)
    assert [entry.text for entry in FORMAT.parse(spec, result)] == [fact.text for fact in facts]
    assert sum(result.get(name) == data for name, data in files.items()) == len(kept)
    assert b"## Project" in result["MEMORY.md"]


def test_a_type_within_braces_is_read_and_changed(tmp_path):
    content = "---\nname: a\nmetadata: {node_type: memory, type: user, b: c}\n---\nText\n"
    brain = adopted(tmp_path / "memory", {"MEMORY.md": "- [A](a.md)\n", "a.md": content})
    assert brain.facts[0].kind == "identity"
    brain.edits.edit(brain.facts[0], kind="project")
    assert read(brain, "a.md") == content.replace("user", "project")


def test_the_parts_of_a_split_fact_stay_in_its_section(brain):
    change = replacing(brain.facts[2], ["Integration tests", "A real database"])
    brain.writer.write(change, Intent("split"))
    assert "(a-real-database.md) — A real database\n\n## Project" in read(brain)
