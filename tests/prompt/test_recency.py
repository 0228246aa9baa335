"""Until a near pair is settled, prompts put the newer fact first."""

from hypothesis import given
from hypothesis import strategies as st

from lucid.model import Fact, Snapshot
from lucid.prompt.recency import newer_mark, ranked_newer_first
from tests.support import all_git_objects, lucid, texts

PORTS = [f"The staging server listens on port {port}." for port in (8080, 9090, 7070)]


def order_in(prompt):
    return sorted((text for text in PORTS if text in prompt), key=prompt.index)


def test_facts_of_one_day_come_newest_first_and_the_file_keeps_its_order(make_brain):
    brain = make_brain()
    brain.add(PORTS[0])
    for text in PORTS[1:]:
        brain.agent().remember(text)
    assert texts(brain) == PORTS and order_in(brain.prompt()) == PORTS[::-1]
    assert [fact.text for fact in brain.agent().recall("staging port")] == PORTS[::-1]


def test_a_budget_with_room_for_one_keeps_the_newer(make_brain):
    facts = [PORTS[0], "The van is due for its service in the spring."]
    brain = make_brain(MEMORY=facts, settings="[harnesses.pager]\nbudget = 60")
    brain.agent().remember(PORTS[1])
    assert order_in(brain.prompt("pager")) == [PORTS[1]]


def test_keeping_both_restores_the_order_of_the_file(make_brain):
    brain = make_brain(MEMORY=PORTS[:1])
    brain.agent().remember(PORTS[1])
    brain.review.reject(*brain.review.waiting())
    assert order_in(brain.prompt()) == PORTS[:2]


def test_a_private_fact_comes_first_without_naming_the_plain_one(make_brain):
    settings = '[harnesses.own]\nreads = ["MEMORY", "PRIVATE"]\nstore = "PRIVATE"'
    brain = make_brain(MEMORY=PORTS[:1], settings=settings)
    receipt = brain.agent("own").remember(PORTS[1])
    assert order_in(brain.prompt("own")) == [PORTS[1], PORTS[0]]
    assert receipt.other and receipt.other not in "".join(brain.snapshot().marks)


def test_forgetting_one_of_a_pair_leaves_no_trace_of_it(make_brain):
    brain = make_brain(MEMORY=PORTS[:1])
    receipt = brain.agent().remember(PORTS[0].upper())
    assert lucid(brain.root, "forget", receipt.id, "--yes").returncode == 0
    held = all_git_objects(brain.root)
    assert receipt.id not in held and PORTS[0].upper() not in held


@given(st.permutations(range(7)), st.sets(st.tuples(st.integers(0, 6), st.integers(0, 6))))
def test_every_marked_pair_is_in_order_and_no_fact_is_lost(places, pairs):
    facts = [Fact(f"f{age}", "MEMORY", "") for age in range(7)]
    pairs = {(facts[new], facts[old]) for new, old in pairs if new > old}
    marks = {newer_mark(new, old, Snapshot({})): "" for new, old in pairs}
    given_order = list(enumerate(facts[age] for age in places))
    ranked = ranked_newer_first(given_order, Snapshot({}, marks=marks))
    for listing in (ranked, sorted(ranked, key=lambda pair: pair[0])):
        order = [fact for _, fact in listing]
        assert sorted(order, key=facts.index) == facts
        assert all(order.index(new) < order.index(old) for new, old in pairs)
