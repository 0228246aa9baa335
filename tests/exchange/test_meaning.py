"""What goes through an import or an export says the same, about the same person, afterwards."""

import json

import pytest
from skills_ref import validate

from lucid.brain import Brain
from lucid.exchange.parcel import standalone_text
from lucid.model import MAX_SKILL_BYTES, LucidError
from tests.other_agents import adopted, write_files
from tests.support import CREDENTIAL, SECRET_FACT, lucid, texts, write_skill

RULES = """# Notes

## Git

Do not:

- push to main
- amend shared commits

To release:

```sh
make release
```

## Never

- Mail customers

<!-- status: superseded -->

- Phone suppliers

## Jobs

**Backup**

- Runs daily

**Report**

- Runs daily
"""
STANDALONE = [
    "Do not: push to main",
    "Do not: amend shared commits",
    "To release:\n\n```sh\nmake release\n```",
    "Never: Mail customers",
    "Never / superseded: Phone suppliers",
    "Backup: Runs daily",
    "Report: Runs daily",
]


@pytest.fixture
def brain(make_brain):
    return make_brain()


def page(numbers, count=4, previous=None, next=None, user="u1"):
    results = [{"id": f"{user}-{n}", "memory": f"Note {n}", "user_id": user} for n in numbers]
    return {"count": count, "next": next, "previous": previous, "results": results}


FIRST, LAST = page([1, 2], next="?page=2"), page([3, 4], previous="?page=1")


@pytest.mark.parametrize(
    "files",
    [
        {"all.json": json.dumps([FIRST, LAST], indent=1)},
        {"all.json": json.dumps(FIRST, indent=2) + json.dumps(LAST, indent=2)},
        {"all.jsonl": f"{json.dumps(FIRST)}\r\n{json.dumps(LAST)}\r\n"},
        {"1.json": json.dumps(FIRST), "2.json": json.dumps(LAST), "package.json": "{}"},
    ],
)
def test_all_pages_are_read_however_they_were_saved(brain, tmp_path, files):
    source = write_files(tmp_path / "s", files)
    brain.exchange.import_from(source if len(files) > 1 else source / min(files))
    assert texts(brain) == ["Note 1", "Note 2", "Note 3", "Note 4"]


@pytest.mark.parametrize(
    "pages", [[FIRST], [LAST], [FIRST, FIRST], [page([1])], [page([1], None, next="?page=2")]]
)
def test_an_export_with_pages_missing_is_refused(brain, tmp_path, pages):
    (tmp_path / "m.json").write_text(json.dumps(pages))
    with pytest.raises(LucidError, match="holds only"):
        brain.exchange.import_from(tmp_path / "m.json")
    assert not brain.facts


def test_the_default_number_of_results_is_pointed_out(brain, tmp_path):
    (tmp_path / "m.json").write_text(json.dumps({"results": page(range(20))["results"]}))
    assert "top_k" in lucid(brain.root, "import", tmp_path / "m.json").stderr
    assert len(brain.facts) == 20


def test_one_person_is_imported_at_a_time(brain, tmp_path):
    source = tmp_path / "m.json"
    source.write_text(json.dumps([page([1], 1), page([2, 3], 2, user=7), {"memory": "No owner"}]))
    refused = lucid(brain.root, "import", source, "--yes")
    assert refused.returncode == 1 and "7 (2), u1 (1)" in refused.stderr
    assert "no user 'u2'" in lucid(brain.root, "import", source, "--user", "u2").stderr
    assert not brain.facts
    assert "Left out 2" in lucid(brain.root, "import", source, "--user", "7").stderr
    assert texts(brain) == ["Note 2", "Note 3"]


@pytest.mark.parametrize("markdown", [False, True])
def test_a_bullet_arrives_with_what_governs_it(make_brain, tmp_path, markdown):
    brain = adopted(tmp_path / "w", {"MEMORY.md": ""}) if markdown else make_brain()
    for _ in range(2):
        brain.exchange.import_from(write_files(tmp_path, {"r.md": RULES}) / "r.md")
        assert [standalone_text(fact) for fact in brain.facts] == STANDALONE


def test_an_export_carries_lead_ins_and_no_credential_in_one(brain, tmp_path):
    source = adopted(tmp_path / "w", {"MEMORY.md": f"{RULES}\n{SECRET_FACT} is for:\n\n- mail\n"})
    source.exchange.export_facts(file=tmp_path / "out.jsonl")
    assert CREDENTIAL not in (tmp_path / "out.jsonl").read_text()
    brain.exchange.import_from(tmp_path / "out.jsonl")
    assert texts(brain) == [text.partition("\n")[0] for text in STANDALONE]
    assert source.exchange.import_from(tmp_path / "out.jsonl")[1].rev is None


def test_only_the_same_text_about_the_same_subject_is_a_repeat(make_brain, tmp_path):
    brain = make_brain(MEMORY=["Indent with `  `", "Uses port 80", "Likes tea"])
    brain.add("Eats at six", topic="Cat")
    new = ["Indent with `    `", "Uses port 81", "likes tea a lot", "Eats at six"]
    lines = "".join(json.dumps({"text": text, "topic": "Dog"}) + "\n" for text in new)
    before = texts(brain)
    brain.exchange.import_from(write_files(tmp_path, {"a.jsonl": lines}) / "a.jsonl")
    assert texts(brain) == before + new
    assert not any(fact.supersedes for fact in brain.facts)


def test_skills_that_share_only_their_steps_are_two_skills(brain, tmp_path):
    write_skill(brain.root, "lint", "Check the code", "Run make.")
    write_skill(tmp_path / "s", "build", "Build the site", "Run make.")
    write_skill(tmp_path / "s", "lint", "Check the code", "Run make.").with_name("a.sh").touch()
    plan, _ = brain.exchange.import_from(tmp_path / "s/skills")
    assert plan.skills == ["build"] and "lacks it" in dict(plan.left_out)["skills/lint/a.sh"]


@pytest.mark.parametrize(
    "lines",
    [
        "disable-model-invocation: true\ncontext: fork\n",
        'disable-model-invocation: "True"  # ask first\nhint: not: valid\n',
        'metadata:\n  disable-model-invocation: "true"\n',
    ],
)
def test_a_manual_skill_stays_manual_and_reaches_no_model(brain, tmp_path, lines):
    text = f"---\nname: ship\ndescription: Ship the shop to production\n{lines}---\nPress go.\n"
    write_skill(tmp_path / "s", "ship").write_text(text)
    brain.exchange.import_from(tmp_path / "s/skills")
    task = "ship the shop to production"
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": task})
    assert "Press go" not in lucid(brain.root, "hook", stdin=event).stdout
    assert "Ship" not in brain.prompt(task=task) and not brain.match_skills(task)
    assert not brain.agent("default").list_skills()
    brain.exchange.export_skills(tmp_path / "out")
    exported = (tmp_path / "out/ship/SKILL.md").read_text()
    assert exported == text or "\ndisable-model-invocation: true\n" in exported


def test_a_name_in_any_script_is_valid_and_a_long_description_is_kept(brain, tmp_path):
    write_skill(brain.root, "café", "Brew")
    write_skill(brain.root, "long", "word " * 300 + "end")
    assert brain.shelf.find("café").problems == ()
    assert brain.exchange.export_skills(tmp_path / "out").items == ["café", "long"]
    assert validate(tmp_path / "out/café") == validate(tmp_path / "out/long") == []
    assert "word end" in (tmp_path / "out/long/SKILL.md").read_text()


@pytest.mark.parametrize("entry", ["", "CLAUDE.local.md"])
def test_one_persons_notes_do_not_land_in_a_teams_file(tmp_path, entry):
    project = write_files(tmp_path / "project", {"AGENTS.md": "- Uses make\n"})
    brain = Brain.init(project)
    source = write_files(tmp_path / "s", {"CLAUDE.local.md": "- My sandbox is slow\n"})
    brain.exchange.import_from(source / entry)
    assert texts(brain, "USER") == ["My sandbox is slow"]
    assert (project / "AGENTS.md").read_text() == "- Uses make\n"


def test_what_does_not_fit_is_not_archived_for_a_new_reader(make_brain, tmp_path):
    brain = make_brain(settings='stores.USER.limit = 5\nharnesses.bot.reads = ["ARCHIVE"]')
    source = write_files(tmp_path, {"a.txt": "Lives by the harbour"}) / "a.txt"
    plan, _ = brain.exchange.import_from(source, "USER")
    assert not brain.facts and "no room" in plan.left_out[0].why


def test_a_password_that_only_its_heading_labels_goes_neither_in_nor_out(brain, tmp_path):
    source = adopted(tmp_path / "w", {"MEMORY.md": "- Kept\n\n## NAS password\n\n- Vq7xLm2Rk9\n"})
    assert len(source.exchange.export_facts().items) == 1
    brain.exchange.import_from(source.root / "MEMORY.md")
    assert texts(brain) == ["Kept"]


def test_a_skills_files_that_stay_behind_are_named(brain, tmp_path):
    header = write_skill(brain.root, "deploy")
    header.with_name(".env").write_text("A=1")
    header.with_name("model.bin").write_bytes(bytes(MAX_SKILL_BYTES + 1))
    left_out = dict(brain.exchange.export_skills(tmp_path / "out").left_out)
    assert list(left_out) == ["skills/deploy/.env", "skills/deploy/model.bin"]
    assert [file.name for file in (tmp_path / "out/deploy").iterdir()] == ["SKILL.md"]


def test_steps_keep_their_numbers_and_are_imported_once(brain, tmp_path):
    source = write_files(
        tmp_path / "s", {"a.md": "## Release\n\nIn order:\n1. Tag it\n2. Push it\n"}
    )
    for _ in range(2):
        brain.exchange.import_from(source / "a.md")
        assert texts(brain) == ["In order / Step 1: Tag it", "In order / Step 2: Push it"]


def test_a_heading_is_not_repeated_in_a_store_that_has_headings(tmp_path):
    project = adopted(tmp_path / "p", {"AGENTS.md": "## Git\n\n- Sign commits\n"})
    source = write_files(tmp_path / "s", {"a.md": "## Deprecated\n- Use yarn\n"})
    for _ in range(2):
        project.exchange.import_from(source / "a.md")
        assert (tmp_path / "p/AGENTS.md").read_text().endswith("## Deprecated\n\n- Use yarn\n")
