import json

import pytest
from skills_ref import read_properties, validate

from lucid.model import LucidError
from tests.support import CREDENTIAL, SECRET_FACT, lucid, texts, write_skill

HEADERS = {
    "plain": "---\nname: plain\ndescription: Fine as it is  # a comment\n---\n",
    "hermes": (
        "---\nname: hermes\ndescription: >\n  Folded --- text\nversion: 1.10\nplatforms: [linux]\n"
        "metadata:\n  hermes:\n    tags: [a, b]\n---\n"
    ),
    "a/Odd Name": "\ufeff---\r\nname: Odd Name\r\ndescription: Broken: header\r\n---\r\n",
    "a/twin": f"---\nname: twin\ndescription: {'long ' * 300}\n---\n",
    "b/twin": "---\nname: twin\ndescription: Other\nallowed-tools: [Read, Bash]\n---\n",
    "語": "",
    ".archive/old": "",
}


def test_an_export_imports_back_whole(make_brain, tmp_path):
    brain = make_brain(MEMORY=["Undated", "Two\nlines \u2028 語"], USER=["Undated"])
    brain.add("Never force-push", kind="constraint", topic="git", pinned=True)
    brain.edits.edit(brain.add("Trip in May", "EPISODES", expires="2027-06-01"), "Trip in June")
    brain.edits.add(SECRET_FACT, not_a_secret=True)
    write_skill(brain.root, "ops/deploy")
    assert lucid(brain.root, "export", tmp_path / "out").returncode == 0
    other = make_brain("other")
    other.exchange.import_from(tmp_path / "out")
    assert other.facts == brain.facts
    assert [skill.name for skill in other.skills] == ["deploy"]
    assert brain.exchange.import_from(tmp_path / "out")[1].rev is None


def test_private_facts_go_out_only_by_name_and_stay_private(make_brain, tmp_path):
    brain = make_brain(MEMORY=["Public", SECRET_FACT])
    brain.add("Takes insulin", "PRIVATE")
    done = lucid(brain.root, "export")
    assert [json.loads(line)["text"] for line in done.stdout.splitlines()] == ["Public"]
    assert "--store PRIVATE" in done.stderr and CREDENTIAL not in done.stderr
    other = make_brain("other")
    other.exchange.import_from(brain.root)
    assert texts(other) == ["Public"] and not texts(other, "PRIVATE")

    brain.exchange.export_facts(["private"], tmp_path / "p.jsonl")
    assert (tmp_path / "p.jsonl").stat().st_mode & 0o077 == 0
    other.exchange.import_from(tmp_path / "p.jsonl", store="MEMORY")
    assert texts(other, "PRIVATE") == ["Takes insulin"]


def test_exported_skills_are_flat_and_valid(make_brain, tmp_path):
    brain = make_brain()
    for place, header in HEADERS.items():
        write_skill(brain.root, place).write_bytes(f"{header}Steps of {place}.\n".encode())
    (brain.root / "skills/hermes/run.sh").write_text("make\n")
    out = tmp_path / "out"
    names = brain.exchange.export_skills(out).items
    assert names == ["b-twin", "hermes", "odd-name", "plain", "twin", "語"]
    assert [problem for name in names for problem in validate(out / name)] == []
    assert (out / "plain/SKILL.md").read_text() == HEADERS["plain"] + "Steps of plain.\n"
    hermes = read_properties(out / "hermes")
    assert (hermes.description, hermes.metadata["version"]) == ("Folded --- text", "1.10")
    assert (out / "hermes/run.sh").read_text() == "make\n"


def test_an_export_writes_over_nothing_else_unasked(make_brain, tmp_path):
    brain = make_brain(MEMORY=["Kept"])
    write_skill(brain.root, "deploy")
    theirs = write_skill(tmp_path / "claude", "deploy", body="Theirs")
    assert brain.exchange.export_skills(tmp_path / "claude/skills").left_out
    assert "Theirs" in theirs.read_text()
    assert brain.exchange.export_skills(tmp_path / "claude/skills", overwrite=True).items
    assert "Theirs" not in theirs.read_text()
    with pytest.raises(LucidError, match="there already"):
        brain.exchange.export_facts(file=brain.root / "memories/MEMORY.md")


def test_only_an_earlier_export_is_written_over(make_brain, tmp_path):
    brain, file = make_brain(MEMORY=["One"]), tmp_path / "out.json"
    brain.exchange.export_facts(file=file)
    brain.add("Two")
    brain.exchange.export_facts(file=file)
    assert file.read_text().count("\n") == 2
    file.write_text('{"name": "shop"}')
    with pytest.raises(LucidError, match="no export"):
        brain.exchange.export_facts(file=file)
    assert file.read_text() == '{"name": "shop"}'
