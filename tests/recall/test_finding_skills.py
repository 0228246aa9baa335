import pytest

from lucid.model import Skill
from lucid.recall.finder import Finder
from lucid.recall.usage import Usage
from tests.recall.library import SKILLS, SMALL_TALK, TASKS_IN_ITS_WORDS, UNRELATED


def names(hits):
    return [hit.name for hit in hits]


def test_a_task_loads_its_skill_first(finder):
    found = {task: finder.skills(task, SKILLS)[0].name for task in TASKS_IN_ITS_WORDS}
    assert found == TASKS_IN_ITS_WORDS


def test_the_model_needs_no_word_in_common(model, tmp_path):
    hit = Finder(tmp_path).skills("what should we cook this evening?", SKILLS)[0]
    assert (hit.name, hit.words) == ("meal-plan", ())


@pytest.mark.parametrize("queries", [SMALL_TALK, UNRELATED])
def test_nothing_loads_when_nothing_fits(finder, queries):
    assert [query for query in queries if finder.skills(query, SKILLS)] == []


def test_a_near_miss_shows_the_words_that_were_not_enough(finder):
    hits = finder.skills("make a list of the moons", SKILLS, near_misses=True)
    assert (hits[0].name, hits[0].fits, hits[0].words) == ("meal-plan", False, ("make", "list"))


def test_usage_breaks_a_tie(finder, tmp_path):
    twins = [Skill(name, "", "", "Resize photos") for name in ("resize-photos", "resize_photos")]
    assert names(finder.skills("resize these photos", twins))[0] == "resize-photos"
    Usage(tmp_path).record("2027-01-02", skills=["resize_photos"])
    assert names(finder.skills("resize these photos", twins))[0] == "resize_photos"


def test_names_and_tags_find_a_skill(finder):
    skills = (*SKILLS, Skill("help", "", ""), Skill("HueControl", "", "", tags=("zigbee",)))
    assert names(finder.skills("help", skills))[0] == "help"
    assert names(finder.skills("hue", skills)) == ["HueControl"]
    assert names(finder.skills("zigbee", skills)) == ["HueControl"]


def test_a_library_of_one_or_none_works(finder):
    assert names(finder.skills("review my pull request", SKILLS[:1])) == ["code-review"]
    assert finder.skills("bake bread", SKILLS[:1]) == finder.skills("bake bread", ()) == []
