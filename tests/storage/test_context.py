"""A fact is read, shown and moved with the headings, lead-ins and comments that belong to it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lucid.brain import Brain
from lucid.changes.apply import apply
from lucid.model import Fact, FactEdit, LucidError, Place, Snapshot, Store
from lucid.storage.formats.markdown import FORMAT
from tests.other_agents import OPENCLAW, SAVED, adopted, fact_with
from tests.storage.test_markdown import SPEC, facts_of, memory, rendered
from tests.support import SECRET_FACT

RULES = """# Bakery

## Ovens

The ovens are gas.

**Always:**
- Preheat for an hour

**Do not:**
- Leave a door open
- Stack hot trays

## Jobs

**Morning bake**
- Time: 04:00

**Evening bake**
- Time: 16:00

## Closing

1. Sweep
2. Count the till
3. Lock up

## Stock

<!-- BEGIN stocktake -->
- Flour: 12 sacks
<!-- END stocktake -->
"""

PROFILE = """# Profile

<!-- observed: 2026-02-01 | status: superseded -->

- Likes long replies.

<!-- observed: 2026-06-09 | status: active -->

- Likes short replies.

<!-- observed: 2026-03-04 | status: active -->

- Never book flights unasked.
"""


def workspace(tmp_path, content, saved="as it is", **more):
    return adopted(tmp_path / "workspace", OPENCLAW | {"MEMORY.md": content} | more, saved)


@pytest.fixture
def brain(tmp_path):
    return workspace(tmp_path, RULES)


@pytest.mark.parametrize("saved", SAVED)
def test_each_fact_has_its_context_and_role(saved):
    assert [(f.statement, f.role) for f in facts_of(SAVED[saved](RULES))] == [
        ("Ovens: The ovens are gas.", ""),
        ("Ovens: **Always:**", "lead-in"),
        ("Ovens / Always: Preheat for an hour", ""),
        ("Ovens: **Do not:**", "lead-in"),
        ("Ovens / Do not: Leave a door open", ""),
        ("Ovens / Do not: Stack hot trays", ""),
        ("Jobs: **Morning bake**", "lead-in"),
        ("Jobs / Morning bake: Time: 04:00", ""),
        ("Jobs: **Evening bake**", "lead-in"),
        ("Jobs / Evening bake: Time: 16:00", ""),
        ("Closing: Sweep", "step"),
        ("Closing: Count the till", "step"),
        ("Closing: Lock up", "step"),
        ("Stock: Flour: 12 sacks", "generated"),
    ]


@pytest.mark.parametrize(
    ("content", "context"),
    [
        ("Never do any of the following.\n\n- x\n", ("Never do any of the following.",)),
        ("Things to avoid\n- x\n", ("Things to avoid",)),
        ("禁止事项：\n- x\n", ("禁止事项：",)),
        ("- a\nDo not:\n- x\n", ("Do not:",)),
        ("**Vans**\n\nNever:\n- x\n", ("Vans", "Never:")),
        ("**Never:**\n\n**Always:**\n- x\n", ("Always:",)),
        ("Never:\n\n**Vans**\n- a\n\n**Bikes**\n- x\n", ("Never:", "Bikes")),
        ("Pronouns:\n\nx\n", ("Pronouns:",)),
        ("# Never do\n- x\n", ("Never do",)),
        ("Never:\n- a\n\nx\n", ()),
        ("**Vans**\n- a\n\n---\n- x\n", ()),
        ("- Name:\n- x\n", ()),
        ("We bake daily.\n\n- x\n", ()),
    ],
)
def test_what_governs_the_last_fact(content, context):
    assert facts_of(content)[-1].context == context


@pytest.mark.parametrize(
    ("content", "role"),
    [
        ("Run:\n```\nmake\n```\n", "lead-in"),
        ("- [Rye](notes/rye.md) — the starter\n", "pointer"),
        ("- Suppliers: see `memory/suppliers.md`.\n", "pointer"),
        ("- Never edit the prices by hand in prices.md\n", ""),
        ("<!-- menu:start -->\n- a\n<!-- menu:end -->\n", "generated"),
        ("<!-- menu -->\n- a\n<!-- /menu -->\n", "generated"),
        ("<!-- Auto-generated. Do not edit. -->\n# A\n## B\n- a\n", "generated"),
        ("<!-- Start here -->\n- a\n", ""),
    ],
)
def test_the_role_of_the_first_fact(content, role):
    assert facts_of(content)[0].role == role


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Rye rises slowly. [weight=0.4 seen=3] <!-- tag: rye -->", "Rye rises slowly."),
        ("Keep `<!-- x -->` in the page", "Keep `<!-- x -->` in the page"),
        ("Run it with [mode=fast]", "Run it with [mode=fast]"),
    ],
)
def test_machine_tails_are_not_a_facts_words(text, words):
    assert Fact("", "MEMORY", text).words == words


@pytest.mark.parametrize("budget", range(40, 400, 45))
def test_a_prompt_never_shows_a_bullet_without_its_lead_in(brain, budget):
    harness = brain.settings.harnesses["default"]._replace(budget=budget)
    for line in brain.preview(harness).text.splitlines():
        assert "door" not in line or line == "- Ovens / Do not: Leave a door open"
        assert "till" not in line or line == "- Closing: 2. Count the till"
        assert not line.endswith(":**")


def test_a_lead_in_that_is_a_constraint_makes_its_bullets_constraints(brain):
    brain.edits.label([fact_with(brain, "Do not")], kind="constraint")
    assert brain.preview().sections[0].text.splitlines()[2:] == [
        "- Ovens / Do not: Leave a door open",
        "- Ovens / Do not: Stack hot trays",
    ]


def test_search_finds_a_bullet_by_its_title(brain):
    assert "Time: 16:00" in [fact.text for fact in brain.search("evening bake")[:2]]


@pytest.mark.parametrize("store", ["ARCHIVE", "PRIVATE", "USER"])
def test_a_bullet_takes_its_lead_in_to_another_store(brain, store):
    outcome = brain.edits.move([fact_with(brain, "door")], store)
    moved = fact_with(brain, "door")
    assert (moved.store, moved.text) == (store, "Do not: Leave a door open")
    brain.history.revert(outcome.rev)
    assert memory(brain) == RULES and fact_with(brain, "door").text == "Leave a door open"


def test_an_archived_bullet_returns_under_its_lead_in(brain):
    trays = fact_with(brain, "trays")
    brain.edits.move([trays.id], "ARCHIVE")
    brain.edits.move([trays.id], "MEMORY")
    assert memory(brain) == RULES


@pytest.mark.parametrize(
    ("headings", "text"),
    [("## Never\n", "Never: Fry"), ("## A\n### B\n", "A / B: Fry"), ("## Lunch\n", "Fry")],
)
def test_headings_that_a_topic_cannot_stand_for_go_along(tmp_path, headings, text):
    brain = workspace(tmp_path, f"# Notes\n{headings}- Fry\n")
    brain.edits.move([fact_with(brain, "Fry")], "ARCHIVE")
    assert fact_with(brain, "Fry").text == text


def test_a_bullet_takes_its_lead_in_to_another_section(brain):
    brain.edits.label([fact_with(brain, "door")], topic="Jobs")
    assert fact_with(brain, "door").statement == "Jobs: Do not: Leave a door open"
    brain.history.undo()
    assert memory(brain) == RULES


def test_a_change_that_would_turn_other_facts_around_is_refused(brain):
    lead_in, door = fact_with(brain, "Do not"), fact_with(brain, "door")
    for write in (
        lambda: brain.edits.remove([lead_in]),
        lambda: brain.edits.move([lead_in], "PRIVATE"),
        lambda: brain.edits.place([fact_with(brain, "Preheat")], before=door),
        lambda: brain.edits.place([lead_in], before=fact_with(brain, "gas")),
        lambda: brain.edits.place([fact_with(brain, "gas")], before=fact_with(brain, "trays")),
        lambda: brain.edits.label([lead_in], topic="Closing"),
    ):
        with pytest.raises(LucidError, match="Do not"):
            write()
    assert memory(brain) == RULES


def test_a_lead_in_goes_together_with_its_bullets_and_can_be_edited(brain):
    brain.edits.edit(fact_with(brain, "Always"), "**Each day:**")
    brain.edits.remove([fact_with(brain, words) for words in ("Do not", "door", "trays")])
    assert "**Each day:**\n- Preheat for an hour\n\n## Jobs" in memory(brain)


def test_a_warning_is_not_taken_from_over_its_code_block(tmp_path):
    brain = workspace(tmp_path, "Never run:\n\n```\nmake wipe\n```\n")
    with pytest.raises(LucidError, match="code block"):
        brain.edits.remove([fact_with(brain, "Never run")])


def test_a_lead_in_that_loses_its_list_does_not_take_the_next_paragraph(tmp_path):
    content = "Never:\n- Fry\n\nBake daily.\n"
    brain = workspace(tmp_path, content)
    brain.edits.remove([fact_with(brain, "Fry")])
    assert fact_with(brain, "Bake").context == ()
    brain.history.undo()
    assert memory(brain) == content


@pytest.mark.parametrize("topic", ["Ovens", "Jobs", "Closing", "Stock"])
def test_a_new_fact_takes_no_lead_in_step_or_generated_place(brain, topic):
    before = [fact.statement for fact in brain.facts]
    added = brain.add("Wear an apron", topic=topic)
    assert (added.context, added.role) == ((topic,), "")
    assert [fact.statement for fact in brain.facts if fact.id != added.id] == before


def test_a_file_that_is_all_generated_takes_no_fact(tmp_path):
    brain = workspace(tmp_path, "<!-- Auto-generated, do not edit -->\n# A\n\n- a\n")
    with pytest.raises(LucidError, match="overwrite"):
        brain.add("Wear an apron")


def test_steps_that_change_places_are_numbered_in_order(brain):
    brain.edits.place([fact_with(brain, "Lock up")], before=fact_with(brain, "Sweep"))
    assert "1. Lock up\n2. Sweep\n3. Count the till\n" in memory(brain)


def test_the_parts_of_a_split_bullet_stay_under_its_lead_in(brain):
    brain.edits.split(fact_with(brain, "door"), ["Leave a door open", "Prop a door"])
    assert "- Leave a door open\n- Prop a door\n- Stack" in memory(brain)


@pytest.mark.parametrize("saved", SAVED)
def test_a_comment_moves_and_goes_with_its_bullet(tmp_path, saved):
    brain = workspace(tmp_path, PROFILE, saved)
    brain.edits.place([fact_with(brain, "flights")], before=fact_with(brain, "long"))
    brain.edits.edit(fact_with(brain, "short"), "Likes brief replies.")
    brain.edits.remove([fact_with(brain, "long")])
    assert [line for line in memory(brain).splitlines() if line][1:] == [
        "<!-- observed: 2026-03-04 | status: active -->",
        "- Never book flights unasked.",
        "<!-- observed: 2026-06-09 | status: active -->",
        "- Likes brief replies.",
    ]
    for _ in range(3):
        brain.history.undo()
    assert memory(brain) == SAVED[saved](PROFILE)


def test_a_comment_gives_its_fact_a_date_and_a_status(tmp_path):
    brain = workspace(tmp_path, PROFILE)
    old = fact_with(brain, "long")
    assert (old.created, old.updated, old.context) == ("2026-02-01", "2026-02-01", ("superseded",))
    brain.edits.edit(fact_with(brain, "short"), "Likes brief replies.")
    edited = fact_with(Brain.open(brain.root), "brief")
    assert (edited.created, edited.updated) == ("2026-06-09", "2027-01-02")
    brain.edits.move([old.id], "ARCHIVE")
    assert brain.fact(old.id).text == "superseded: Likes long replies."


def test_a_new_bullet_is_not_read_under_its_neighbours_status(tmp_path):
    brain = workspace(tmp_path, PROFILE)
    brain.add("Likes tables.")
    assert memory(brain).endswith(
        "<!-- observed: 2027-01-02 | status: active -->\n\n- Likes tables.\n"
    )


def test_a_comment_follows_its_bullet_into_another_markdown_file(tmp_path):
    brain = workspace(tmp_path, PROFILE)
    brain.edits.move([fact_with(brain, "long")], "USER")
    assert "superseded" not in memory(brain)
    assert "superseded -->\n- Likes long replies.\n" in (brain.root / "USER.md").read_text()


@pytest.mark.parametrize(
    ("content", "left"),
    [
        ("<!-- key:1 -->\n- a\n<!-- key:2 -->\n- b\n", "<!-- key:2 -->\n- b\n"),
        ("- a\n<!-- key: 1 -->\n- b\n<!-- key: 2 -->\n", "- b\n<!-- key: 2 -->\n"),
        ("<!-- Keep this list short -->\n- a\n- b\n", "<!-- Keep this list short -->\n- b\n"),
        ("<!-- x:start -->\n- a\n- b\n<!-- x:end -->\n", "<!-- x:start -->\n- b\n<!-- x:end -->\n"),
    ],
)
def test_only_a_bullets_own_comment_goes_with_it(content, left):
    assert rendered(content, facts_of(content)[1:]) == left


blocks = st.sampled_from(
    [
        *("- item {}\n", "- item {}\n", "1. step {}\n", "\nA note, number {}.\n\n"),
        *("\nNever {}:\n", "\n**Title {}**\n", "\n## Part {}\n", "\n```\ncode {}\n```\n\n"),
        "<!-- id: {0} -->\n- tagged {0}\n",
        "\n<!-- BEGIN g{0} -->\n- made {0}\n<!-- END g{0} -->\n\n",
    ]
)


@settings(max_examples=300)
@given(st.lists(blocks, min_size=2, max_size=10), st.integers(0, 99), st.booleans())
def test_no_add_or_removal_changes_what_another_fact_says(parts, pick, adds):
    content = "".join(part.format(number) for number, part in enumerate(parts))
    facts = facts_of(content)
    if not facts:
        return
    chosen = facts[pick % len(facts)]
    new = Fact("new", "MEMORY", "new", topic=chosen.topic)
    edit = FactEdit(None, new, Place(chosen.id)) if adds else FactEdit(chosen, None)
    before = Store(SPEC, tuple(facts), {SPEC.path: content.encode()})
    after = apply(Snapshot({"MEMORY": before}), (edit,))[0].stores["MEMORY"]
    try:
        assert not FORMAT.follow_ups(before, after)
    except LucidError:
        assert not adds and chosen.role == "lead-in"
        return
    result = {fact.text: fact for fact in facts_of(rendered(content, after.facts))}
    for fact in facts:
        if adds or fact is not chosen:
            assert (result[fact.text].context, result[fact.text].comments) == (
                fact.context,
                fact.comments,
            )
    assert not adds or (result["new"].lead_in, result["new"].role) == ("", "")


@pytest.mark.parametrize("topics", [("", ""), ("Pets", "Pets"), ("Pets", "Cars")])
def test_a_heading_goes_with_the_last_reverted_fact_that_it_was_made_for(brain, topics):
    revisions = []
    for number, topic in enumerate(topics):
        brain.add(f"Note {number}", topic=topic)
        revisions.append(brain.history.log()[0].rev)
    for revision in revisions:
        brain.history.revert(revision)
    assert memory(brain) == RULES


def test_a_fact_past_the_limit_is_named_and_not_served(tmp_path):
    prompt = workspace(tmp_path, f"- {'rye ' * 30_000}\n- Bake daily\n").preview()
    assert "rye" not in prompt.text and "Bake daily" in prompt.text
    assert any("over the limit" in note for note in prompt.notes)


@pytest.mark.parametrize("words", [["Rye"], ["Oats"], ["Rye", "Oats"]])
def test_a_bullet_comes_back_on_its_own_side_of_a_withheld_credential(tmp_path, words):
    content = f"- Wheat\n- Rye\n- {SECRET_FACT}\n- Oats\n- Spelt\n"
    brain = workspace(tmp_path, content)
    outcome = brain.edits.remove([fact_with(brain, word) for word in words])
    brain.history.revert(outcome.rev)
    assert memory(brain) == content
