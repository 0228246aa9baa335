from dataclasses import replace

from tests.dreaming.scenes import accepted, after, fact, found, held, scene

NARROW = '[harnesses.bot]\nreads = ["MEMORY"]'


def test_a_cluster_is_one_merge_that_keeps_the_fullest_text_in_the_highest_place():
    full = "TTS voice is en-GB, speed +30%, sent as MP3"
    brain = scene(MEMORY=["Use en-GB voice", "Likes tea", full], USER=["Prefers British TTS"])
    (merge,) = found(brain, "merge")
    assert len(merge.entries) == 3
    merged = accepted(brain, merge)
    assert (held(merged), held(merged, "USER")) == ([full, "Likes tea"], [])
    assert len(merged.snapshot.facts[0].supersedes) == 2
    assert merged.snapshot.facts[0].id == brain.snapshot.facts[2].id


def test_a_merge_keeps_the_stricter_kind_the_pin_and_the_longer_life():
    brain = scene(
        MEMORY=[
            fact("Never push to main", expires="2027-06-01", topic="git"),
            fact("Never push to main.", kind="constraint", pinned=True),
        ]
    )
    (kept,) = accepted(brain, found(brain, "merge")[0]).snapshot.facts
    assert (kept.kind, kept.pinned, kept.expires, kept.topic) == ("constraint", True, None, "git")


def test_a_merge_moves_no_text_to_more_readers_and_names_who_would_lose_it():
    full = "Lives in Leeds, at 4 Mill Lane"
    brain = scene(NARROW, MEMORY=["Lives in Leeds"], USER=[full])
    (merge,) = found(brain, "merge")
    assert not merge.sure
    assert "bot cannot read USER" in merge.reason
    assert held(accepted(brain, merge)) == []


def test_a_rejected_cluster_does_not_come_back_whole_when_a_fact_joins_it():
    texts = ["Logs are kept for 3 days", "Logs are kept for 72 hours", "logs are kept for 3 days."]
    brain = scene(MEMORY=texts)
    marks = after(brain, found(brain, "merge")[0].rejection).snapshot.marks
    assert found(scene(MEMORY=texts, marks=marks), "merge") == []
    grown = scene(MEMORY=[*texts, "Logs are kept for three days"], marks=marks)
    assert len(found(grown, "merge")[0].entries) < 4


def test_a_shared_clause_is_dropped_from_the_lower_fact():
    first = "Backups: restic runs nightly at 02:00; snapshots are kept for 90 days."
    brain = scene(MEMORY=[first, "The NAS has two disks; restic runs nightly at 02:00."])
    (overlap,) = found(brain, "overlap")
    assert held(accepted(brain, overlap, overlap.suggested)) == [first, "The NAS has two disks."]


PARAPHRASES = (
    "Pocket money is £3 a week for each twin, paid on Saturdays in cash from the kitchen jar.",
    "Each Saturday the twins get three pounds apiece as pocket money.",
)


def test_of_a_paraphrase_the_one_that_says_less_is_suggested_to_go():
    brain = scene(MEMORY=PARAPHRASES[:1], USER=PARAPHRASES[1:])
    (overlap,) = found(brain, "overlap")
    left = accepted(brain, overlap, overlap.suggested).snapshot.facts
    assert ([item.text for item in left], overlap.sure) == ([PARAPHRASES[0]], False)


def test_no_cut_is_suggested_in_a_constraint():
    rules = [fact(text, kind="constraint") for text in PARAPHRASES]
    (overlap,) = found(scene(MEMORY=rules[:1], USER=rules[1:]), "overlap")
    assert overlap.suggested is None


def test_a_contradiction_removes_only_the_losing_clause_and_suggests_the_newer():
    old = fact("Shop: orders ship daily. Delivery is free over $45.", updated="2026-11-01")
    new = fact("Shop: delivery is free over $60.", updated="2026-12-01", source="bot")
    brain = scene(MEMORY=[old, new])
    (conflict,) = found(brain, "contradiction")
    assert "2026-12-01, by bot" in conflict.choices[conflict.suggested].label
    resolved = accepted(brain, conflict, conflict.suggested)
    assert held(resolved) == ["Shop: orders ship daily.", new.text]


def test_no_side_is_suggested_without_dates_or_against_a_constraint():
    texts = "Stop loss is 2%", "Stop loss is 3%"
    rule = fact(texts[0], kind="constraint", updated="2026-11-01")
    for facts in (texts, (rule, fact(texts[1], updated="2026-12-01"))):
        assert [c.suggested for c in found(scene(MEMORY=facts), "contradiction")] == [None]


def test_keeping_both_sides_holds_until_one_is_reworded():
    brain = scene(MEMORY=["Stop loss is 2%", "Stop loss is 3%"])
    both = accepted(brain, found(brain, "contradiction")[0], 2)
    assert (held(both), found(both, "contradiction")) == (held(brain), [])
    reworded = scene(MEMORY=["Stop loss is 2%", "Stop loss is 4%"], marks=both.snapshot.marks)
    assert found(reworded, "contradiction")


def test_the_archive_contradicts_nothing():
    assert not found(
        scene(MEMORY=["Stop loss is 2%"], ARCHIVE=["Stop loss is 3%"]), "contradiction"
    )


def test_private_facts_are_never_embedded_or_merged_into_the_open():
    def embed(texts):
        raise AssertionError(texts)

    texts = ["The safe is behind the clock", "The safe is behind the clock.", "Still waiting on it"]
    brain = replace(scene(PRIVATE=texts, MEMORY=texts[:1]), embed=embed)
    (merge,) = found(brain, "merge")
    assert {entry.store for entry in merge.entries} == {"PRIVATE"}
    assert [choice.label for choice in found(brain, "stale")[0].choices] == ["Delete"]


def test_bullets_under_different_peoples_headings_are_left_alone(make_brain, tmp_path):
    notes = "# Notes\n\n## Alice\n- Likes tea\n\n## Bob\n- Likes tea\n- Owns a van\n- Owns a van.\n"
    (tmp_path / "brain").mkdir()
    (tmp_path / "brain/NOTES.md").write_text(notes)
    brain = make_brain(settings='[stores.NOTES]\npath = "NOTES.md"\nformat = "markdown"')
    assert [[entry.text for entry in p.entries] for p in brain.dream()] == [
        ["Owns a van", "Owns a van."]
    ]


def test_a_clause_that_several_dense_facts_repeat_is_found_in_each():
    clause = "Staging credentials rotate through the vault agent sidecar."
    others = (
        "The kitchen printer jams on card stock. Toner is ordered by reception.",
        "Invoices go to Marta in accounts. She wants one PDF a month.",
        "The nightly export takes forty minutes. Its output lands in the finance bucket.",
    )
    overlaps = found(scene(MEMORY=[f"{text} {clause}" for text in others]), "overlap")
    assert len({entry.id for overlap in overlaps for entry in overlap.entries}) == 3
