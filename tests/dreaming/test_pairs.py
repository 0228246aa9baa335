from tests.dreaming.scenes import accepted, after, fact, found, held, scene

NARROW = '[harnesses.bot]\nreads = ["MEMORY"]'


def test_a_cluster_is_one_merge_that_keeps_the_fullest_text_in_the_highest_place():
    full = "TTS voice is en-GB, speed +30%, sent as MP3"
    brain = scene(MEMORY=["TTS voice is en-GB", "Likes tea", full], USER=["TTS voice is en-GB."])
    (merge,) = found(brain, "merge")
    assert (len(merge.entries), merge.sure, merge.suggested) == (3, True, 0)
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


def test_stores_that_different_harnesses_read_are_not_deduplicated():
    brain = scene(
        NARROW, MEMORY=["Lives in Leeds"], USER=["Lives in Leeds", "Lives in Leeds. Owns a van."]
    )
    (merge,) = found(brain, "merge")
    assert {entry.store for entry in merge.entries} == {"USER"}
    assert not found(brain, "overlap")


def test_a_rejected_cluster_does_not_come_back_whole_when_a_fact_joins_it():
    texts = ["Logs are kept for 3 days", "Logs are kept for 3 days!", "logs are kept for 3 days."]
    brain = scene(MEMORY=texts)
    marks = after(brain, found(brain, "merge")[0].rejection).snapshot.marks
    assert found(scene(MEMORY=texts, marks=marks), "merge") == []
    grown = scene(MEMORY=[*texts, "Logs are  kept for 3 days"], marks=marks)
    assert len(found(grown, "merge")[0].entries) == 2


def test_a_shared_clause_is_dropped_from_the_lower_fact():
    first = "Backups: restic runs nightly at 02:00; snapshots are kept for 90 days."
    brain = scene(MEMORY=[first, "The NAS has two disks; restic runs nightly at 02:00."])
    (overlap,) = found(brain, "overlap")
    assert held(accepted(brain, overlap)) == [first, "The NAS has two disks."]
    assert overlap.suggested is None  # the two may speak of different machines


PARAPHRASES = (
    "Pocket money is £3 a week for each twin, paid on Saturdays in cash from the kitchen jar.",
    "Each twin is paid £3 a week as pocket money, on Saturdays.",
)


def test_a_paraphrase_is_shown_and_nothing_is_suggested():
    brain = scene(MEMORY=PARAPHRASES[:1], USER=PARAPHRASES[1:])
    (repeat,) = [*found(brain, "merge"), *found(brain, "overlap")]
    assert (repeat.suggested, repeat.sure) == (None, False)
    assert [item.text for item in accepted(brain, repeat).snapshot.facts] == [PARAPHRASES[0]]


def test_a_contradiction_removes_only_the_losing_clause_and_names_the_newer():
    old = fact("Shop: orders ship daily. Delivery is free over $45.", updated="2026-11-01")
    new = fact("Shop: delivery is free over $60.", updated="2026-12-01", source="bot")
    brain = scene(MEMORY=[old, new])
    (conflict,) = found(brain, "contradiction")
    assert "2026-12-01, by bot" in conflict.choices[1].label
    assert "second is newer" in conflict.reason and conflict.suggested is None
    assert "$45" in conflict.losses[1].terms
    resolved = accepted(brain, conflict, 1)
    assert held(resolved) == ["Shop: orders ship daily.", new.text]


def test_a_clause_that_others_lean_on_is_corrected_and_not_cut():
    old = "The billing queue runs on port 7100. It is drained at midnight."
    brain = scene(MEMORY=[old, "The billing queue runs on port 7200."])
    (conflict,) = found(brain, "contradiction")
    assert held(accepted(brain, conflict, 1)) == [old.replace("7100", "7200")]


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


def test_private_facts_are_never_merged_into_the_open():
    texts = ["The safe is behind the clock", "The safe is behind the clock.", "Still waiting on it"]
    brain = scene(PRIVATE=texts, MEMORY=texts[:1])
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


def test_a_clause_that_several_dense_facts_repeat_is_one_proposal():
    clause = "Staging credentials rotate through the vault agent sidecar."
    others = (
        "The kitchen printer jams on card stock. Toner is ordered by reception.",
        "Invoices go to Marta in accounts. She wants one PDF a month.",
        "The nightly export takes forty minutes. Its output lands in the finance bucket.",
    )
    brain = scene(MEMORY=[f"{text} {clause}" for text in others])
    (overlap,) = found(brain, "overlap")
    assert len(overlap.entries) == 3
    assert held(accepted(brain, overlap)) == [f"{others[0]} {clause}", *others[1:]]


def test_a_chain_of_pairs_is_not_one_proposal():
    first = "Staging credentials rotate through the vault agent sidecar."
    second = "Invoices go to the accounts team as one PDF each month."
    facts = [
        f"{first} Toner is kept downstairs.",
        f"{first} {second}",
        f"The lift is slow. {second}",
    ]
    assert [len(p.entries) for p in found(scene(MEMORY=facts), "overlap")] == [2, 2]


def test_no_cut_leaves_a_condition_without_its_sentence():
    wish = "the user wants every commit signed with the hardware key"
    facts = [f"When working in the billing repo, {wish}.", f"Signing: {wish}. Tags too."]
    brain = scene(MEMORY=facts)
    proposals = [*found(brain, "overlap"), *found(brain, "merge")]
    left = [held(after(brain, c.change)) for proposal in proposals for c in proposal.choices]
    assert left and not [text for texts in left for text in texts if text.endswith("repo.")]


def test_no_choice_cuts_the_only_copy_of_a_prohibition():
    rule = "Render farm login: always use the deploy key, never a password."
    brain = scene(MEMORY=[rule, "Render farm login: always use the deploy key; it has 8 nodes."])
    proposals = [*found(brain, "merge"), *found(brain, "overlap")]
    assert proposals
    for choice in (choice for proposal in proposals for choice in proposal.choices):
        assert "never a password" in " ".join(held(after(brain, choice.change)))
