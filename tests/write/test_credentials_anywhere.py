"""A credential is withheld, reported and redacted wherever it stands. All values are invented."""

from dataclasses import replace

import pytest

from lucid import Brain, ConsentError
from lucid.context.redaction import Redactor
from lucid.model import not_secret_mark
from lucid.storage import scan_cache
from lucid.text import credentials
from lucid.write.validation import SecretError
from tests.support import SECRET_FACT, all_git_objects, git, lucid, texts, write_skill, write_store

VALUE = "Heron2210"
TOKEN = "ghp_" + "Zk4W8n2RQ7tX5mVbL3pYc9HdJw6Ts1Gx8Nf2"
RULES = "# Shop\n\n- Indent with tabs\n\n{}\n\n## Tests\n\n- Run them before a push\n"
NOTE = "---\nname: boiler\ndescription: {}\ntype: project\n---\nIt is serviced in May.\n"
PLACES = {
    "heading": {"AGENTS.md": RULES.format(f"## NAS, password {VALUE}\n\n- It is slow")},
    "long heading": {"AGENTS.md": RULES.format(f"## {'Releases ' * 4}use {TOKEN}\n\n- Tag them")},
    "bare heading": {"AGENTS.md": RULES.format(f"## NAS, password {VALUE}")},
    "under a heading": {"AGENTS.md": RULES.format(f"## NAS password\n\n- {VALUE}")},
    "under a lead-in": {"AGENTS.md": RULES.format(f"The NAS password:\n- {VALUE}")},
    "next paragraph": {"AGENTS.md": RULES.format(f"The NAS password:\n\n{VALUE}")},
    "in a lead-in": {"AGENTS.md": RULES.format(f"As root/{VALUE}, you may:\n- restart it")},
    "table": {"AGENTS.md": RULES.format(f"| Host | Password |\n|--|--|\n| nas | {VALUE} |")},
    "code": {"AGENTS.md": RULES.format(f"```sh\nexport DB_PASSWORD={VALUE}\n```")},
    "comment": {"AGENTS.md": RULES.format(f"<!-- pw: {VALUE} -->")},
    "front matter": {"AGENTS.md": f"---\npassword: {VALUE}\n---\n" + RULES.format("")},
    "index note": {
        "boiler.md": NOTE.format("heating"),
        "MEMORY.md": f"- [Boiler](boiler.md) — heating\n\n## NAS\n- Password: {VALUE}\n",
    },
    "index line": {
        "boiler.md": NOTE.format("heating"),
        "MEMORY.md": f"- [Boiler](boiler.md) — its password is {VALUE}\n",
    },
    "description": {
        "boiler.md": NOTE.format(f"its password is {VALUE}"),
        "MEMORY.md": "- [Boiler](boiler.md) — heating\n",
    },
}


def leaks(text):
    return VALUE in text or TOKEN[:16] in text


def objects_of(brain):
    return all_git_objects(brain.root, "--git-dir", brain.workspace.repository.git.git_dir)


def secret_findings(brain):
    return [finding for finding in brain.check() if finding.code == "secret"]


def redact_all(brain):
    while proposals := [p for p in brain.review.dream() if p.kind == "secret"]:
        labels = [choice.label for choice in proposals[0].choices]
        choice = labels.index("Redact the value")
        with pytest.raises(ConsentError, match="cannot be undone"):
            brain.review.accept(proposals[0], choice)
        assert brain.review.accept(proposals[0], choice, confirmed=True).rev


@pytest.mark.parametrize("place", PLACES)
def test_it_is_withheld_reported_and_redacted(tmp_path, place):
    for name, content in PLACES[place].items():
        (tmp_path / name).write_text(content)
    brain = Brain.init(tmp_path)
    assert not leaks(objects_of(brain))
    assert secret_findings(brain) and all(f.harms for f in secret_findings(brain))
    for command in (["prompt", "--json"], ["list"], ["dream"], ["check"], ["export"]):
        assert not leaks(lucid(tmp_path, *command).stdout), command

    redact_all(brain)
    for name, content in PLACES[place].items():
        clean = content.replace(VALUE, "[redacted]").replace(TOKEN, "[redacted]")
        assert (tmp_path / name).read_text() == clean
    assert not secret_findings(brain) and not leaks(objects_of(brain))


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-8-sig"])
def test_a_skills_file_is_redacted_in_its_own_encoding(make_brain, encoding):
    brain = make_brain(MEMORY=["Tea is taken black"])
    notes = write_skill(brain.root, "nas").with_name("notes.txt")
    notes.write_bytes(f"NAS\r\n密码：{VALUE}\r\n".encode(encoding))
    brain.history.commit()
    assert VALUE not in objects_of(brain).replace("\0", "") and secret_findings(brain)
    redact_all(brain)
    assert notes.read_bytes() == "NAS\r\n密码：[redacted]\r\n".encode(encoding)


def test_a_value_is_refused_under_a_heading_that_labels_it(tmp_path):
    (tmp_path / "AGENTS.md").write_text(RULES.format(""))
    brain = Brain.init(tmp_path)
    store = brain.facts[0].store
    with pytest.raises(SecretError):
        brain.edits.add(VALUE, store, topic="NAS password")
    assert brain.edits.add(VALUE, store, not_a_secret=True, topic="NAS password")[1].rev


def test_a_password_that_git_holds_already_blocks_nothing_and_can_be_erased(make_brain):
    brain = make_brain(MEMORY=["Tea is taken black"])
    write_store(brain.root, "MEMORY", ["Tea is taken black", "The wifi password is marzipan"])
    git(brain.root, "commit", "-am", "From before the detector knew it")
    fact = brain.facts[1]
    brain.edits.add("The printer is in the attic")
    brain.edits.label(fact.id, pinned=True)
    brain.edits.move(fact.id, "USER")
    assert brain.fact(fact.id).pinned and texts(brain, "USER") == [fact.text]
    assert "marzipan" not in brain.prompt()
    (finding,) = secret_findings(brain)
    assert f"lucid forget {fact.id}" in finding.message
    notes = brain.edits.edit(fact.id, "The wifi password is on the fridge").notes
    assert f"lucid forget {fact.id}" in " ".join(notes)
    brain.eraser.forget(fact.id)
    assert "marzipan" not in objects_of(brain) and not secret_findings(brain)


def test_only_changed_files_are_scanned_again(make_brain, monkeypatch):
    brain = make_brain(MEMORY=["Tea is taken black"])
    write_skill(brain.root, "bake")
    changed = write_skill(brain.root, "nas")
    local, scanned = brain.workspace.local, []
    assert not scan_cache.suspect_files(brain.snapshot().files, local)

    changed.write_text(f"password: {VALUE}")
    real = credentials.secrets_in
    monkeypatch.setattr(credentials, "secrets_in", lambda b, m: scanned.append(b) or real(b, m))
    assert list(scan_cache.suspect_files(brain.snapshot().files, local)) == ["skills/nas/SKILL.md"]
    assert len(scanned) == 1


def test_a_credential_among_hundreds_of_new_files_stays_out_of_git(make_brain):
    brain = make_brain()
    skill = write_skill(brain.root, "manual")
    for number in range(320):
        skill.with_name(f"page{number}.md").write_text(f"Page {number} of the manual")
    skill.with_name("page77.md").write_text(SECRET_FACT)
    brain.history.commit()
    assert brain.history.uncommitted().withheld_files == ["skills/manual/page77.md"]
    assert "Page 319 of" in all_git_objects(brain.root)
    assert SECRET_FACT not in all_git_objects(brain.root)


def test_a_remembered_scan_gives_the_same_credentials_and_keeps_no_value(make_brain, monkeypatch):
    brain = make_brain()
    write_skill(brain.root, "nas").write_text(f"\ufeffÜber das NAS\r\npassword: {VALUE}\r\n")
    files, local = brain.snapshot().files, brain.workspace.local
    expected = {"skills/nas/SKILL.md": credentials.secrets_in(files["skills/nas/SKILL.md"], {})}
    assert scan_cache.secrets_by_file(files, {}, local) == expected

    monkeypatch.setattr(credentials, "secrets_in", None)
    assert scan_cache.secrets_by_file(files, {}, local) == expected
    assert VALUE.encode() not in local.read("cache/scanned-files.json")


def test_a_second_process_withholds_a_credential_without_scanning(make_brain, monkeypatch):
    brain = make_brain(MEMORY=["Tea is taken black"])
    (brain.root / "memories/MEMORY.md").write_text(f"Tea\r\n§\r\nNAS password: {VALUE} (new)")
    first, hidden = Redactor(brain.workspace.local).redacted(brain.snapshot())
    assert len(hidden) == 1 and VALUE not in repr(first.stores["MEMORY"])
    assert VALUE.encode() not in brain.workspace.local.read("cache/credentials-MEMORY.json")

    vouched = replace(brain.snapshot(), marks={not_secret_mark(VALUE): ""})
    with monkeypatch.context() as patch:
        patch.setattr(credentials, "secrets_in", None)
        second, _ = Redactor(brain.workspace.local).redacted(brain.snapshot())
    assert second.stores == first.stores
    assert not Redactor(brain.workspace.local).redacted(vouched)[1]
