import pytest

from lucid.model import Skill
from lucid.search import thresholds
from lucid.search.engine import SearchEngine
from lucid.search.usage import Usage
from tests.search.library import (
    SKILLS,
    SMALL_TALK,
    TASKS_IN_ITS_WORDS,
    TASKS_IN_OTHER_WORDS,
    UNRELATED,
)


def names(hits):
    return [hit.name for hit in hits]


def test_a_task_loads_its_skill_first(finder):
    found = {t: finder.skills(t, SKILLS, asked=False)[0].name for t in TASKS_IN_ITS_WORDS}
    assert found == TASKS_IN_ITS_WORDS


def test_with_the_model_most_tasks_need_no_word_in_common(model, tmp_path):
    finder = SearchEngine(tmp_path)
    loads = {task: names(finder.skills(task, SKILLS, asked=False)) for task in TASKS_IN_OTHER_WORDS}
    assert sum(loads[task][:1] == [name] for task, name in TASKS_IN_OTHER_WORDS.items()) >= 5


def test_a_prompt_asks_more_than_a_search_and_more_of_a_larger_library():
    search = thresholds.for_skills(asked=True, count=10)
    few, some, many = (thresholds.for_skills(asked=False, count=count) for count in (10, 50, 1500))
    assert search.score < few.score < some.score < many.score


def test_an_everyday_word_alone_loads_nothing_unasked(finder):
    skills = (*SKILLS, Skill("position-size", "", "", "Size a trade from equity and the stop"))
    hits = finder.skills("stop", skills)
    assert [(hit.name, hit.fits) for hit in hits] == [("position-size", False)]
    assert finder.skills("wait, stop", skills, asked=False) == []


@pytest.mark.parametrize("queries", [SMALL_TALK, UNRELATED])
def test_nothing_loads_when_nothing_fits(finder, queries):
    assert [query for query in queries if finder.skills(query, SKILLS, asked=False)] == []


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
