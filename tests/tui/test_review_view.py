from lucid.upkeep.nightly import dream_tonight
from tests.support import hermes, store_path, texts, write_store
from tests.tui.person import at_the_workbench

TWICE = ["The blog is built with Hugo.", "The blog is built with Hugo and deploys from main."]
CLASH = ["The market scan runs at 08:30 on weekdays.", "The market scan runs at 09:15 on weekdays."]


async def test_an_evening_on_a_home_that_hermes_wrote(hermes_python, own_machine):
    home = own_machine / ".hermes"
    home.mkdir()
    (home / "config.yaml").write_text("memory:\n  memory_char_limit: 2200\n")
    facts = ["Tea is taken with milk", *TWICE, *CLASH]
    hermes(hermes_python, home, f"for fact in {facts!r}: store.add('memory', fact)")
    async with at_the_workbench(None) as person:
        await person.type("hermes", "enter")
        await person.type("e and honey", "enter")
        assert "next conversation" in " ".join(person.screen.split())
        await person.dreamt()
        before = store_path(home).read_bytes()
        await person.press("3", "/", *"merge", "enter", "a", "escape")
        await person.press("/", *"conflict", "enter", "r", "escape", "5")
        assert "MEMORY (your personal notes)" in person.screen
        assert TWICE[0] not in person.screen and TWICE[1] in person.screen
        await person.press("4")
        await person.press("/", *"accept", "enter", "r")
        assert store_path(home).read_bytes() == before
    replace = "print(store.replace('memory', 'Tea is', 'Tea is taken black')['success'])"
    assert hermes(hermes_python, home, replace).strip() == "True"


async def test_a_proposal_shows_its_effect_and_takes_one_key(make_brain):
    brain = make_brain(MEMORY=[*TWICE, *CLASH])
    async with at_the_workbench(brain) as person:
        await person.press("3")
        await person.dreamt()
        assert "Merge · sure" in person.screen and "frees 31" in person.screen
        assert "After accepting" in person.screen
        await person.press("=")
        assert f"< - {TWICE[0]}" in person.screen
        await person.press("escape", "a")
        assert texts(brain) == [TWICE[1], *CLASH]
        assert "Contradiction" in person.screen and "date unknown" in person.screen
        await person.press("a", "a")
        assert "Nothing is suggested" in person.screen and len(texts(brain)) == 3
        await person.press("x")
        assert texts(brain) == [TWICE[1], CLASH[1]]


async def test_the_truth_can_be_written_in_place_of_a_contradiction(make_brain):
    brain = make_brain(MEMORY=CLASH)
    async with at_the_workbench(brain) as person:
        await person.press("3")
        await person.dreamt()
        await person.press("s", "g", "/", *"conflict", "enter", "e", "ctrl+u")
        await person.type("The scan is at ten.", "enter")
        assert texts(brain) == ["The scan is at ten."]


async def test_a_fact_can_be_left_out_of_its_group(demo):
    async with at_the_workbench(demo) as person:
        await person.dreamt()
        group = next(p for p in person.live.proposals if p.kind == "topic")
        await person.press("3", "/", *"topics", "enter", "space", "space")
        assert "[ ]" in person.screen and "[x]" in person.screen
        await person.press("a", "z")
        topics = [demo.fact(fact.id).topic for fact in group.entries]
        assert not topics[0] and all(topics[1:])


async def test_a_proposal_lapses_when_someone_changes_its_facts(make_brain):
    brain = make_brain(MEMORY=TWICE)
    async with at_the_workbench(brain) as person:
        await person.press("3")
        await person.dreamt()
        write_store(brain.root, "MEMORY", theirs := [TWICE[0], "Lunch is at one."])
        await person.press("a")
        await person.dreamt()
        assert texts(brain) == theirs and "merge" not in person.screen


async def test_it_opens_on_what_the_last_scheduled_dream_found(make_brain):
    brain = make_brain(MEMORY=TWICE)
    list(dream_tonight(brain.writer, lambda *_: None))
    async with at_the_workbench(brain) as person:
        assert "1 merge" in person.screen
        await person.press("3")
        await person.sees("Merge · sure")


async def test_a_dream_can_be_cancelled_and_started_again(make_brain):
    async with at_the_workbench(make_brain(MEMORY=TWICE)) as person:
        await person.dreamt()
        await person.press("3", "D", "D")
        assert "cancelled" in person.screen and person.live.dreamer.progress is None
        write_store(person.live.brain.root, "MEMORY", [TWICE[1], *CLASH])
        await person.sees("Contradiction")


async def test_a_dream_process_that_dies_is_reported_and_the_next_dream_works(make_brain):
    async with at_the_workbench(make_brain(MEMORY=["Tea is taken black"] * 2)) as person:
        await person.dreamt()
        person.live.dreamer._process.kill()
        await person.press("D")
        await person.sees("dream failed")
        await person.press("D")
        await person.dreamt()
        assert "merge" in person.cursor
