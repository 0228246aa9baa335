"""`why` names the conversation whose write gave a fact its wording, and never another."""

import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lucid import Brain, Fact, Origin
from lucid.conversations.attribution import Record, remover_of, teacher_of
from lucid.conversations.service import Conversations
from lucid.harnesses.claude_code.home_folder import memory_folder
from lucid.harnesses.file_writes import Write, from_command, from_versions
from tests.conversations import transcripts as made
from tests.conversations.transcripts import claude, hermes, memory, rewrote, said, tool, typed
from tests.other_agents import write_files
from tests.support import git, lucid

RULE, WEAKER = "Never fire or open the kiln at night.", "Never open the kiln at night."
CLAY = "Use stoneware clay for mugs."


def why(brain, text=RULE):
    origin = brain.why(next(fact.id for fact in brain.facts if text in fact.text))
    return origin.session, origin.said


def changed_by(brain, before, after=None, store="MEMORY"):
    conversations, old = Conversations(brain.workspace), Fact("", store, before)
    conversations.update()
    origin = conversations.trace(old, after and replace(old, text=after))
    return origin and origin.session


def test_the_command_gives_the_date_the_platform_and_the_users_words(home):
    brain = home(MEMORY=[RULE, CLAY])
    hermes(brain.root, "one", 3, said("Hello"), said("It is loud"), memory("add", RULE), said("Ok"))
    rule, clay = brain.facts

    told = json.loads(lucid(brain.root, "why", rule.id, "--json").stdout)

    wanted = {"harness": "hermes", "platform": "telegram", "session": "one", "date": "2026-12-03"}
    assert told.items() >= (wanted | {"said": "It is loud"}).items()
    assert json.loads(lucid(brain.root, "why", clay.id, "--json").stdout) == dict.fromkeys(told)
    assert f"wrote <     + {RULE}" in lucid(brain.root, "why", rule.id, "--conversation").stdout


@pytest.mark.parametrize(
    "decoy",
    [
        memory("add", RULE, result={"success": False, "error": "Memory is full."}),
        memory("add", RULE, result={"success": True, "message": "Entry already exists."}),
        memory("add", RULE)[:1],  # it was interrupted
        memory("add", RULE, target="user"),
        memory("add", f"{RULE} Unless it rains."),
        said(RULE) + said(RULE, "assistant") + made.called("read_file", {"path": "x"}, [RULE]),
        made.called("write_file", {"path": "/notes/MEMORY.md", "content": RULE}, {"bytes": 9}),
    ],
)
def test_what_did_not_write_the_fact_is_never_named(home, decoy):
    brain = home(MEMORY=[RULE], USER=[RULE])
    hermes(brain.root, "early", 1, said("Early"), decoy)
    hermes(brain.root, "late", 9, said("Late"), decoy)
    assert brain.why(brain.facts[0].id) == Origin()
    hermes(brain.root, "true", 5, said("True"), memory("add", RULE))
    assert why(brain) == ("true", "True")


def test_a_copy_a_move_and_a_waiting_write_yield_to_the_write_itself(home):
    brain, write = home(ARCHIVE=[RULE]), memory("add", RULE)
    staged = memory("add", RULE, result={"success": True, "staged": True})
    hermes(brain.root, "waited", 1, staged)
    hermes(brain.root, "true", 2, said("True"), write)
    hermes(brain.root, "compacted", 3, said("[CONTEXT COMPACTION] They spoke."), write)
    hermes(brain.root, "tidied", 4, memory("remove", old="Never fire"), memory("add", RULE))
    hermes(brain.root, "same", 5, memory("replace", RULE, "at night"), staged)
    assert why(brain) == ("true", "True")
    hermes(brain.root, "dropped", 6, memory("remove", old="Never fire"))
    hermes(brain.root, "again", 7, said("Again"), memory("add", RULE))
    assert why(brain) == ("again", "Again")


@pytest.mark.parametrize(
    ("turn", "source", "words"),
    [
        ("Review the conversation above and save what matters.", "cli", "Mine"),
        ('[System note: A new day.]\n\n[Replying to: "Hi"]\n\nYours', "cli", "Yours"),
        ("[CONTEXT SUMMARY]: x\n--- END OF CONTEXT SUMMARY ---\nYours", "cli", "Yours"),
        ('[IMPORTANT: The user has invoked the "glaze" skill.]\nIts steps', "cli", "/glaze"),
        ("[IMPORTANT: Background process 4 has ended.]", "cli", None),
        ("Find the kiln's manual", "subagent", None),
        ("Write the daily report", "cron", None),
    ],
)
def test_only_the_users_own_words_are_given_as_theirs(home, turn, source, words):
    brain = home(MEMORY=[RULE])
    hermes(brain.root, "one", 3, said("Mine"), said(turn), memory("add", RULE), source=source)
    assert why(brain) == ("one", words)


def test_older_session_files_are_read_and_a_reviews_copy_is_passed_over(home):
    brain, turn = home(MEMORY=[RULE, CLAY]), said("Mine") + memory("add", RULE)
    timed = [message | {"timestamp": "2026-12-04T09:00:00"} for message in turn]
    meta = {"role": "session_meta", "platform": "discord"}
    made.write_lines(brain.root / "sessions/20261203_080000_aa.jsonl", [meta, *timed])
    review = turn + said("Review the conversation above.") + memory("add", CLAY)
    saved = {"session_start": "2026-12-04T08:59:59", "messages": review}
    made.write_lines(brain.root / "sessions/session_20261204_085959_bb.json", [saved])

    origin = brain.why(brain.facts[0].id)

    assert origin[:4] == ("hermes", "discord", "20261203_080000_aa", "2026-12-04")
    assert why(brain, CLAY) == ("20261204_085959_bb", "Mine")


def test_a_change_is_traced_to_the_write_that_reworded_or_removed_the_fact(home):
    brain = home(MEMORY=[WEAKER])
    hermes(brain.root, "made", 1, memory("add", "Never fire it."), memory("replace", RULE, "Never"))
    hermes(brain.root, "failed", 2, memory("remove", old="fire or", result={"success": False}))
    hermes(brain.root, "weakened", 3, memory("replace", WEAKER, "Never"))
    hermes(brain.root, "dropped", 4, memory("remove", old="stoneware clay"))
    hermes(brain.root, "other", 5, memory("remove", old="kiln"), memory("remove", old="tea"))

    assert changed_by(brain, RULE, WEAKER) == "weakened"
    assert changed_by(brain, WEAKER) == "other"
    assert changed_by(brain, CLAY) == "dropped"
    assert changed_by(brain, CLAY, store="USER") is None
    assert changed_by(brain, "The team meets on Fridays.") is None


def test_claude_codes_write_is_found_past_rewrites_refusals_and_other_projects(project):
    file, other = project / "CLAUDE.md", project.with_name("pottery-two")
    file.write_text(f"- By hand.\n- {RULE}\n- {CLAY}\n")
    (project / "src").mkdir()
    first, second = f"- By hand.\n- {RULE}\n", f"* {RULE}\n* By hand.\n* {CLAY}\n"
    noise = typed("Skill text", isMeta=True) + typed("<system-reminder>x</system-reminder>")
    claude(project / "src", "true", 2, typed("True"), noise, rewrote(file, "- By hand.\n", first))
    claude(project, "carried", 3, typed("Add clay"), rewrote(file, first, second))
    claude(project, "refused", 4, typed("No"), rewrote(file, "", second, is_error=True))
    claude(other, "foreign", 5, typed("Foreign"), rewrote(other / "CLAUDE.md", "", second))
    brain = Brain.open(project)

    assert why(brain) == ("true", "True")
    assert why(brain, CLAY) == ("carried", "Add clay")
    assert why(brain, "By hand") == (None, None)
    assert brain.search_conversations("Foreign").messages == []


def test_a_fork_is_not_taken_for_the_session_that_it_copies(project):
    (project / "CLAUDE.md").write_text(f"- {RULE}\n")
    turn = typed("Mine") + rewrote(project / "CLAUDE.md", "", f"- {RULE}")
    claude(project, "true", 2, turn, typed("It went on for longer"))
    claude(project, "fork", 2, [record | {"requestSessionId": "true"} for record in turn])
    assert why(Brain.open(project)) == ("true", "Mine")


def test_a_subagents_write_has_its_parents_words_and_a_topic_file_its_last_editor(project):
    folder = memory_folder(project)
    first, second = (f"---\nname: kiln\n---\n\n{rule}\n\n{CLAY}\n" for rule in (RULE, WEAKER))
    write_files(folder, {"kiln.md": first, "MEMORY.md": "- [Kiln](kiln.md) — rules\n"})
    claude(project, "one", 2, typed("Mine"))
    aside = typed("You are a subagent", isSidechain=True) + rewrote(folder / "kiln.md", "", first)
    claude(project, "one/subagents/agent-1", 3, aside)
    assert why(Brain.open(folder)) == ("one", "Mine")

    (folder / "kiln.md").write_text(second)
    edit = {"file_path": str(folder / "kiln.md"), "old_string": "fire or ", "new_string": ""}
    claude(project, "two", 4, typed("Shorter"), made.used("Edit", edit))
    assert why(Brain.open(folder), WEAKER) == ("two", "Shorter")
    assert changed_by(Brain.open(folder), f"{RULE}\n\n{CLAY}", f"{WEAKER}\n\n{CLAY}") == "two"


def test_codexs_patch_counts_from_a_worktree_but_not_if_it_failed(project):
    (project / "AGENTS.md").write_text(f"- {RULE}\n")
    git(project, "add", ".")
    git(project, "-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-qm", "Start")
    git(project, "worktree", "add", "--quiet", "../branch")
    patch = f"*** Begin Patch\n*** Update File: AGENTS.md\n@@\n+- {RULE}\n*** End Patch"
    made.codex(project.with_name("branch"), "true", 2, "True", patch)
    made.codex(project, "failed", 3, "Failed", patch, "apply_patch verification failed")
    made.codex(project.with_name("other"), "foreign", 4, "Foreign", patch)
    assert why(Brain.open(project)) == ("true", "True")


def test_openclaws_whole_file_writes_teach_only_what_was_not_there(own_machine):
    first, second = f"- By hand.\n- {RULE}\n", f"- By hand.\n- {RULE}\n- {CLAY}\n"
    root = write_files(own_machine / ".openclaw/workspace", {"MEMORY.md": second, "SOUL.md": "x"})
    other = write_files(root.with_name("workspace-two"), {"MEMORY.md": second})
    blind = tool("write", path="MEMORY.md", content=first)
    made.openclaw(root, "blind", 2, said("Never open or fire the kiln"), blind)
    read, write = (
        tool("read", first, path="MEMORY.md"),
        tool("write", path="MEMORY.md", content=second),
    )
    made.openclaw(root, "beat", 3, said("Hi"), said("[OpenClaw heartbeat poll]"), read, write)
    made.openclaw(other, "foreign", 4, said("Foreign"), write)
    brain = Brain.open(root)

    assert why(brain) == ("blind", "Never open or fire the kiln")
    assert why(brain, CLAY) == ("beat", None)
    assert why(brain, "By hand") == (None, None)
    assert brain.search_conversations("Foreign").messages == []


@pytest.mark.parametrize(
    ("command", "written"),
    [
        ("echo '- Fire low' >> A.md", [("A.md", "lines", "- Fire low")]),
        ("cd docs && printf '%s\\n' \"- Low\" >>A.md", [("docs/A.md", "lines", "- Low")]),
        ("cat > A.md <<'END'\n- One\n- Two\nEND", [("A.md", "file", "- One\n- Two")]),
        ("cat <<END >> A.md\n- One\nEND\nls", [("A.md", "lines", "- One")]),
        ("grep '- Fire low' A.md > /dev/null", []),
        ("echo " + '"a" ' * 60 + "| grep -c '>'", []),
        ("ls; cd .. && echo '- Fire low' >> A.md", []),
        (
            "cat >> A.md <<END\n- Run: x && echo y >> B.md\nEND",
            [("A.md", "lines", "- Run: x && echo y >> B.md")],
        ),
    ],
)
def test_plain_shell_writes_are_understood(command, written):
    assert [(write.file, write.how, write.new) for write in from_command(command)] == written


LINES = [f"Shelf {number} holds jars." for number in range(5)]


@settings(max_examples=60)
@given(st.lists(st.lists(st.sampled_from(LINES), unique=True), min_size=2, max_size=7))
def test_any_run_of_rewrites_gives_each_line_its_last_arrival_and_departure(versions):
    texts = ["".join(f"- {line}\n" for line in version) for version in versions]
    records = [
        Record(at, from_versions("A.md", texts[at - 1], texts[at]), f"c{at}", f"s{at}", at, (at,))
        for at in range(1, len(texts))
    ]
    for line in LINES:
        flips = [r for r in records if (line in versions[r.id]) != (line in versions[r.id - 1])]
        if line in versions[-1]:
            found = teacher_of(line, records, (), lambda _: False)
        else:
            found = remover_of(line, "", records, 0)
        assert found == (flips[-1] if flips else None)


def test_a_copy_of_a_write_does_not_teach_a_fact_that_a_person_has_restored():
    add, remove = Write("M", "entry", "", RULE), Write("M", "entry", "Never fire", "")
    steps = [(add, "call_9fa3", "one"), (remove, "call_77c1", "two"), (add, "call_9fa3", "copy")]
    records = [Record(at, *step, at, (at,)) for at, step in enumerate(steps)]
    assert teacher_of(RULE, records, (), bool).session == "one"


def test_a_batchs_repeat_and_another_stores_copy_teach_nothing(home):
    brain = home(MEMORY=[RULE, CLAY])
    batch = {"operations": [{"action": "add", "content": text} for text in (RULE, CLAY)]}
    hermes(brain.root, "other", 1, memory("add", RULE, target="user"))
    hermes(brain.root, "true", 2, memory("add", RULE))
    hermes(brain.root, "batch", 3, made.called("memory", batch, {"success": True}))
    hermes(brain.root, "other again", 4, memory("add", RULE, target="user"))
    assert (why(brain), why(brain, CLAY)) == (("true", None), ("batch", None))


def test_a_whole_file_with_one_new_line_was_written_for_that_line():
    versions = [[RULE], [RULE, CLAY], [WEAKER, CLAY], [WEAKER, CLAY, "By hand.", "Tea."]]
    writes = (from_versions("A.md", None, "\n".join(lines)) for lines in versions)
    records = [Record(at, write, "", f"s{at}", at, (at,)) for at, write in enumerate(writes)]
    found = [teacher_of(text, records, (), lambda _: False) for text in (CLAY, WEAKER, "By hand.")]
    assert found == [records[1], records[2], None]


def test_a_line_that_another_fact_has_too_proves_nothing():
    records = [Record(1, Write("A.md", "lines", "", RULE), "c", "s", 1, (1,))]
    assert teacher_of(RULE, records, (), bool)
    assert teacher_of(RULE, records, {RULE}, bool) is None
