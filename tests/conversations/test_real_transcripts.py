"""Each real agent writes its memory, and Lucid finds the conversation in the agent's own files."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from lucid import Brain, Fact
from lucid.conversations.service import Conversations
from lucid.harnesses.claude_code.home_folder import memory_folder
from tests.conversations import real_agents
from tests.other_agents import write_files
from tests.support import write_skill

WORDS = "The neighbours complained"
RULE, WEAKER = "Never fire or open the kiln at night.", "Never open the kiln at night."
BY_HAND, REFUSED = "Clay is in the shed.", "Sweep the floor on Fridays."
START = f"- {BY_HAND}\n- {REFUSED}\n"


def check(root, harness):
    """The agent wrote RULE and weakened it, carried BY_HAND along, and failed to write REFUSED."""
    brain = Brain.open(root)
    origins = {fact.text: brain.why(fact.id) for fact in brain.facts}
    assert (origins[WEAKER].harness, origins[WEAKER].said) == (harness, WORDS)
    assert origins[BY_HAND].session is origins[REFUSED].session is None
    conversations = Conversations(brain.workspace)
    weaker = next(fact for fact in brain.facts if fact.text == WEAKER)
    assert conversations.trace(Fact("", weaker.store, RULE), weaker) == origins[WEAKER]
    assert conversations.skill_uses()["glaze"].count == 1
    assert conversations.problems() == []
    return origins


def test_hermes(hermes_python, home):
    root = home(MEMORY=[BY_HAND, REFUSED]).root
    write_skill(root, "glaze", "Mix a glaze")
    steps = [
        {"action": "add", "content": RULE},
        {"action": "add", "content": BY_HAND},
        {"action": "replace", "old_text": "no such entry", "content": REFUSED},
        {"operations": [{"action": "replace", "old_text": "fire or", "content": WEAKER}]},
    ]
    calls = [("memory", {"target": "memory", **step}) for step in steps]
    real_agents.hermes(hermes_python, root, WORDS, [*calls, ("skill_view", {"name": "glaze"})])
    check(root, "hermes")


def test_claude_code(project):
    write_files(project, {"CLAUDE.md": START})
    write_skill(Path.home() / ".claude", "glaze", "Mix a glaze")
    file, topic = {"file_path": str(project / "CLAUDE.md")}, memory_folder(project) / "tea.md"
    calls = [
        ("Read", file),
        ("Write", file | {"content": f"{START}- {RULE}\n"}),
        ("Edit", file | {"old_string": "no such line", "new_string": f"- {REFUSED}"}),
        ("Edit", file | {"old_string": "fire or ", "new_string": ""}),
        ("Write", {"file_path": str(topic), "content": "---\nname: tea\n---\n\nLikes tea.\n"}),
        ("Skill", {"skill": "glaze"}),
    ]
    real_agents.claude(project, WORDS, calls)
    assert check(project, "claude-code")["Likes tea."].said == WORDS


def test_codex(project):
    def patch(lines):
        text = f"*** Begin Patch\n*** Update File: AGENTS.md\n@@\n{lines}\n*** End Patch"
        return {"type": "custom_tool_call", "name": "apply_patch", "input": text}

    write_files(project, {"AGENTS.md": START})
    skills = TemporaryDirectory(dir="/tmp")  # TMPDIR may be in /dev/shm, which its sandbox hides
    read = json.dumps({"cmd": f"cat {write_skill(skills.name, 'glaze', 'Mix a glaze')}"})
    calls = [
        patch(f" - {REFUSED}\n+- {RULE}"),
        patch(f" no such line\n+- {REFUSED}"),
        patch(f"-- {RULE}\n+- {WEAKER}"),
        {"type": "function_call", "name": "exec_command", "arguments": read},
    ]
    with skills:
        real_agents.codex(project, WORDS, calls)
    check(project, "codex")


def test_openclaw(own_machine):
    root = write_files(own_machine / ".openclaw/workspace", {"MEMORY.md": START, "SOUL.md": "Kind"})
    write_skill(root, "glaze", "Mix a glaze")
    file = {"path": "MEMORY.md"}
    # A write this long is compressed, and its result has no diff.
    filler = "".join(f"- Shelf {number} holds tall jars.\n" for number in range(400))
    calls = [
        ("read", file),
        ("write", file | {"content": f"{START}- {RULE}\n\n```\n{filler}```\n"}),
        ("edit", file | {"edits": [{"oldText": "no such line", "newText": f"- {REFUSED}"}]}),
        ("edit", file | {"edits": [{"oldText": "fire or ", "newText": ""}]}),
        ("read", {"path": "skills/glaze/SKILL.md"}),
    ]
    real_agents.openclaw(WORDS, calls)
    check(root, "openclaw")
    brain = Brain.open(root)
    assert Conversations(brain.workspace).why(Fact("", "MEMORY", RULE)).said == WORDS
