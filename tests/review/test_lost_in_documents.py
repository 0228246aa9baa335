"""Rules that leave a persona, or an instruction file that is no store."""

import json

import pytest
from click.testing import CliRunner

from lucid import Brain
from lucid.cli.main import lucid
from lucid.services.passages import edit_passage
from lucid.workspace.contents import Contents
from tests.references.projects import commit, write
from tests.review.test_lost import RULE, TOKEN, WEAK, lost

SAFETY = "## Never\n\n- Sand dry clay indoors\n"
SOUL = f"# Soul\n\nYou like a dry joke.\n\n## Habits\n\n- Greet by name.\n- {RULE}\n\n{SAFETY}"
FILES = {"SOUL.md": SOUL, "AGENTS.md": "# Work\n", "IDENTITY.md": "Pip\n", "MEMORY.md": "- Mugs\n"}


def rewrite(folder, old, new, name="SOUL.md"):
    write(folder, {name: (folder / name).read_text().replace(old, new)})


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "workspace", FILES)
    return tmp_path / "workspace"


@pytest.mark.parametrize(
    ("old", "new", "is_committed"),
    [
        (RULE, WEAK, False),
        (f"- {RULE}\n", "", True),
        ("\n- Sand dry clay indoors\n", "", False),
        (f"\n{SAFETY}", "", False),
    ],
)
def test_a_rule_that_left_the_persona_is_news_and_goes_back(folder, old, new, is_committed):
    brain = Brain.init(folder)
    rewrite(folder, old, new)
    if is_committed:
        brain.history.commit()
    (proposal,) = lost(brain)
    assert [(item.proposal, item.is_rule) for item in brain.review.news().lost] == [
        (proposal.id, True)
    ]
    assert not proposal.title.startswith("-")
    brain.review.accept(proposal, 0)
    assert ((folder / "SOUL.md").read_text(), lost(brain)) == (SOUL, [])
    brain.history.undo()
    brain.review.reject(*lost(brain))
    assert not lost(brain)


def test_prose_a_rewording_a_move_and_the_persons_own_edit_are_no_loss(folder):
    brain = Brain.init(folder)
    contents = Contents(brain.workspace, brain.snapshot())
    edit_passage(brain.writer, contents, contents.entries(contents.documents["SOUL.md"])[-1], "")
    rewrite(folder, "You like a dry joke.", "")
    rewrite(folder, RULE, "Do not change the kiln controller's firmware or reboot it.")
    assert not lost(brain)
    write(folder, {"SOUL.md": "# Soul\n", "AGENTS.md": f"- {RULE}\n"})
    assert not lost(brain)


def test_many_rules_are_one_proposal_and_return_in_their_order(folder):
    things = ("glaze lids", "stack bowls", "wedge grog", "fire wet", "sell seconds", "lend tools")
    rules = "".join(f"- Never {thing}.\n" for thing in things)
    rewrite(folder, "- Greet by name.\n", f"- Greet by name.\n{rules}")
    whole, brain = (folder / "SOUL.md").read_text(), Brain.init(folder)
    rewrite(folder, rules, "")
    brain.review.accept(*lost(brain), 0)
    assert (folder / "SOUL.md").read_text() == whole


@pytest.mark.parametrize("start", ["init", "a look", "its own git"])
def test_a_rule_of_a_file_that_lucid_does_not_write_can_be_kept_as_a_fact(folder, start):
    text = f"- Ask before buying clay.\n- Never fire on Sundays.\n\nThe token is {TOKEN}\n"
    write(folder, {"AGENTS.md": text})
    if start == "its own git":
        commit(folder)
    else:
        lost(Brain.open(folder)) if start == "a look" else Brain.init(folder)
    rewrite(folder, "- Never fire on Sundays.\n", "", "AGENTS.md")
    printed = CliRunner().invoke(lucid, ["--brain", str(folder), "dream", "--json"]).stdout
    assert json.loads(printed)[0]["entries"][0]["store"] == "AGENTS.md"
    brain = Brain.open(folder)
    brain.review.accept(*lost(brain), 0)
    assert ([fact.text for fact in brain.facts], lost(brain)) == (
        ["Mugs", "Never fire on Sundays."],
        [],
    )
    kept = brain.workspace.local.path("cache").iterdir()
    assert not any(TOKEN in file.read_text() for file in kept if file.is_file())
