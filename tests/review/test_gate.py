"""What the gate lets through as sure or suggested, whoever proposed it."""

import random
import re
from dataclasses import replace

import pytest

from lucid import Brain, LucidError
from lucid.model import Choice, FactEdit, Proposal
from lucid.review.queue import enqueue
from lucid.text.containment import contains
from lucid.write.policy import Intent
from tests.other_agents import adopted, topic
from tests.support import lucid, texts, write_store


def suggested(brain):
    return [proposal for proposal in brain.dream() if proposal.suggested is not None]


def project(root, **files):
    root.mkdir(exist_ok=True)
    for name, content in files.items():
        (root / f"{name}.md").write_text(content)
    return Brain.init(root)


@pytest.mark.parametrize(
    ("host", "text"),
    [
        ("**Editor:** Helix.", "Editor: Helix"),
        (
            "The wiki runs on the attic box. It is backed up weekly.",
            "The wiki runs on the attic box",
        ),
        ("The wiki runs on the attic box and syncs hourly", "The wiki runs on the attic box."),
        ("Prefers short replies. Uses a split keyboard.", "Uses a split keyboard"),
        ("Shop: ships daily; returns take a week", "Shop: returns take a week"),
        ("The box runs Alpine. Never install as root.", "Never install as root"),
        ("Shell: fish; Pager: less", "Pager: less"),
        ("The user's bike is red", "The user’s bike is red"),
        ("用户住在成都。用户喜欢喝茶。", "用户喜欢喝茶"),
    ],
)
def test_a_text_is_proven_to_be_inside_another(host, text):
    assert contains(host, text)


@pytest.mark.parametrize(
    ("host", "text"),
    [
        ("The shop opens at nine", "The shop opened at nine"),
        ("The dose is 2-3 drops", "The dose is 2/3 drops"),
        ("The fee is 2.000 kroner", "The fee is 2.0 kroner"),
        ("The cap is 5 MB", "The cap is 5 Mb"),
        ("Squash commits, unless they are signed", "Squash commits"),
        ("Squash commits. Except on release branches.", "Squash commits"),
        ("Squash commits on release branches", "Squash commits"),
        ("Never mix bleach and vinegar", "Never mix bleach"),
        ("In Go files: use tabs", "Use tabs"),
        ("The spare router is in the shed. The port is 81.", "The port is 81."),
        ("Things to avoid:\n- Use the shared account", "Use the shared account"),
        ("Never rebase (on shared branches)", "Never rebase"),
        ("Ship by courier, on weekdays", "Ship by courier"),
        ("Ship by courier — not to islands", "Ship by courier"),
        ("Ship by courier. That rule was lifted in May.", "Ship by courier"),
        ("Notes for the old van. Never tow a trailer with it.", "Never tow a trailer with it"),
        ("a:\n    b: 1\n  c: 2", "a:\n    b: 1\n    c: 2"),
        ("Keep it between 5 and 9", "Keep it between 5"),
    ],
)
def test_a_text_that_only_looks_to_be_inside_another_is_not(host, text):
    assert not contains(host, text)


def test_a_stored_proposal_cannot_call_itself_safe(make_brain):
    brain = make_brain(
        MEMORY=["The kiln fires at 1180 °C, never higher", "The kiln has two shelves"]
    )
    first, second = brain.facts
    change = (FactEdit(first, replace(first, text="The kiln is fine")), FactEdit(second, None))
    claim = Proposal("c" * 12, "merge", True, "Kiln", "", (first, second), (Choice("Do", change),))
    brain.writer.write(lambda work: (enqueue(claim, work),), Intent("add"))
    (seen,) = brain.review.waiting()
    assert (seen.sure, seen.suggested) == (False, None)
    assert "1180 °C" in seen.losses[0].terms
    for proposal in (seen, claim):
        with pytest.raises(LucidError, match="needs one of its choices"):
            brain.review.accept(proposal)
    assert len(texts(brain)) == 2


def test_accept_takes_no_likeness_without_a_choice(make_brain):
    brain = make_brain(MEMORY=["Prefers British TTS", "Use en-GB voice"])
    (merge,) = [proposal for proposal in brain.dream() if proposal.kind == "merge"]
    refused = lucid(brain.root, "accept", merge.id)
    assert refused.returncode and "needs one of its choices" in refused.stderr
    assert not lucid(brain.root, "accept", merge.id, "--choice", 1).returncode
    assert len(texts(brain)) == 1


def test_two_agents_files_are_not_deduplicated_against_each_other(tmp_path):
    rules = "- Format with gofmt before each commit\n- Sign every release tag\n"
    brain = project(tmp_path / "p", AGENTS=rules, CLAUDE=rules + "- Sign every release tag\n")
    (merge,) = [p for p in brain.dream() if p.kind in ("merge", "overlap")]
    assert ({entry.store for entry in merge.entries}, merge.sure) == ({"CLAUDE"}, True)


@pytest.mark.parametrize(("hook", "is_suggested"), [("real database", True), ("ask Ops", False)])
def test_a_topic_file_is_merged_away_only_if_its_index_line_adds_nothing(
    tmp_path, hook, is_suggested
):
    note = topic("tests", "feedback", "Integration tests use a real database.")
    index = f"- [Tests](tests.md) — real database\n- [Tests](tests-2.md) — {hook}\n"
    brain = adopted(tmp_path, {"MEMORY.md": index, "tests.md": note, "tests-2.md": note})
    for proposal in suggested(brain):
        brain.review.accept(proposal)
    assert hook in (tmp_path / "MEMORY.md").read_text()
    assert len(brain.facts) == 1 or not is_suggested


@pytest.mark.parametrize(
    "content",
    [
        "On Fridays, do:\n- {0}\n\nOn Mondays, never:\n- {0}\n",
        "The east site is shared.\n\n- {0}\n\nThe west site is live.\n\n- {0}\n",
        "- East:\n- {0}\n- West:\n- {0}\n",
        "```sh\nmake a\n```\n\n{0}\n\n```sh\nmake b\n```\n\n{0}\n",
        "## Steps\n\n- {0}\n- Tag it\n- {0}\n",
        "## Core\n\n- {0}\n\n## Profile\n\n- {0}\n",
        "- {0} <!-- for the audit -->\n- {0} <!-- until spring -->\n",
        "Each report has these fields:\n\n- **Owner:**\n- Risk: [TODO]\n",
    ],
)
def test_a_line_that_its_surroundings_need_is_not_suggested_to_go(tmp_path, content):
    assert not suggested(project(tmp_path / "p", AGENTS=content.format("Rebase the branch")))


def test_words_that_were_deleted_may_come_back_under_another_heading(tmp_path):
    brain = project(tmp_path, SOUL="Be brief.", MEMORY="## Allowed\n\n- Tow the boat\n- Fish\n")
    brain.edits.remove(brain.facts[0])
    with (tmp_path / "MEMORY.md").open("a") as file:
        file.write("\n## Forbidden\n\n- Tow the boat\n")
    assert not suggested(brain)


def test_a_step_that_occurs_twice_stays_twice(tmp_path):
    content = "# Release\n\n1. Run the tests\n2. Bump the version\n3. Run the tests\n"
    assert not [p for p in project(tmp_path / "p", AGENTS=content).dream() if p.kind == "merge"]


def test_a_copy_that_a_budget_cuts_cannot_stand_for_one_that_arrives(make_brain):
    rule = "Bills are paid by transfer"
    long = f"{rule}. " + " ".join(f"Supplier {n} is paid monthly." for n in range(20))
    brain = make_brain(MEMORY=[rule, long], settings="[harnesses.bot]\nbudget = 200")
    (merge,) = [proposal for proposal in brain.dream() if proposal.kind == "merge"]
    assert (merge.suggested, merge.losses[0].readers) == (None, ("bot", "default", "hermes"))


def test_an_unfilled_template_and_an_expiry_take_one_key(make_brain):
    brain = make_brain(USER=["Pronouns: (optional)", "Lives by the canal"])
    brain.add("The lift is out of order", expires="2026-12-01")
    for proposal in suggested(brain):
        if proposal.kind == "stale":
            brain.review.accept(proposal)
    assert (texts(brain), texts(brain, "USER")) == ([], ["Lives by the canal"])


SUBJECTS = ["the ledger", "the staging cluster"]
PATTERNS = [
    "Never restart {subject} after {n}:00",
    "Always check {subject} before a deploy",
    "Back up {subject} every {n} days",
    "Backed up {subject} every {n} days",
    "Back up {subject} every {n} days, unless it is idle",
    "Back up {subject} every {n} days. It holds the receipts.",
    "Prefers to audit {subject} by hand",
    "Migration of {subject} is done (PID 4{n})",
]
LEAD_INS = ["", "", "Do not:", "**On weekends**", "Only with approval:"]
SETTINGS = ["", '[harnesses.bot]\nreads = ["MEMORY"]', "[harnesses.bot]\nbudget = 300"]
PRIVATE_FACT = "The spare key is under the blue pot"


def sentences(chance, count):
    patterns = chance.choices(PATTERNS, k=count)
    return [p.format(subject=chance.choice(SUBJECTS), n=chance.choice([7, 9])) for p in patterns]


def markdown(chance):
    parts = []
    for heading in chance.choices(["Notes", "Office", "Cabin"], k=3):
        marker = chance.choice(["-", "-", "1."])
        bullets = "".join(f"{marker} {text}\n" for text in sentences(chance, 4))
        parts.append(f"## {heading}\n\n{chance.choice(LEAD_INS)}\n{bullets}")
    return "\n".join(parts)


def generated(kind, chance, root):
    root.mkdir()
    if kind == "delimited":
        for store in ("MEMORY", "USER", "ARCHIVE"):
            write_store(root, store, sentences(chance, 6))
        (root / "lucid.toml").write_text(chance.choice(SETTINGS))
        return Brain.init(root)
    if kind == "project":
        shared = markdown(chance)
        return project(root, AGENTS=shared, CLAUDE=shared + "\n" + markdown(chance))
    if kind == "openclaw":
        return project(root, SOUL="# Soul\n", MEMORY=markdown(chance), USER=markdown(chance))
    notes = {
        f"note{n}": " ".join(t.rstrip(".") + "." for t in sentences(chance, 2)) for n in range(8)
    }
    index = "".join(f"- [{name}]({name}.md) — {text}\n" for name, text in notes.items())
    header = "---\nname: {}\ndescription: {}\n---\n\n{}\n"
    return project(root, MEMORY=index, **{n: header.format(n, t, t) for n, t in notes.items()})


def told(brain):
    """For each harness, every clause of its prompt's facts, with the headings that govern it."""
    found = {}
    for harness in brain.settings.harnesses:
        prompt = brain.preview(harness)
        assert PRIVATE_FACT not in prompt.text
        facts = [brain.fact(id) for section in prompt.sections for id in section.facts]
        found[harness] = {
            (
                tuple(h for h in fact.context if not h.lower().startswith("note")),
                clause.strip().lower(),
            )
            for fact in facts
            for clause in re.split(r"\.(?: |$)", fact.text)
            if clause.strip()
        }
    return found


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["delimited", "project", "openclaw", "claude"])
def test_accepting_every_suggestion_loses_no_rule_and_shows_no_private_fact(tmp_path, kind, seed):
    brain = generated(kind, random.Random(seed), tmp_path / "brain")
    for text in (PRIVATE_FACT, PRIVATE_FACT + ".", *[fact.text for fact in brain.facts[:2]]):
        brain.add(text, "PRIVATE")
    before, accepted = told(brain), 0
    while proposals := suggested(brain):
        brain.review.accept(proposals[0])
        accepted += 1
        assert accepted < 60
    after = told(brain)
    assert accepted  # at least the two private copies are merged
    for harness, clauses in before.items():
        assert clauses <= after[harness], harness
