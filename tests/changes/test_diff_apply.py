from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from lucid.changes.apply import apply
from lucid.changes.codec import change_from, change_records
from lucid.changes.diff import diff
from lucid.model import Blob, Fact, FactEdit, Snapshot, Store, StoreSpec


def snapshot_of(facts, files=None, marks=None):
    stores = {
        name: Store(StoreSpec(name, name), tuple(fact for fact in facts if fact.store == name))
        for name in "AB"
    }
    return Snapshot(stores, files or {}, marks or {})


facts = st.builds(
    Fact,
    id=st.sampled_from("abcdefg"),
    store=st.sampled_from("AB"),
    text=st.sampled_from(["x", "y", "z"]),
    topic=st.sampled_from(["", "t"]),
    expires=st.sampled_from([None, "2027-01-01"]),
    pinned=st.booleans(),
)
snapshots = st.builds(
    snapshot_of,
    st.lists(facts, unique_by=lambda fact: fact.id),
    st.dictionaries(st.sampled_from("pq"), st.binary(max_size=3).map(Blob.of)),
    st.dictionaries(st.sampled_from("mn"), st.sampled_from("12")),
)


def content(snapshot):
    return snapshot.facts, dict(snapshot.files), snapshot.marks


@given(snapshots, snapshots)
def test_applying_a_diff_gives_its_target_and_doing_so_twice_changes_no_fact(before, after):
    once, conflicts = apply(before, diff(before, after))
    assert (content(once), conflicts) == (content(after), [])
    twice, conflicts = apply(once, diff(before, after))
    assert (twice.by_id, conflicts) == (after.by_id, [])


@given(snapshots, snapshots)
def test_a_change_survives_being_stored(before, after):
    assert change_from(change_records(diff(before, after))) == diff(before, after)


def test_moving_one_fact_is_one_edit():
    row = [Fact(name, "A", name) for name in "abcde"]
    (edit,) = diff(snapshot_of(row), snapshot_of([*row[1:], row[0]]))
    assert edit.fact.id == "a"


def test_an_edit_keeps_fields_that_someone_else_changed_and_conflicts_on_its_own():
    fact = Fact("a", "A", "old")
    edit = (FactEdit(fact, replace(fact, text="new")),)
    result, conflicts = apply(snapshot_of([replace(fact, topic="t")]), edit)
    assert (result.facts, conflicts) == ((Fact("a", "A", "new", topic="t"),), [])
    result, conflicts = apply(snapshot_of([replace(fact, text="theirs")]), edit)
    assert (result.facts[0].text, len(conflicts)) == ("theirs", 1)
