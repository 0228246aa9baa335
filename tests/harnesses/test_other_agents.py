import pytest

from lucid.brain import Brain
from tests.other_agents import CLAUDE, OPENCLAW, adopted, topic


def cut(prompt):
    return [omission.subject.text for omission in prompt.left_out if omission.cut]


def bullets(count, padding=""):
    return "".join(f"- Fact {n:03} {padding}\n" for n in range(count))


def memory_folder(root, count, hook="hook", more=""):
    index = "".join(f"- [T{n}](t{n}.md) — {hook}\n" for n in range(count)) + more
    topics = {f"t{n}.md": topic(f"t{n}", "user", f"Fact {n}") for n in range(count)}
    return adopted(root, topics | {"MEMORY.md": index})


def test_claude_code_gets_the_index_less_its_header_and_block_comments(tmp_path):
    index = "---\na: b\n---\n# Index\n\n<!-- hidden -->\n\n- [A](a.md) — x <!-- in -->\r\n\n- b\n\n"
    brain = adopted(tmp_path / "m", {"MEMORY.md": index, "a.md": "A", "orphan.md": "Orphan"})
    prompt = brain.preview("claude-code")
    assert prompt.text == "> # Index\n> \n> - [A](a.md) — x <!-- in -->\n> \n> - b"
    assert [(o.subject.text, "orphan.md" in o.why) for o in prompt.left_out] == [("Orphan", True)]


def test_each_line_past_the_two_hundredth_is_named(tmp_path):
    prompt = memory_folder(tmp_path / "m", 203, more="- A loose note\n").preview("claude-code")
    assert cut(prompt) == ["Fact 200", "Fact 201", "Fact 202"]
    cut_line, not_shown = prompt.notes
    assert cut_line == "Line 204 of MEMORY.md is past the cut: - A loose note"
    assert not_shown.startswith("Not shown: the other instruction files")
    assert "> - [T199](t199.md) — hook\n> \n> WARNING: MEMORY.md is 204 lines" in prompt.text


def test_the_index_is_cut_by_utf16_units_on_a_line(tmp_path):
    prompt = memory_folder(tmp_path / "m", 100, "😀" * 150).preview("claude-code")
    assert cut(prompt) == [f"Fact {n}" for n in range(78, 100)]


def test_a_fact_moved_above_the_cut_is_loaded(tmp_path):
    brain = memory_folder(tmp_path / "m", 201)
    brain.edits.place([brain.facts[-1]], before=brain.facts[0])
    assert cut(brain.preview("claude-code")) == ["Fact 199"]


def test_a_store_that_the_agent_does_not_load_is_named(tmp_path):
    brain = adopted(tmp_path / "m", CLAUDE)
    brain.add("Is left-handed", "USER")
    (omission,) = brain.preview("claude-code").left_out
    assert omission.why == "Claude Code does not load USER by itself"


def test_openclaw_gets_small_files_whole(tmp_path):
    prompt = adopted(tmp_path / "w", OPENCLAW).preview("openclaw")
    names = ("USER.md", "MEMORY.md")
    parts = (f"## {tmp_path}/w/{name}\n{OPENCLAW[name].rstrip()}" for name in names)
    assert prompt.text.endswith("\n\n".join(parts)) and prompt.left_out == []


@pytest.mark.parametrize("saved", ["as it is", "crlf", "bom"])
def test_openclaw_drops_the_middle_and_each_fact_there_is_named(tmp_path, saved):
    brain = adopted(tmp_path / "w", {"USER.md": bullets(200, "😀" * 9)}, saved)
    prompt = brain.preview("openclaw")
    missing = [fact.text for fact in brain.facts if f"- {fact.text}" not in prompt.text]
    assert cut(prompt) == missing and 60 < len(missing) < 80
    assert "Fact 000" in prompt.text and "Fact 199" in prompt.text
    kept = prompt.text.partition("/USER.md\n")[2]
    returns = kept.count("\n") - 5 if saved == "crlf" else 0  # they take room, and are then dropped
    assert 3_990 < len(kept.encode("utf-16-le")) / 2 + returns <= 4_000


def test_openclaws_other_files_use_up_its_total(tmp_path):
    others = dict.fromkeys(("AGENTS.md", "SOUL.md"), "x" * 20_000) | {"IDENTITY.md": "x" * 19_000}
    prompt = adopted(tmp_path / "w", others | {"MEMORY.md": bullets(200)}).preview("openclaw")
    assert prompt.sections[-1].limit == 1_000 and cut(prompt)


def test_codex_shares_its_bytes_from_the_top_down(tmp_path):
    files = {"AGENTS.md": bullets(100, "語" * 100), "src/AGENTS.md": bullets(9, "語" * 100)}
    brain = adopted(tmp_path / "app", files)
    with (brain.root / "lucid.toml").open("a") as settings:
        settings.write('[stores.SRC]\npath = "../src/AGENTS.md"\n')
    assert not cut(brain.preview("codex"))  # a session at the top gets no nested file
    (tmp_path / "app/.git").mkdir()
    prompt = Brain.open(tmp_path / "app/src").preview("codex")
    kept = "".join(section.text for section in prompt.sections).removesuffix("\ufffd")
    assert 32_766 <= len(kept.encode()) <= 32_768
    assert [text[:8] for text in cut(prompt)] == [f"Fact 00{n}" for n in range(5, 9)]
    assert prompt.left_out[0].why.startswith("in part")


@pytest.mark.parametrize(
    ("line", "loaded"), [("@AGENTS.md", True), ("See @./AGENTS.md", True), ("`@AGENTS.md`", False)]
)
def test_claude_code_gets_a_file_that_claude_md_imports(tmp_path, line, loaded):
    brain = adopted(tmp_path / "app", {"AGENTS.md": "- Use tabs\n", "CLAUDE.md": line + "\n"})
    assert ("- Use tabs" in brain.prompt("claude-code")) == loaded
