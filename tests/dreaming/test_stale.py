import pytest

from lucid.model import tombstone_mark
from tests.dreaming.scenes import accepted, fact, found, held, scene


@pytest.mark.parametrize(
    "text",
    [
        "Gateway PID is 41822.",
        "Awaiting restart to apply the new config.",
        "PR merged.",
        "Uploaded 14 of the 40 listings; continue from row 15.",
        "Interview with Acme on Dec 3, 2026 at 10:00.",
        "正在迁移知识库，明天继续。",
        "**Nickname:** _(fill in later)_",
        "## Lessons\n\n- (add here)",
        "Cumpleaños: {{fecha}}",
        "Of course, I have stored this for you. Anything else?",
        "Test entry to see if saving works, please ignore",
    ],
)
def test_passing_notes_and_junk_are_offered_the_archive_before_deletion(text):
    brain = scene(MEMORY=[text])
    (stale,) = found(brain, "stale")
    assert [choice.label for choice in stale.choices][:: len(stale.choices) - 1] == [
        "Archive",
        "Delete",
    ]
    archived = accepted(brain, stale)
    assert (held(archived, "ARCHIVE"), found(archived, "stale")) == ([text], [])


@pytest.mark.parametrize(
    "text",
    [
        "Project Heron is in private beta.",
        "When a job is still running after an hour, stop it.",
        "Orders awaiting payment are cancelled after 48 hours.",
        "Safari bug (found 2026-05-09): dates need a T.",
        "The lease runs until 30 June 2029.",
        "The PID file is /run/app.pid.",
        "Allergies: none",
        "喜欢喝绿茶。",
    ],
)
def test_lasting_facts_are_not_stale(text):
    assert found(scene(MEMORY=[text]), "stale") == []


def test_only_the_passing_clause_can_be_dropped():
    brain = scene(MEMORY=["The NAS has two disks. The resilver is at 61% right now."])
    assert held(accepted(brain, found(brain, "stale")[0])) == ["The NAS has two disks."]


def test_a_jobs_log_is_one_proposal_with_a_toggle_for_each_fact():
    brain = scene(MEMORY=[f"Disk check 2026-12-{day:02}: {day + 40} GB" for day in range(1, 28)])
    (stale,) = found(brain, "stale")
    assert (len(stale.entries), stale.separable) == (27, True)
    assert found(brain, "contradiction") == []


def test_an_expired_fact_is_sure_and_one_on_its_last_day_is_not_stale():
    brain = scene(MEMORY=[fact("Old", expires="2027-01-01"), fact("New", expires="2027-01-02")])
    (stale,) = found(brain, "stale")
    assert (stale.sure, [entry.text for entry in stale.entries]) == (True, ["Old"])
    assert found(accepted(brain, stale), "stale") == []


def test_a_few_old_facts_are_asked_about_and_a_yes_ends_the_weeks_questions():
    things = "kayak", "piano", "lathe", "tent", "loom"
    brain = scene(MEMORY=[fact(f"Owns a {thing}", updated="2026-01-01") for thing in things])
    (stale,) = found(brain, "stale")
    assert (len(stale.entries), stale.choices[0].label, stale.suggested) == (3, "Still true", None)
    assert found(accepted(brain, stale), "stale") == []


@pytest.mark.parametrize("fields", [{"kind": "constraint"}, {"kind": "identity"}, {"pinned": True}])
def test_protected_facts_never_age_out(fields):
    assert found(scene(MEMORY=[fact("Owns a loom", updated="2020-01-01", **fields)]), "stale") == []


@pytest.mark.parametrize("text", ["Name: Robin", "Never post before noon"])
def test_nobody_is_asked_whether_a_name_or_a_rule_is_still_true(text):
    assert found(scene(MEMORY=[fact(text, updated="2020-01-01")]), "stale") == []


def test_disuse_counts_only_where_usage_data_shows_it():
    facts = ["Owns a kayak", "The boiler is gas"]
    used = {scene(MEMORY=facts).snapshot.facts[0].id: "2026-12-30"}
    assert found(scene(MEMORY=facts, tracked_since="2026-06-01"), "stale") == []
    assert found(scene(MEMORY=facts, referenced=used, tracked_since="2026-12-20"), "stale") == []
    (stale,) = found(scene(MEMORY=facts, referenced=used, tracked_since="2026-06-01"), "stale")
    assert [entry.text for entry in stale.entries] == facts[1:]


def test_a_deleted_fact_that_was_written_back_is_flagged():
    brain = scene(MEMORY=["Owns a kayak"], marks={tombstone_mark("Owns a kayak"): "2026-12-01"})
    (stale,) = found(brain, "stale")
    assert "2026-12-01" in stale.reason
    assert held(accepted(brain, stale)) == []
    assert found(accepted(brain, stale, 1), "stale") == []
