import itertools
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.score_dreaming import PAIR_KINDS, load, score
from lucid.brain import Brain
from lucid.dreaming.dream import dream
from tests.dreaming.scenes import accepted, after, fact, found, scene
from tests.support import git, lucid

FOLDER = Path(__file__).parents[2] / "benchmarks/homes"
HOMES = {path.stem: load(path) for path in sorted(FOLDER.glob("*.json"))}
ROTTEN = [
    "Prefers British TTS",
    "Use en-GB voice",
    "Stop loss is 2%",
    "Stop loss is 3%",
    "Import is running (PID 4821).",
    "Never delete production data",
]


def home_scene(home, **more):
    stores = {
        store: [replace(fact(text), id=key) for key, text in entries.items()]
        for store, entries in home["entries"].items()
    }
    return scene(**stores, **more)


def test_each_detector_holds_its_floor_on_the_labelled_homes():
    def find(home):
        for proposal in dream(home_scene(home)):
            size = 2 if proposal.kind in PAIR_KINDS else 1
            for group in itertools.combinations(proposal.entries, size):
                yield proposal.kind, frozenset(entry.id for entry in group)

    figures = score(HOMES, find)
    floors = {"redundancy": 0.5, "contradiction": 0.5, "stale": 0.8, "secret": 0.9}
    assert {kind: min(figures[f"{kind} F1"], floor) for kind, floor in floors.items()} == floors
    assert figures["false flags per 100 entries"] <= 3


@pytest.mark.parametrize("name", list(HOMES)[::3])
def test_accepting_every_proposal_ends_and_brings_up_nothing_but_a_maybe(name):
    """A pair is judged among its neighbours, so tidying those can lift it over the line."""
    brain = home_scene(HOMES[name])
    rot = {"merge", "overlap", "contradiction", "stale", "secret"}
    known = {frozenset(entry.id for entry in p.entries) for p in dream(brain) if p.kind in rot}
    for _ in range(40):
        if not (proposals := dream(brain)):
            break
        first = proposals[0]
        is_new = first.kind in rot and frozenset(e.id for e in first.entries) not in known
        assert not is_new or first.sureness == "maybe"
        brain = accepted(brain, first, first.suggested or 0)
    assert dream(brain) == []


def test_rejecting_every_proposal_leaves_none():
    brain = scene(MEMORY=ROTTEN)
    for _ in range(2):  # the sides of a pair are looked at for other kinds once it is settled
        for proposal in dream(brain):
            brain = after(brain, proposal.rejection)
    assert dream(brain) == []


VALUES = [
    "8080",
    "8081",
    "5 GB",
    "5 MB",
    "09:00",
    "21:00",
    "/srv/a",
    "/srv/b",
    "v1.2",
    "XII",
    "XIII",
]
SENTENCES = st.builds(
    str.format,
    st.sampled_from(["The {} uses {}", "{} uses {}.", "The {} uses {} and {}", "{}: {}, not {}"]),
    st.sampled_from(["proxy", "cache"]),
    st.sampled_from(VALUES),
    st.sampled_from(VALUES),
)


@settings(max_examples=150)
@given(st.lists(SENTENCES, min_size=2, max_size=8))
def test_no_merge_loses_a_value(sentences):
    brain = scene(MEMORY=sentences)
    for merge in found(brain, "merge"):
        left = accepted(brain, merge).snapshot.by_id
        (kept,) = [left[entry.id].text for entry in merge.entries if entry.id in left]
        for entry in merge.entries:
            assert values_in(entry.text) <= values_in(kept)


def values_in(text):
    return {value for value in VALUES if re.search(rf"{re.escape(value)}\b", text)}


def test_rejections_survive_a_clone(make_brain, tmp_path):
    brain = make_brain(MEMORY=ROTTEN)
    first, *rest = brain.dream()
    brain.review.reject(first)
    git(tmp_path, "clone", brain.root, "clone")
    ids = {proposal.id for proposal in Brain.open(tmp_path / "clone").dream()}
    assert first.id not in ids
    assert rest[0].id in ids


def test_neither_the_caches_nor_the_hash_seed_change_a_proposal(make_brain):
    stores = {store: list(texts.values()) for store, texts in HOMES["home-03"]["entries"].items()}
    root = make_brain(**stores).root
    runs = [lucid(root, "dream", "--json", env={"PYTHONHASHSEED": seed}).stdout for seed in "12"]
    shutil.rmtree(root / ".lucid/local")
    assert '"merge"' in runs[0]
    assert runs[0] == runs[1] == lucid(root, "dream", "--json").stdout


def test_a_dream_reports_progress_and_stops_when_that_raises():
    def progress(stage, done):
        if stage == "comparing":
            raise InterruptedError

    with pytest.raises(InterruptedError):
        dream(scene(MEMORY=ROTTEN, progress=progress))
