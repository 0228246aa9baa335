import pytest

from lucid.model import LucidError
from tests.support import lucid, texts, write_skill

NOTES = ["Labels are 62 mm wide.", "To unjam it:\nopen the lid."]


def with_skill(brain):
    write_skill(brain.root, "office/labels")
    return brain.root / "skills/office/labels/SKILL.md"


def test_facts_join_one_list_and_the_file_keeps_its_line_ends(make_brain):
    brain = make_brain(MEMORY=NOTES)
    skill = with_skill(brain)
    before = skill.read_bytes().replace(b"\n", b"\r\n")
    skill.write_bytes(before)
    for fact in brain.snapshot().facts:
        brain.edits.move_to_skill(fact, "labels")
    added = "\n## Notes from memory\n\n- Labels are 62 mm wide.\n- To unjam it:\n  open the lid.\n"
    assert skill.read_bytes() == before + added.replace("\n", "\r\n").encode()
    assert texts(brain) == []


def test_the_command_needs_a_yes_where_the_skill_has_more_readers(make_brain):
    brain = make_brain(USER=NOTES, settings='[harnesses.bot]\nreads = ["MEMORY"]\n')
    skill = with_skill(brain)
    command = ("move", brain.snapshot().facts[0].id, "--skill", "labels")
    refused = lucid(brain.root, *command)
    assert "bot would get the text too" in refused.stderr and texts(brain, "USER") == NOTES
    assert lucid(brain.root, *command, "--yes").returncode == 0
    assert NOTES[0] in skill.read_text() and texts(brain, "USER") == NOTES[1:]


@pytest.mark.parametrize(
    ("text", "why"),
    [("Today is !`date`", "would run"), ("Token ghp_" + "aB3dE5fG7" * 4, "GitHub token")],
)
def test_a_command_or_a_credential_never_enters_a_skill(make_brain, text, why):
    brain = make_brain(MEMORY=[text])
    skill = with_skill(brain)
    before = skill.read_bytes()
    with pytest.raises(LucidError, match=why):
        brain.edits.move_to_skill(brain.snapshot().facts, "labels", confirmed=True)
    assert skill.read_bytes() == before and texts(brain) == [text]
